// Thumbs on each reply, and "did this solve it?" once the talk has come to an end.

const QUIET_ENOUGH = 60_000;

export class Ratings {
  #question = document.getElementById("verdict");
  #thanks = document.getElementById("verdict-thanks");
  #timer = null;
  #closing = false;

  constructor(send) {
    document.getElementById("messages").addEventListener("click", ({ target }) => {
      const thumb = target.closest(".thumbs button");
      if (!thumb) return;
      const helpful = thumb.ariaPressed === "true" ? null : thumb.value === "true";
      if (send({ type: "rate", seq: Number(thumb.parentElement.dataset.seq), helpful })) showThumbs(thumb.parentElement, helpful);
    });
    for (const answer of this.#question.querySelectorAll("button")) {
      answer.addEventListener("click", () => {
        if (!send({ type: "solved", solved: answer.value === "true" })) return;
        this.#question.hidden = true;
        this.#thanks.hidden = false;
      });
    }
  }

  sync({ conversation, messages, answering, handoff, solved }) {
    clearTimeout(this.#timer);
    this.#closing = messages.findLast(({ source }) => source === "customer")?.closing ?? this.#closing;
    this.#question.hidden = this.#thanks.hidden = true;
    if (!conversation || answering || handoff || typeof solved === "boolean") return;
    this.#timer = setTimeout(() => (this.#question.hidden = false), this.#closing ? 0 : QUIET_ENOUGH);
  }
}

export function showThumbs(thumbs, helpful) {
  for (const thumb of thumbs.children) thumb.ariaPressed = thumb.value === String(helpful);
}
