// "What I remember": the customer's facts, to correct or remove, and their data, to take or erase.

import { Refusal, request } from "./requests.js";

const dialog = document.getElementById("memory");
const find = (id) => document.getElementById(`memory-${id}`);

export function offerMemory({ onForgotten }) {
  find("open").addEventListener("click", () => {
    find("facts").replaceChildren();
    find("empty").hidden = find("sure").hidden = true;
    dialog.showModal();
    load("/chat/memory");
  });
  find("close").addEventListener("click", () => dialog.close());
  find("download").addEventListener("click", () => attempt(download));
  find("forget").addEventListener("click", () => {
    find("sure").hidden = false;
    find("keep").focus();
  });
  find("keep").addEventListener("click", () => (find("sure").hidden = true));
  find("erase").addEventListener("click", async () => {
    if (!(await load("/chat/memory", { method: "DELETE" }))) return;
    find("sure").hidden = true;
    find("status").textContent = dialog.dataset.forgotten;
    onForgotten();
  });
}

async function attempt(action) {
  find("problem").textContent = find("status").textContent = "";
  try {
    await action();
    return true;
  } catch (error) {
    find("problem").textContent = error instanceof Refusal ? error.message : dialog.dataset.failed;
    return false;
  }
}

function load(path, options) {
  return attempt(async () => {
    const { facts } = await (await request(path, options)).json();
    find("facts").replaceChildren(...facts.map(factElement));
    find("empty").hidden = facts.length > 0;
    if (!dialog.contains(document.activeElement)) find("close").focus();
  });
}

function factElement({ id, label, value, earlier }) {
  const form = document.importNode(find("fact").content.firstElementChild, true);
  const change = async (options, done) => {
    if (await load(`/chat/memory/${id}`, options)) find("status").textContent = done;
  };
  form.querySelector(".label").textContent = label;
  form.querySelector(".badge").hidden = !earlier;
  form.elements.value.value = value;
  form.elements.value.addEventListener("input", () => (form.elements.save.hidden = false));
  form.elements.discard.addEventListener("click", () => change({ method: "DELETE" }, dialog.dataset.removed));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    change({ method: "POST", body: new URLSearchParams(new FormData(form)) }, dialog.dataset.saved);
  });
  return form;
}

async function download() {
  const href = URL.createObjectURL(await (await request("/chat/data")).blob());
  Object.assign(document.createElement("a"), { href, download: "my-chat-data.json" }).click();
}
