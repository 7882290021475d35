// iOS lays its keyboard over the page instead of resizing it, so the chat follows the visible part.

export function fitAboveKeyboard(chat) {
  const fit = () => {
    const { height, offsetTop, scale } = visualViewport;
    const covered = scale === 1 && height < document.documentElement.clientHeight - 1;
    chat.style.setProperty("--viewport-height", covered ? `${height}px` : "");
    chat.style.setProperty("--viewport-top", covered ? `${offsetTop}px` : "");
  };
  visualViewport.addEventListener("resize", fit);
  visualViewport.addEventListener("scroll", fit);
}
