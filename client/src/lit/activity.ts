import { css, LitElement, nothing, unsafeCSS } from "lit";
import { customElement, property } from "lit/decorators.js";

import { activityStyles } from "../chat/activity-styles.js";
import { activityView } from "../chat/activity-view.js";
import type { Localization } from "../labels/index.js";
import { themeVariables } from "../theme.js";
import type { Turn } from "../turn.js";
import { LocalizationConsumer } from "./localization.js";
import { toLit } from "./to-lit.js";

/** A turn's plan and steps, for anywhere on a page. */
@customElement("surfaced-activity")
export class SurfacedActivity extends LitElement {
  static override styles = css`
    :host {
      ${unsafeCSS(themeVariables)}
      display: block;
      color: var(--text);
    }
    ${unsafeCSS(activityStyles)}
  `;

  @property({ attribute: false }) turn?: Turn;
  /** Adds what is meant for developers: the names of tools, and their errors. */
  @property({ type: Boolean }) developer = false;
  /** By default, the user's own. */
  @property({ attribute: false }) localization?: Localization;

  readonly #around = new LocalizationConsumer(this);

  protected override render(): unknown {
    const { turn, developer, localization = this.#around.value } = this;
    return turn ? toLit(activityView(turn, { localization, developer }), () => nothing) : nothing;
  }
}
