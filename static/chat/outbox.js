// Messages that are not in the transcript yet. They outlive the page until the server has them.

import { browserStore } from "./storage.js";
import { ownPrefix, randomKey, visitor } from "./visitor.js";

// One stored item for each message, so that two tabs cannot overwrite each other's.
const PREFIX = `${ownPrefix}outbox.`;

export class Outbox {
  #entries;
  #send;
  #onChange;

  /** An entry is `{key, text, image, product, at}`, and later has a `refusal` or is `accepted`. */
  constructor({ send, onChange }) {
    const kept = browserStore.startingWith(PREFIX).map((json) => JSON.parse(json));
    this.#entries = new Map(kept.sort((a, b) => a.at - b.at).map((entry) => [entry.key, entry]));
    this.#send = send;
    this.#onChange = onChange;
  }

  get entries() {
    return [...this.#entries.values()];
  }

  add({ text, image }) {
    this.retry({ key: randomKey(16), text, image, product: visitor.product, at: Date.now() });
  }

  retry({ key, text, image, product, at }) {
    this.#put({ key, text, image, product, at });
    this.#send({ type: "send", key, text, image, product });
  }

  /** The server stores a key once, so sending again is safe. */
  resend() {
    for (const entry of this.entries) {
      if (!entry.refusal && !entry.accepted) this.retry(entry);
    }
  }

  accept(key) {
    if (this.#entries.has(key)) this.#put({ ...this.#entries.get(key), accepted: true });
  }

  refuse(key, refusal) {
    if (this.#entries.has(key)) this.#put({ ...this.#entries.get(key), refusal });
  }

  remove(matches) {
    for (const { key } of this.entries.filter(matches)) {
      this.#entries.delete(key);
      browserStore.remove(PREFIX + key);
    }
    this.#onChange();
  }

  #put(entry) {
    this.#entries.set(entry.key, entry);
    if (entry.accepted) browserStore.remove(PREFIX + entry.key);
    else browserStore.set(PREFIX + entry.key, JSON.stringify(entry));
    this.#onChange();
  }
}
