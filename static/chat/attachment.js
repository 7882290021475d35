// The image that goes with the next message: chosen, pasted or dropped, and uploaded at once.

import { uploadImage } from "./images.js";
import { Refusal } from "./requests.js";

export class Attachment {
  #element = document.getElementById("attachment");
  #preview = this.#element.querySelector("img");
  #input = document.getElementById("file");
  #file = null;
  #upload = null;
  #onChange;
  #onProblem;

  constructor({ onChange, onProblem }) {
    this.#onChange = onChange;
    this.#onProblem = onProblem;
    const attach = document.getElementById("attach");
    attach.addEventListener("click", () => this.#input.click());
    this.#input.addEventListener("change", () => {
      this.#choose(this.#input.files[0]);
      this.#input.value = "";
    });
    this.#element.querySelector("button").addEventListener("click", () => {
      this.clear();
      attach.focus();
    });
    document.addEventListener("paste", (event) => {
      // Office programs put a picture of copied text beside the text itself.
      const { files, types } = event.clipboardData;
      if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      this.#choose(files[0]);
    });
    this.#acceptDrops(document.getElementById("chat"));
  }

  get present() {
    return this.#file !== null;
  }

  /** The image's id once it is uploaded, or null if that failed. A failed upload starts again. */
  uploaded() {
    return (this.#upload ??= this.#send(this.#file));
  }

  clear() {
    URL.revokeObjectURL(this.#preview.src);
    this.#file = this.#upload = null;
    this.#element.hidden = true;
    this.#onChange();
  }

  #choose(file) {
    if (!file) return;
    const { limit, wrongType, tooLarge } = this.#element.dataset;
    if (!this.#input.accept.split(",").includes(file.type)) return this.#onProblem(wrongType);
    if (file.size > Number(limit)) return this.#onProblem(tooLarge);
    this.clear();
    this.#file = file;
    this.#preview.src = URL.createObjectURL(file);
    this.#element.hidden = false;
    this.uploaded();
    this.#onChange();
  }

  async #send(file) {
    const stillChosen = () => file === this.#file;
    this.#element.setAttribute("aria-busy", "true");
    try {
      const id = await uploadImage(file);
      return stillChosen() ? id : null;
    } catch (error) {
      if (!stillChosen()) return null;
      this.#upload = null;
      if (error instanceof Refusal) this.clear();
      this.#onProblem(error instanceof Refusal ? error.message : this.#element.dataset.failed);
      return null;
    } finally {
      if (stillChosen()) this.#element.removeAttribute("aria-busy");
    }
  }

  #acceptDrops(chat) {
    const onFiles = (type, handle) =>
      document.addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        chat.classList.toggle("dropping", type === "dragover");
        handle?.(event.dataTransfer.files[0]);
      });
    onFiles("dragover");
    onFiles("dragleave");
    onFiles("drop", (file) => this.#choose(file));
  }
}
