// Keeps the newest words in view, unless the customer has scrolled up to read.

const NEAR_THE_END = 24;

export class Scrolling {
  #scroller = document.getElementById("scroller");
  #button = document.getElementById("to-latest");
  #following = true;
  #lastTop = 0;

  /** `hasMessages()` is false on the welcome, which is read from its top. */
  constructor(hasMessages) {
    const resized = new ResizeObserver(() => {
      if (this.#following && hasMessages()) this.follow();
      else this.#noteScroll();
    });
    resized.observe(this.#scroller);
    resized.observe(this.#scroller.firstElementChild);
    this.#scroller.addEventListener("scroll", () => this.#noteScroll());
    this.#button.addEventListener("click", () => this.follow());
  }

  follow() {
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#noteScroll();
  }

  #noteScroll() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    const below = scrollHeight - scrollTop - clientHeight;
    // Content that shrinks also moves the top, but leaves nothing below.
    if (scrollTop < this.#lastTop && below > 1) this.#following = false;
    else if (below < NEAR_THE_END) this.#following = true;
    this.#lastTop = scrollTop;
    this.#button.hidden = this.#following || below < NEAR_THE_END;
  }
}
