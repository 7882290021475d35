// A visitor's images. They are private, so they travel with the token and show through blob URLs.

import { token } from "./visitor.js";

const headers = { Authorization: `Visitor ${token}` };
const urls = new Map();

/** The server will not take this image; the message says why, for the customer. */
export class Refusal extends Error {}

export async function uploadImage(file) {
  const body = new FormData();
  body.append("image", file);
  const response = await fetch("/chat/images", { method: "POST", headers, body });
  if (response.status >= 500) throw new Error(`The upload got status ${response.status}.`);
  const { id, detail } = await response.json();
  if (!response.ok) throw new Refusal(detail);
  return id;
}

export async function imageUrl(id) {
  if (!urls.has(id)) {
    const response = await fetch(`/chat/images/${encodeURIComponent(id)}`, { headers });
    if (!response.ok) throw new Error(`The image got status ${response.status}.`);
    urls.set(id, URL.createObjectURL(await response.blob()));
  }
  return urls.get(id);
}
