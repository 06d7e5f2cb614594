import "../src/lit/index.js";
import "./dialog-finder.js";
import "./file-list.js";
import "./run-inspector.js";

import { html, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";

import type { AgentInfo, DialogState, DialogSummary, Turn } from "../src/index.js";
import type { ComponentCatalog } from "../src/lit/index.js";
import type { Drawable } from "./catalogs.js";
import type { FileList } from "./file-list.js";
import { client, picker, quiet, View } from "./view.js";

/** A dialog, beside what goes on behind it. */
@customElement("chat-view")
export class ChatView extends View {
  @property({ attribute: false }) agents: AgentInfo[] = [];
  @property({ attribute: false }) catalogs: Drawable[] = [];
  @property({ attribute: false }) dialogId?: string;
  /** The open dialog's, or those chosen for a new one. */
  @state() private setup: Partial<Pick<DialogSummary, "agent" | "catalog_id">> = {};
  @state() private turns: readonly Turn[] = [];
  /** The run to inspect, if not the latest. */
  @state() private chosenRun?: string;
  /** What the chat offers the server. It stays the same while the chat makes its dialog. */
  #offered: ComponentCatalog[] = [];
  #madeHere?: string;

  get #agent(): AgentInfo | undefined {
    const { agents, setup } = this;
    return agents.find(({ name }) => name === setup.agent) ?? agents.find((one) => one.default);
  }

  get #agentsCatalogs(): Drawable[] {
    return this.catalogs.filter(({ id }) => this.#agent?.catalog_ids.includes(id));
  }

  get #catalog(): Drawable | undefined {
    const all = this.#agentsCatalogs;
    return all.find(({ id }) => id === this.setup.catalog_id) ?? all[0];
  }

  protected override willUpdate(changed: PropertyValues): void {
    const { dialogId } = this;
    const isOpened = changed.has("dialogId") && (!dialogId || dialogId !== this.#madeHere);
    if (isOpened && dialogId) void this.attempt(() => this.#readSetup(dialogId));
    if (isOpened || changed.has("catalogs") || (changed.has("setup") && !dialogId)) {
      this.#madeHere = undefined;
      const offered = dialogId ? this.catalogs : [this.#catalog ?? []].flat();
      this.#offered = offered.map(({ elements }) => elements);
    }
  }

  async #readSetup(id: string): Promise<void> {
    const { agent, catalog_id } = await client.getDialog(id);
    if (id === this.dialogId) this.setup = { agent, catalog_id };
  }

  #dialogChanged({ detail }: CustomEvent<DialogState | undefined>): void {
    const [before, now] = [this.turns.at(-1), detail?.turns.at(-1)];
    this.turns = detail?.turns ?? [];
    if (before?.runId !== now?.runId) this.chosenRun = undefined;
    if (before?.status !== now?.status) this.#filesChanged();
  }

  #filesChanged(): void {
    void this.querySelector<FileList>("file-list")?.refresh();
  }

  #dialogCreated({ detail }: CustomEvent<string | null>): void {
    this.#madeHere = this.dialogId = detail ?? undefined;
    location.hash = detail ? `chat/${detail}` : "chat";
  }

  #startWith(change: ChatView["setup"]): void {
    this.setup = { ...this.setup, ...change };
    location.hash = "chat";
  }

  protected override render(): unknown {
    const agent = this.#agent;
    const takesFiles = agent?.builtins.some((name) => name === "files" || name === "python");
    const turn = this.turns.find(({ runId }) => runId === this.chosenRun) ?? this.turns.at(-1);
    return html`
      <div class="stage">
        ${this.#toolbar()} ${this.alert()}
        <surfaced-chat
          developer
          .client=${client}
          .dialogId=${this.dialogId}
          .agent=${agent?.name}
          .attachments=${takesFiles ?? false}
          .catalogs=${this.#offered}
          @surfaced-dialog=${this.#dialogCreated}
          @surfaced-state=${this.#dialogChanged}
          @surfaced-files=${this.#filesChanged}
        >
          <div class="welcome">
            <h2>Talk to ${agent?.name}</h2>
            ${quiet(`It answers through the ${agent?.adapter} adapter.`)}
          </div>
        </surfaced-chat>
      </div>
      <section class="inspector" aria-label="Inspector" tabindex="0">
        ${
          turn
            ? html`${this.#turnPicker(turn)}<run-inspector .runId=${turn.runId}></run-inspector>`
            : quiet("Each run's prompt, model requests, tool calls and faults appear here.")
        }
        ${takesFiles && this.dialogId ? html`<file-list .dialogId=${this.dialogId}></file-list>` : nothing}
      </section>
    `;
  }

  #toolbar(): unknown {
    const agents = this.agents.map(({ name }) => [name, name] as const);
    const catalogs = this.#agentsCatalogs.map(({ id, name }) => [id, name] as const);
    return html`<div class="toolbar">
      ${picker("Agent", agents, this.#agent?.name, (agent) => this.#startWith({ agent }))}
      ${picker("Catalog", catalogs, this.#catalog?.id, (id) => this.#startWith({ catalog_id: id }))}
      <dialog-finder></dialog-finder>
      <button @click=${() => this.#startWith({})}>New</button>
    </div>`;
  }

  #turnPicker({ runId: shown }: Turn): unknown {
    const turns = this.turns.map(
      ({ runId, input }) =>
        [runId, input.type === "message" ? input.text.slice(0, 60) : input.action.name] as const,
    );
    return picker("Run", turns, shown, (id) => (this.chosenRun = id));
  }
}
