import "../src/lit/index.js";
import "./run-inspector.js";

import { html, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";

import type { AgentInfo, DialogFile, DialogState, DialogSummary, Turn } from "../src/index.js";
import type { Drawable } from "./catalogs.js";
import { client, picker, quiet, View } from "./view.js";

/** A dialog, beside what goes on behind it. */
@customElement("chat-view")
export class ChatView extends View {
  @property({ attribute: false }) agents: AgentInfo[] = [];
  @property({ attribute: false }) catalogs: Drawable[] = [];
  @property({ attribute: false }) dialogId?: string;
  @state() private chosenAgent?: string;
  @state() private dialogs: DialogSummary[] = [];
  @state() private turns: readonly Turn[] = [];
  /** The run to inspect, if not the latest. */
  @state() private chosenRun?: string;
  @state() private files: DialogFile[] = [];

  get #agent(): AgentInfo | undefined {
    const name = this.dialogs.find(({ id }) => id === this.dialogId)?.agent ?? this.chosenAgent;
    return this.agents.find((agent) => (name ? agent.name === name : agent.default));
  }

  get #takesFiles(): boolean {
    return this.#agent?.builtins.some((name) => name === "files" || name === "python") ?? false;
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has("dialogId") || !this.hasUpdated) void this.#refresh();
  }

  #refresh(): Promise<void> {
    return this.attempt(async () => {
      this.dialogs = (await client.listDialogs({ limit: 200 })).items;
      const id = this.#takesFiles && this.dialogId;
      this.files = id ? (await client.listFiles(id)).items : [];
    });
  }

  #dialogChanged({ detail }: CustomEvent<DialogState | undefined>): void {
    const [before, now] = [this.turns.at(-1), detail?.turns.at(-1)];
    this.turns = detail?.turns ?? [];
    if (before?.runId !== now?.runId) this.chosenRun = undefined;
    if (before?.status !== now?.status) void this.#refresh();
  }

  #dialogCreated({ detail }: CustomEvent<string>): void {
    this.dialogId = detail;
    location.hash = `chat/${detail}`;
  }

  #startWith(agent?: string): void {
    this.chosenAgent = agent;
    location.hash = "chat";
  }

  protected override render(): unknown {
    const agent = this.#agent;
    const turn = this.turns.find(({ runId }) => runId === this.chosenRun) ?? this.turns.at(-1);
    return html`
      <div class="stage">
        ${this.#toolbar()} ${this.alert()}
        <surfaced-chat
          developer
          .client=${client}
          .dialogId=${this.dialogId}
          .agent=${agent?.name}
          .attachments=${this.#takesFiles}
          .catalogs=${this.catalogs.map(({ elements }) => elements)}
          @surfaced-dialog=${this.#dialogCreated}
          @surfaced-state=${this.#dialogChanged}
          @surfaced-files=${this.#refresh}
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
            ? html`${this.#turnPicker(turn)}<run-inspector .turn=${turn}></run-inspector>`
            : quiet("Each run's steps, events, validation errors, tokens and prompt appear here.")
        }
        ${this.files.length ? this.#fileList() : nothing}
      </section>
    `;
  }

  #toolbar(): unknown {
    const current = this.#agent?.name;
    const agents = this.agents.map(({ name }) => [name, name] as const);
    const dialogs = this.dialogs.map(({ id, title }) => [id, title ?? "Untitled"] as const);
    return html`<div class="toolbar">
      ${picker("Agent", agents, current, (name) => this.#startWith(name))}
      ${picker("Dialog", [["", "A new one"], ...dialogs], this.dialogId ?? "", (id) => {
        location.hash = id ? `chat/${id}` : "chat";
      })}
      <button @click=${() => this.#startWith(current)}>New</button>
    </div>`;
  }

  #turnPicker({ runId: shown }: Turn): unknown {
    const turns = this.turns.map(
      ({ runId, input }) =>
        [runId, input.type === "message" ? input.text.slice(0, 60) : input.action.name] as const,
    );
    return picker("Run", turns, shown, (id) => (this.chosenRun = id));
  }

  #fileList(): unknown {
    const remove = (name: string, size: number): Promise<void> =>
      this.perform(async () => {
        const question = `Delete “${name}” (${size.toLocaleString()} bytes)? This cannot be undone.`;
        if (!confirm(question)) return;
        await client.deleteFile(this.dialogId ?? "", name);
        await this.#refresh();
      });
    const item = ({ name, url, size }: DialogFile): unknown =>
      html`<li>
        <span><a href=${url}>${name}</a> <small>${size.toLocaleString()} bytes</small></span>
        <button
          aria-label="Delete ${name}"
          ?disabled=${this.working}
          @click=${() => remove(name, size)}
        >
          Delete
        </button>
      </li>`;
    return html`<h2>Files</h2>
      <ul class="rows" aria-label="Files">
        ${repeat(this.files, ({ name }) => name, item)}
      </ul>`;
  }
}
