import type { KeyboardEvent } from "react";

/** Whether a key is Enter, and not the one that confirms a word in an input method. */
export function isEnter(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !isComposing(event);
}

/** Whether a key is Escape, and not the one that drops a word in an input method. */
export function isEscape(event: KeyboardEvent): boolean {
  return event.key === "Escape" && !isComposing(event);
}

function isComposing(event: KeyboardEvent): boolean {
  // Safari ends a composition before the key that ends it, which then has only this code.
  return (event.nativeEvent ?? event).isComposing || event.keyCode === 229;
}
