import "../bundle/reloading.js";
import "./catalog-view.js";
import "./chat-view.js";
import "./memory-view.js";
import "./spaces-view.js";

import { html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";

import { type AgentInfo, guardTaps } from "../src/index.js";
import { type Drawable, loadCatalogs } from "./catalogs.js";
import { client, View } from "./view.js";

guardTaps();

/** The fragment is `#PAGE/ID`, so a reload keeps both. */
@customElement("surfaced-console")
export class Console extends View {
  @state() private place = location.hash;
  @state() private agents: AgentInfo[] = [];
  @state() private catalogs?: Drawable[];

  protected override firstUpdated(): void {
    addEventListener("hashchange", () => (this.place = location.hash));
    addEventListener("surfaced-reloaded", () => this.#load());
    this.#load();
  }

  #load(): void {
    void this.attempt(async () => {
      this.agents = (await client.listAgents()).items;
      this.catalogs = await loadCatalogs(this.agents);
    });
  }

  protected override render(): unknown {
    const [name, id] = this.place.slice(1).split("/");
    const page = name || "chat";
    const has = (builtin: string): boolean =>
      this.agents.some(({ builtins }) => builtins.some((one) => one === builtin));
    const link = (to: string, label: string): unknown =>
      html`<a href="#${to}" aria-current=${page === to ? "page" : "false"}>${label}</a>`;
    return html`
      <header>
        <h1>Surfaced</h1>
        <nav aria-label="Console">
          ${link("chat", "Chat")} ${link("catalog", "Catalog")}
          ${has("memory") ? link("memory", "Memory") : nothing}
          ${has("spaces") ? link("spaces", "Spaces") : nothing}
          <a href="/docs">API</a>
        </nav>
      </header>
      <main>${this.alert()} ${this.catalogs && this.#page(page, id)}</main>
    `;
  }

  #page(page: string, id?: string): unknown {
    switch (page) {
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
