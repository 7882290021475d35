// Joins the parts of the chat page to the socket's frames.

import { Composer } from "./composer.js";
import { Connection } from "./connection.js";
import { Outbox } from "./outbox.js";
import { Scrolling } from "./scrolling.js";
import { Transcript } from "./transcript.js";
import { fitAboveKeyboard } from "./viewport.js";
import { token } from "./visitor.js";

// A connection that is back within this time was never worth mentioning.
const UNNOTICED_OUTAGE = 1500;

const chat = document.getElementById("chat");
const newChat = document.getElementById("new-chat");
const reconnecting = document.getElementById("reconnecting");
let outage = null;

const transcript = new Transcript();
const scrolling = new Scrolling(() => !transcript.empty);
const outbox = new Outbox({ send: (frame) => connection.send(frame), onChange: refresh });
const composer = new Composer({ onSend: say, onStop: () => connection.send({ type: "stop" }) });

const handlers = {
  sync(frame) {
    transcript.sync(frame);
    composer.stoppable = frame.answering;
    const stored = new Set(frame.messages.map(({ key }) => key));
    outbox.remove(({ key, accepted }) => stored.has(key) || (frame.reset && accepted));
  },
  delta: (frame) => transcript.extendDraft(frame),
  ack: ({ key }) => outbox.accept(key),
  error({ key, code, detail }) {
    if (key) outbox.refuse(key, { code, detail });
    else composer.showProblem(detail);
  },
};

const connection = new Connection({
  hello: () => ({
    type: "hello",
    token,
    language: chat.dataset.language,
    conversation: transcript.conversation,
    after: transcript.lastSeq,
  }),
  onFrame: (frame) => handlers[frame.type]?.(frame),
  onReady() {
    clearTimeout(outage);
    outage = null;
    reconnecting.hidden = true;
    outbox.resend();
    refresh();
  },
  onLost() {
    outage ??= setTimeout(() => (reconnecting.hidden = false), UNNOTICED_OUTAGE);
    composer.stoppable = false;
    refresh();
  },
});

function say(message) {
  outbox.add(message);
  scrolling.follow();
}

function refresh() {
  transcript.showOutgoing(outbox.entries, {
    onRetry(entry) {
      outbox.retry(entry);
      composer.focus();
    },
    onEdit(entry) {
      outbox.remove(({ key }) => key === entry.key);
      composer.restore(entry.text);
    },
  });
  chat.classList.toggle("started", !transcript.empty);
  newChat.disabled = transcript.empty || !connection.ready;
}

newChat.addEventListener("click", () => {
  connection.send({ type: "new" });
  outbox.remove(({ refusal }) => refusal);
  composer.focus();
});

for (const suggestion of document.querySelectorAll("#suggestions button")) {
  suggestion.addEventListener("click", () => {
    say({ text: suggestion.value });
    composer.focus();
  });
}

fitAboveKeyboard(chat);
refresh();
composer.focus();
