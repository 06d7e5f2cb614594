import { html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";

import { code, View } from "./view.js";

/** A disclosure whose content is made only while it is open, since a prompt can be very long. */
@customElement("console-fold")
export class Fold extends View {
  @property({ attribute: false }) summary: unknown;
  @property({ attribute: false }) content?: () => unknown;
  @state() private isOpen = false;

  protected override render(): unknown {
    const toggled = ({ newState }: ToggleEvent): unknown => (this.isOpen = newState === "open");
    return html`<details @toggle=${toggled}>
      <summary>${this.summary}</summary>
      ${this.isOpen ? this.content?.() : nothing}
    </details>`;
  }
}

export const fold = (summary: unknown, content: () => unknown): unknown =>
  html`<console-fold .summary=${summary} .content=${content}></console-fold>`;

/** A text or some JSON, if there is any. */
export const foldedCode = (summary: unknown, value: unknown): unknown =>
  value === undefined || value === null ? nothing : fold(summary, () => code(value));
