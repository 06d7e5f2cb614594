import "../bundle/reloading.js";
import "./catalog-view.js";
import "./chat-view.js";
import "./memory-view.js";
import "./playground-view.js";
import "./spaces-view.js";

import { html, nothing, type PropertyValues } from "lit";
import { customElement, state } from "lit/decorators.js";

import { type AgentInfo, guardTaps } from "../src/index.js";
import { themeVariables } from "../src/theme.js";
import { type Drawable, loadCatalogs, loadOwnComponents } from "./catalogs.js";
import { client, problem, View } from "./view.js";

guardTaps();

const theme = new CSSStyleSheet();
theme.replaceSync(`:root { ${themeVariables} }`);
document.adoptedStyleSheets = [...document.adoptedStyleSheets, theme];

/** The fragment is `#PAGE/ID`, so a reload keeps both. */
@customElement("surfaced-console")
export class Console extends View {
  @state() private place = location.hash;
  @state() private agents: AgentInfo[] = [];
  @state() private catalogs?: Drawable[];
  @state() private componentsProblem?: string;
  /** Where each page was left. */
  readonly #places = new Map<string, string>();

  protected override firstUpdated(): void {
    addEventListener("hashchange", () => (this.place = location.hash));
    addEventListener("surfaced-reloaded", () => this.#load());
    this.#load();
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("place")) this.#places.set(this.#route.page, this.place);
  }

  get #route(): { page: string; id?: string } {
    const [name, id] = this.place.slice(1).split("/");
    return { page: name || "chat", id };
  }

  #load(): void {
    void this.attempt(async () => {
      this.componentsProblem = undefined;
      // Without them, the project's components show as their names and properties.
      const own = await loadOwnComponents().catch((error: Error) => {
        this.componentsProblem = error.message;
        return [];
      });
      const { items } = await client.listAgents();
      [this.agents, this.catalogs] = [items, await loadCatalogs(items, own)];
    });
  }

  protected override render(): unknown {
    const { page, id } = this.#route;
    const has = (builtin: string): boolean =>
      this.agents.some(({ builtins }) => builtins.some((one) => one === builtin));
    const link = (to: string, label: string): unknown =>
      html`<a
        href=${this.#places.get(to) || `#${to}`}
        aria-current=${page === to ? "page" : "false"}
        >${label}</a
      >`;
    return html`
      <header>
        <h1>Surfaced</h1>
        <nav aria-label="Console">
          ${link("chat", "Chat")} ${link("playground", "Playground")} ${link("catalog", "Catalog")}
          ${has("memory") ? link("memory", "Memory") : nothing}
          ${has("spaces") ? link("spaces", "Spaces") : nothing}
          <a href="/docs">API</a>
        </nav>
      </header>
      ${this.alert()} ${this.componentsProblem ? problem(this.componentsProblem) : nothing}
      <main tabindex="-1">${this.catalogs && this.#page(page, id)}</main>
    `;
  }

  #page(page: string, id?: string): unknown {
    switch (page) {
      case "playground":
        return html`<playground-view></playground-view>`;
      case "catalog":
        return html`<catalog-view .catalogs=${this.catalogs}></catalog-view>`;
      case "memory":
        return html`<memory-view></memory-view>`;
      case "spaces":
        return html`<spaces-view .agents=${this.agents} .spaceId=${id}></spaces-view>`;
      default:
        return html`<chat-view
          .agents=${this.agents}
          .catalogs=${this.catalogs}
          .dialogId=${id}
        ></chat-view>`;
    }
  }
}
