// The secret that makes this browser one visitor. It never goes into a URL.

import { browserStore } from "./storage.js";

export function randomKey(bytes) {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  const base64 = btoa(String.fromCharCode(...random));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

const kept = browserStore.get("token");
export const token = /^[\w-]{43}$/.test(kept) ? kept : randomKey(32);
browserStore.set("token", token);
