// Requests made as the visitor.

import { visitor } from "./visitor.js";

/** The server will not do this; the message says why, for the customer. */
export class Refusal extends Error {}

export async function request(path, options) {
  const headers = {
    Authorization: `Visitor ${visitor.token} ${visitor.identity}`,
    "Accept-Language": document.documentElement.lang,
  };
  const response = await fetch(path, { headers, credentials: "omit", ...options });
  if (response.ok) return response;
  if (response.headers.get("Content-Type") === "application/json") throw new Refusal((await response.json()).detail);
  throw new Error(`${path} gave status ${response.status}.`);
}
