import { html, type TemplateResult } from "lit";

const PICTURES = ["heron", "morel", "ledger"];
const OPENERS = ["Show desk lamps with warm light", "Compare desk lamps", "Help me choose"];

export function welcome(ask: (text: string) => void): TemplateResult {
  return html`<section class="welcome">
    <div class="window">
      ${PICTURES.map((lamp) => html`<img src="/lamps/${lamp}.svg" alt="" />`)}
    </div>
    <h1>Find the light that suits you</h1>
    <p>Tell us where it will stand and how it should feel. We will bring the shelf to you.</p>
    <div class="openers">
      ${OPENERS.map((text) => html`<button @click=${() => ask(text)}>${text}</button>`)}
    </div>
  </section>`;
}
