// A visitor's images. They are private, so they travel with the token and show through blob URLs.

import { request } from "./requests.js";

const urls = new Map();

export async function uploadImage(file) {
  const body = new FormData();
  body.append("image", file);
  return (await (await request("/chat/images", { method: "POST", body })).json()).id;
}

export async function imageUrl(id) {
  if (!urls.has(id)) {
    const response = await request(`/chat/images/${encodeURIComponent(id)}`);
    urls.set(id, URL.createObjectURL(await response.blob()));
  }
  return urls.get(id);
}
