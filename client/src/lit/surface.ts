import { A2uiSurface, Context } from "@a2ui/lit/v0_9";
import { ContextProvider } from "@lit/context";
import { css, type CSSResult, html, nothing, type PropertyValues, unsafeCSS } from "lit";
import { customElement, property } from "lit/decorators.js";

import { markdownToHtml } from "../prose/markdown.js";
import { componentStyles } from "../views/styles/index.js";
import type { Upload } from "../views/view.js";
import { component, uploadContext } from "./component.js";
import { LocalizationConsumer } from "./localization.js";
import { TapGuardController } from "./tap-guard-controller.js";

const UNNAMED_INPUTS = ".a2ui-textfield, .a2ui-slider, .a2ui-date-time-input";
const LABELLED = ":has(> .a2ui-textfield), .a2ui-slider-container, .a2ui-date-time-container";

/** One surface, of our components or the official ones, with room for a project's styles. */
@customElement("surfaced-surface")
export class SurfacedSurface extends A2uiSurface {
  // The official elements add their sheets after ours, so `:host` lends rules the weight to win.
  static override styles = css`
    :host {
      display: block;
      overflow-wrap: anywhere;
    }
    ${unsafeCSS(componentStyles)}
    * {
      box-sizing: border-box;
    }
    :host a2ui-basic-row {
      flex-wrap: wrap;
    }
    :host a2ui-list .a2ui-list.horizontal {
      overflow-x: auto;
    }
    :host .a2ui-button {
      font-family: inherit;
      font-size: inherit;
    }
  `;

  /** Rules for the components inside, which a page's own sheets cannot reach. */
  @property({ attribute: false }) sheet?: CSSResult;
  /** Stores a file for an Upload, and gives its name. */
  @property({ attribute: false }) upload?: Upload;

  readonly #l10n = new LocalizationConsumer(this);
  readonly #uploadProvider = new ContextProvider(this, { context: uploadContext });

  constructor() {
    super();
    const initialValue = async (text: string): Promise<string> => markdownToHtml(text);
    this.addController(new ContextProvider(this, { context: Context.markdown, initialValue }));
    this.addController(new TapGuardController(this));
  }

  protected override firstUpdated(): void {
    const changes = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => this.#nameInputs()).observe(this.renderRoot, changes);
  }

  // The official elements draw a label beside an input, and do not tie the two together.
  #nameInputs(): void {
    for (const input of this.renderRoot.querySelectorAll(UNNAMED_INPUTS)) {
      const label = input.closest(LABELLED)?.querySelector("label, .a2ui-slider-label");
      input.ariaLabel = label?.textContent || input.getAttribute("type");
    }
  }

  protected override update(changed: PropertyValues): void {
    if (changed.has("sheet") && this.shadowRoot) {
      const old = (changed.get("sheet") as CSSResult | undefined)?.styleSheet;
      const kept = this.shadowRoot.adoptedStyleSheets.filter((sheet) => sheet !== old);
      this.shadowRoot.adoptedStyleSheets = kept.concat(this.sheet?.styleSheet ?? []);
    }
    this.#uploadProvider.setValue(this.upload);
    super.update(changed);
  }

  override render(): ReturnType<A2uiSurface["render"]> {
    const { surface, upload } = this;
    if (!surface) return nothing;
    const l10n = this.#l10n.value;
    return html`<div class="sf-surface" dir=${l10n.direction}>
      ${component({ surface, l10n, upload }, { id: "root", path: "/" })}
    </div>`;
  }
}
