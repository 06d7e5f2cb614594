import type { KeyboardEvent } from "react";

/** Whether a key is Enter, and not the one that confirms a word in an input method. */
export function isEnter(event: KeyboardEvent): boolean {
  // Safari ends a composition before the Enter that confirms it, which then has only this code.
  const isComposing = (event.nativeEvent ?? event).isComposing || event.keyCode === 229;
  return event.key === "Enter" && !isComposing;
}
