// What htmx does not do by itself: say when a request fails, and when a result is out of date.

function showFailure({ detail }) {
  const note = document.createElement("p");
  note.className = "cm-bad";
  note.textContent = detail.target.dataset.failure;
  detail.target.replaceChildren(note);
}

// A failed example is a screen below Django's "correct the error" note, and Django's script
// focuses the first field, so this waits until it has run.
window.addEventListener("load", () => document.querySelector(".errors [aria-invalid]")?.focus());

document.addEventListener("htmx:sendError", showFailure);

document.addEventListener("htmx:beforeSwap", (event) => {
  const { isError, pathInfo, target } = event.detail;
  // An expired login is answered with the login page.
  const redirected = pathInfo.responsePath !== pathInfo.finalRequestPath;
  target.classList.remove("cm-stale");
  if (isError || redirected) {
    event.preventDefault();
    showFailure(event);
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.closest(".cm-try")) return;
  document.querySelector("#backtest:not(:empty)")?.classList.add("cm-stale");
  document.querySelector("#preview")?.replaceChildren();
});
