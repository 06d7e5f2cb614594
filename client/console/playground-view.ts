import { html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { guard } from "lit/directives/guard.js";

import type { A2uiMessage } from "../src/index.js";
import { basicCatalog, type ComponentCatalog, richCatalog } from "../src/lit/index.js";
import { drawing } from "./drawing.js";
import { faultList } from "./faults.js";
import { foldedCode } from "./fold.js";
import type { Fault } from "./inspected-run.js";
import { count, fetchText, View } from "./view.js";

interface Drawn {
  a2ui: A2uiMessage[];
  tokens: number;
  faults: Fault[];
}

interface Compiled {
  tokens: number;
  rich: Drawn;
  basic: Drawn;
}

const KEPT_AS = "surfaced.playground";
const FIRST_OUTLINE = `# Sales this week
Row
 Metric Revenue|€12,400
 Metric Orders|138
Chart bar
 Day|Orders
 Mon|31
 Tue|44
 Wed|63
Form
 Input Email|email|required
 Button Send me the report|primary
`;

/** An outline, drawn as it is typed. */
@customElement("playground-view")
export class PlaygroundView extends View {
  @state() private compiled?: Compiled;
  #text = localStorage.getItem(KEPT_AS) ?? FIRST_OUTLINE;
  #isCompiling = false;
  readonly #compile = (): void => void this.#compileLatest();

  override connectedCallback(): void {
    super.connectedCallback();
    addEventListener("surfaced-reloaded", this.#compile);
    this.#compile();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    removeEventListener("surfaced-reloaded", this.#compile);
  }

  #typed({ target }: Event): void {
    this.#text = (target as HTMLTextAreaElement).value;
    this.#compile();
    localStorage.setItem(KEPT_AS, this.#text);
  }

  /** One request at a time, so that a slow answer never replaces a newer one. */
  async #compileLatest(): Promise<void> {
    if (this.#isCompiling) return;
    this.#isCompiling = true;
    for (let body: string | undefined; body !== this.#text;) {
      body = this.#text;
      const reply = fetchText("/console/playground", { method: "POST", body });
      await this.attempt(async () => (this.compiled = JSON.parse(await reply) as Compiled));
    }
    this.#isCompiling = false;
  }

  protected override render(): unknown {
    const { rich, basic, tokens = 0 } = this.compiled ?? {};
    const isAlsoRich = ({ message }: Fault): boolean =>
      rich?.faults.some((fault) => fault.message === message) ?? false;
    return html`<section class="editor">
        <h2><label for="outline">Outline</label> <small>about ${count(tokens, "token")}</small></h2>
        <textarea
          id="outline"
          wrap="off"
          spellcheck="false"
          autocapitalize="off"
          .value=${this.#text}
          @input=${this.#typed}
        ></textarea>
        ${this.alert()} ${faultList(rich?.faults ?? [])}
      </section>
      ${rich ? pane("Rich", richCatalog, rich, []) : nothing}
      ${
        basic
          ? pane(
              "Basic",
              basicCatalog,
              basic,
              basic.faults.filter((one) => !isAlsoRich(one)),
            )
          : nothing
      }`;
  }
}

function pane(name: string, catalog: ComponentCatalog, drawn: Drawn, faults: Fault[]): unknown {
  return html`<section aria-label=${name}>
    <h2>${name}</h2>
    ${faultList(faults)}
    <div class="canvas">${guard([drawn], () => drawing(catalog, drawn.a2ui))}</div>
    ${foldedCode(`A2UI, about ${count(drawn.tokens, "token")}`, drawn.a2ui)}
  </section>`;
}
