import type { Localization } from "../labels/index.js";

const CONFIRMATION_MS = 2000;

/** Handles a click on a code block's button, and ignores any other. */
export async function copyCode(click: Event, localization: Localization): Promise<void> {
  const [button] = click.composedPath();
  if (!(button instanceof HTMLElement && button.matches(".code [data-copy]"))) return;
  const code = button.closest(".code")?.querySelector("code");
  if (!code) return;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = localization.text("copied");
  } catch {
    // A page on plain HTTP has no clipboard, and one in a frame may be refused it.
    getSelection()?.selectAllChildren(code);
    button.textContent = localization.text("notCopied");
  }
  setTimeout(() => (button.textContent = localization.text("copy")), CONFIRMATION_MS);
}
