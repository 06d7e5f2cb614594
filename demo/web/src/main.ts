import {
  type Action,
  DialogList,
  type DialogState,
  type DialogSummary,
  guardTaps,
  SurfacedClient,
  type Turn,
} from "@surfaced/client";
import { extendRichCatalog } from "@surfaced/client/lit";
import { html, LitElement, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";

import { StatusBadge } from "./status-badge.js";
import { Stepper } from "./stepper.js";
import { surfaceStyles } from "./surface-styles.js";
import { welcome } from "./welcome.js";

const client = new SurfacedClient();
const dialogList = new DialogList(client);
// A dialog keeps the catalog that it began with, so the page still draws the first version.
const catalogs = ["v2", "v1"].map((version) =>
  extendRichCatalog(`https://glowworm.example/catalogs/shop/${version}`, [StatusBadge, Stepper]),
);

// The chat guards its own controls. This covers the page around it too.
guardTaps();

function describeAction({ name, context }: Action): string {
  const words = name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
  return typeof context?.name === "string" ? `${words}: ${context.name}` : words;
}

async function countMessages(dialogId: string, cursor?: string): Promise<number> {
  const { items, next } = await client.listMessages(dialogId, { cursor, limit: 200 });
  return items.length + (next ? await countMessages(dialogId, next) : 0);
}

/** The page around the chat. The open dialog's id is the URL's fragment, so a reload keeps it. */
@customElement("lamp-shop")
export class LampShop extends LitElement {
  @state() private dialogId = location.hash.slice(1);
  @state() private list = dialogList.state;
  @state() private adapter?: string;
  @state() private turn?: Turn;
  @state() private menuOpen = false;
  @state() private working = false;
  @state() private problem?: string;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override firstUpdated(): void {
    addEventListener("hashchange", () => (this.dialogId = location.hash.slice(1)));
    dialogList.subscribe((list) => (this.list = list));
    dialogList.watch();
    void this.#attempt(async () => {
      const { items } = await client.listAgents();
      this.adapter = items.find((agent) => agent.default)?.adapter;
    });
  }

  async #attempt(work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.problem = undefined;
    } catch (error) {
      this.problem = (error as Error).message;
    }
  }

  /** Runs one request of the user's at a time. */
  async #perform(work: () => Promise<void>): Promise<void> {
    if (this.working) return;
    this.working = true;
    await work();
    this.working = false;
  }

  #delete({ id, title }: DialogSummary): Promise<void> {
    return this.#attempt(async () => {
      const count = await countMessages(id);
      const what = `“${title ?? "Untitled"}” and its ${count} message${count === 1 ? "" : "s"}`;
      if (!confirm(`Delete ${what}? This cannot be undone. Your reservations stay.`)) return;
      if (id === this.dialogId) location.hash = "";
      await dialogList.delete(id);
    });
  }

  #dialogChanged({ detail }: CustomEvent<DialogState | undefined>): void {
    this.turn = detail?.turns.at(-1);
  }

  #dialogCreated({ detail }: CustomEvent<string>): void {
    location.hash = this.dialogId = detail;
  }

  protected override render(): unknown {
    const ask = (text: string): unknown => this.querySelector("surfaced-chat")?.send(text);
    const hasWork = this.turn && this.turn.plan.length + this.turn.steps.length > 0;
    return html`
      <header>
        <a class="brand" href="#"><img src="/favicon.svg" alt="" />Glowworm</a>
        <button aria-expanded=${this.menuOpen} @click=${() => (this.menuOpen = !this.menuOpen)}>
          Dialogs
        </button>
      </header>
      ${this.#navigation()}
      <main>
        <surfaced-chat
          placeholder="Describe the lamp you want"
          .client=${client}
          .dialogId=${this.dialogId}
          .catalogs=${catalogs}
          .surfaceStyles=${surfaceStyles}
          .describeAction=${describeAction}
          @surfaced-dialog=${this.#dialogCreated}
          @surfaced-state=${this.#dialogChanged}
        >
          ${welcome(ask)}
          <p slot="note" class="note">A demo: every lamp and price is made up. ${this.#who()}</p>
        </surfaced-chat>
      </main>
      <aside aria-label="Behind the counter">
        <h2>Behind the counter</h2>
        ${
          hasWork
            ? html`<surfaced-activity developer .turn=${this.turn}></surfaced-activity>`
            : html`<p>
                The assistant's plan and each tool call appear here. A step gets its tick only when
                a check has passed, and nothing is reserved until you approve.
              </p>`
        }
      </aside>
    `;
  }

  #who(): unknown {
    if (this.adapter === "codex") return "Codex answers.";
    if (this.adapter !== "rules") return nothing;
    return html`A rule-based agent answers; set <code>OPENAI_API_KEY</code> to use Codex.`;
  }

  #navigation(): unknown {
    const close = (): unknown => (this.menuOpen = false);
    const { dialogs = [], hasMore, error } = this.list;
    const problem = this.problem ?? (error as Error | undefined)?.message;
    const item = (dialog: DialogSummary): unknown => {
      const { id, title } = dialog;
      return html`<li>
        <a href="#${id}" aria-current=${id === this.dialogId} @click=${close}
          >${title ?? "Untitled"}</a
        >
        <button
          aria-label="Delete ${title ?? "Untitled"}"
          ?disabled=${this.working}
          @click=${() => this.#perform(() => this.#delete(dialog))}
        >
          ×
        </button>
      </li>`;
    };
    return html`<nav aria-label="Dialogs" ?data-open=${this.menuOpen}>
      <a class="new" href="#" @click=${close}>New dialog</a>
      <ul>
        ${repeat(dialogs, ({ id }) => id, item)}
      </ul>
      ${hasMore ? html`<button ?disabled=${this.working} @click=${() => this.#perform(() => dialogList.showMore())}>Show older</button>` : nothing}
      ${problem ? html`<p role="alert">${problem}</p>` : nothing}
      <p class="credit">Built on Surfaced · <a href="/docs">API</a></p>
    </nav>`;
  }
}
