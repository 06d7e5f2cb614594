import { html } from "lit";

import type { A2uiMessage } from "../src/index.js";
import { type ComponentCatalog, LitRenderer } from "../src/lit/index.js";
import { problem } from "./view.js";

/** The surfaces that these messages build, with no dialog behind them. */
export function drawing(catalog: ComponentCatalog, messages: readonly A2uiMessage[]): unknown {
  const renderer = new LitRenderer([catalog], { onAction() {}, onError() {} });
  try {
    for (const message of messages) renderer.apply(message);
  } catch (error) {
    return problem(String(error));
  }
  return [...renderer.surfaces.values()].map(
    (surface) => html`<surfaced-surface .surface=${surface}></surfaced-surface>`,
  );
}
