/**
 * Hands `attach` the files that are pasted into the composer, or dropped on the conversation, for
 * as long as `isOn` says so.
 */
export function watchFileDrops(
  root: HTMLElement | ShadowRoot,
  isOn: () => boolean,
  attach: (files: File[]) => void,
  signal: AbortSignal,
): void {
  const on = <Name extends keyof HTMLElementEventMap>(
    name: Name,
    listener: (event: HTMLElementEventMap[Name]) => void,
  ): void => root.addEventListener(name, listener as EventListener, { signal });
  const isFor = (selector: string, event: Event): boolean =>
    event.composedPath().some((node) => node instanceof Element && node.matches(selector));
  // A file input, such as a surface's Upload, takes its own drops.
  const isOurs = (drag: DragEvent): boolean =>
    isOn() &&
    drag.dataTransfer?.types.includes("Files") === true &&
    isFor(".conversation", drag) &&
    !isFor("input[type=file]", drag);
  const highlight = (isOver: boolean): void =>
    void root.querySelector(".conversation")?.toggleAttribute("data-dropping", isOver);

  on("dragover", (drag) => {
    highlight(isOurs(drag));
    if (isOurs(drag)) drag.preventDefault();
  });
  on("dragleave", () => highlight(false));
  on("drop", (drag) => {
    highlight(false);
    if (!isOurs(drag)) return;
    drag.preventDefault();
    attach([...(drag.dataTransfer?.files ?? [])]);
  });
  on("paste", (paste) => {
    const { files = [], types = [] } = paste.clipboardData ?? {};
    // A word processor or a spreadsheet adds a picture of the text that it copies.
    const isText = ["text/plain", "text/html"].every((type) => types.some((one) => one === type));
    if (!isOn() || !isFor(".composer", paste) || files.length === 0 || isText) return;
    paste.preventDefault();
    attach([...files]);
  });
}
