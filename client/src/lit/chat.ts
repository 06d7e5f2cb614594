import "./activity.js";
import "./surface.js";

import { basicCatalog } from "@a2ui/lit/v0_9";
import { type CSSResult, html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import { repeat } from "lit/directives/repeat.js";

import { defaults } from "../chat/defaults.js";
import type { SurfacedClient } from "../client.js";
import { type DialogState, LiveDialog } from "../live-dialog.js";
import { newIdempotencyKey } from "../transport.js";
import type { Turn } from "../turn.js";
import type { Action, RendererError } from "../types.js";
import { chatStyles } from "./chat-styles.js";
import { markStyles } from "./marks.js";
import { type ComponentCatalog, LitRenderer, type Surface } from "./renderer.js";
import { TapGuardController } from "./tap-guard-controller.js";
import { theme } from "./theme.js";
import { type TurnControls, turnView } from "./turn-view.js";

const RUN_STATES: Record<string, string> = {
  queued: "Queued…",
  running: "Working…",
  waiting_approval: "Waiting for your approval",
  waiting_child: "Waiting for another agent…",
};

/**
 * A whole dialog: history, surfaces, steps, approvals and the composer.
 *
 * @fires surfaced-dialog - The first message made a dialog; `detail` is its id.
 * @fires surfaced-state - `detail` is the new `DialogState`, or undefined with no dialog.
 * @fires surfaced-files - The user has attached files.
 * @slot - Shown until the first message.
 * @slot note - Shown under the composer.
 */
@customElement("surfaced-chat")
export class SurfacedChat extends LitElement {
  static override styles = [theme, markStyles, chatStyles];

  @property({ attribute: false }) client: SurfacedClient = defaults.client;
  /** The dialog to show. With none, the first message makes one. */
  @property({ attribute: "dialog-id" }) dialogId?: string;
  /** The agent of a new dialog, if not the server's default. */
  @property() agent?: string;
  @property() placeholder = "Write a message";
  /** Offers to attach files. The agent needs the `files` or `python` built-in. */
  @property({ type: Boolean }) attachments = false;
  /** What this page can draw, most wanted first. */
  @property({ attribute: false }) catalogs: ComponentCatalog[] = [basicCatalog];
  @property({ attribute: false }) surfaceStyles?: CSSResult;
  /** Puts a click into words for the history. */
  @property({ attribute: false }) describeAction = ({ name }: Action): string =>
    name.replaceAll("_", " ");

  @state() private view?: DialogState;
  @state() private sending = false;
  /** Why the user's last request was refused. */
  @state() private refusal?: string;
  /** The files that were attached since the last message. */
  @state() private attached: string[] = [];
  /** Raised to draw the surfaces afresh. */
  @state() private redraws = 0;
  @query("textarea") private composer!: HTMLTextAreaElement;
  @query(".log") private log!: HTMLElement;

  #dialog?: LiveDialog;
  #renderer?: LitRenderer;
  #unsubscribe?: () => void;
  #creationKey = newIdempotencyKey();
  #draftHadErrors = false;
  #scrolledTo?: string;

  constructor() {
    super();
    this.addController(new TapGuardController(this));
  }

  /** Sends a message as if the user had typed it. Resolves to whether it was accepted. */
  send(text: string): Promise<boolean> {
    return this.#request(async () => {
      await (this.#dialog ?? (await this.#create())).send(text);
      this.attached = [];
    });
  }

  #attach({ target }: Event): Promise<boolean> {
    const input = target as HTMLInputElement;
    const files = [...(input.files ?? [])];
    input.value = "";
    return this.#request(async () => {
      const { id } = this.#dialog ?? (await this.#create());
      for (const file of files) {
        const { name } = await this.client.uploadFile(id, file.name, file);
        this.attached = [...this.attached, name];
        this.dispatchEvent(new CustomEvent("surfaced-files"));
      }
    });
  }

  override connectedCallback(): void {
    super.connectedCallback();
    document.addEventListener("visibilitychange", this.#followIfShown);
    this.#followIfShown();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    document.removeEventListener("visibilitychange", this.#followIfShown);
    this.#followIfShown();
  }

  // Over HTTP/1.1 a browser opens six connections to a host, so six idle tabs would block a seventh.
  readonly #followIfShown = (): void => {
    if (this.isConnected && !document.hidden) this.#dialog?.resume();
    else this.#dialog?.pause();
  };

  protected override willUpdate(changed: PropertyValues<this>): void {
    const moved = (this.dialogId || undefined) !== this.#dialog?.id;
    if (moved || changed.has("client")) this.#open();
  }

  async #create(): Promise<LiveDialog> {
    const supported_catalog_ids = this.catalogs.map(({ id }) => id);
    const { id } = await this.client.createDialog(
      { agent: this.agent, supported_catalog_ids },
      { idempotencyKey: this.#creationKey },
    );
    this.#creationKey = newIdempotencyKey();
    this.dialogId = id;
    const dialog = this.#follow(id);
    this.dispatchEvent(new CustomEvent("surfaced-dialog", { detail: id }));
    return dialog;
  }

  #open(): void {
    this.refusal = undefined;
    this.attached = [];
    if (this.dialogId) {
      this.#follow(this.dialogId);
    } else {
      this.#leave();
      this.#show(undefined);
    }
  }

  #leave(): void {
    this.#unsubscribe?.();
    this.#dialog?.pause();
    this.#renderer?.reset();
    this.#dialog = this.#renderer = this.#scrolledTo = undefined;
  }

  #follow(id: string): LiveDialog {
    this.#leave();
    const renderer = new LitRenderer(this.catalogs, {
      onAction: (action) => void this.#request(() => dialog.act(action)),
      onError: (error) => this.#rendererFailed(error),
    });
    const context = (): Record<string, unknown> => ({
      locale: navigator.language,
      time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    });
    const dialog: LiveDialog = new LiveDialog(this.client, id, { renderer, context });
    this.#dialog = dialog;
    this.#renderer = renderer;
    this.#unsubscribe = dialog.subscribe((view) => this.#show(view));
    this.#show(dialog.state);
    return dialog;
  }

  #show(view: DialogState | undefined): void {
    this.view = view;
    if (this.#draftHadErrors && !view?.active) {
      this.#draftHadErrors = false;
      this.redraws++;
    }
    this.dispatchEvent(new CustomEvent("surfaced-state", { detail: view }));
  }

  // A draft may use data that is still to come. Its errors count only if they come again when
  // the finished surface is drawn afresh.
  #rendererFailed(error: RendererError): void {
    if (this.view?.active) this.#draftHadErrors = true;
    else this.#dialog?.report(error);
  }

  /** Runs one request of the user's at a time, and shows its refusal. */
  async #request(work: () => Promise<void> | undefined): Promise<boolean> {
    if (this.sending) return false;
    this.sending = true;
    this.refusal = undefined;
    try {
      await work();
      return true;
    } catch (error) {
      this.refusal = error instanceof Error ? error.message : String(error);
      return false;
    } finally {
      this.sending = false;
    }
  }

  async #submit(event: Event): Promise<void> {
    event.preventDefault();
    const typed = this.composer.value;
    if (!typed.trim() || this.view?.active) return;
    // The text stays until it is accepted, and so does whatever was typed after it meanwhile.
    if ((await this.send(typed.trim())) && this.composer.value.startsWith(typed)) {
      this.composer.value = this.composer.value.slice(typed.length);
    }
  }

  #keyDown(event: KeyboardEvent): void {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) void this.#submit(event);
  }

  /** Brings a new turn to the top, and again when a surface moves down into it. */
  protected override updated(): void {
    const last = this.view?.turns.at(-1);
    const place = last && JSON.stringify([last.runId, last.surfaceIds]);
    if (place === this.#scrolledTo) return;
    this.#scrolledTo = place;
    // A surface draws its components after this update, which moves what lies below it.
    requestAnimationFrame(() => {
      this.log.scrollTop = this.log.querySelector<HTMLElement>(".turn:last-child")?.offsetTop ?? 0;
    });
  }

  protected override render(): unknown {
    const active = this.view?.active;
    const stop = (): unknown => this.#request(() => this.#dialog?.cancel());
    return html`
      <div class="log" part="log">
        ${this.view?.turns.length ? this.#turns(this.view) : this.view ? nothing : html`<slot></slot>`}
      </div>
      <footer>
        ${this.#problem()}
        <div class="status" role="status">${this.#status()}</div>
        <form part="composer" @submit=${this.#submit}>
          ${
            this.attachments
              ? html`<label class="attach" title="Attach files">
                  +<input type="file" multiple aria-label="Attach files" @change=${this.#attach} />
                </label>`
              : nothing
          }
          <textarea
            rows="1"
            dir="auto"
            aria-label="Message"
            placeholder=${this.placeholder}
            @keydown=${this.#keyDown}
          ></textarea>
          ${
            active
              ? html`<button type="button" ?disabled=${this.sending} @click=${stop}>Stop</button>`
              : html`<button class="primary" ?disabled=${this.sending}>Send</button>`
          }
        </form>
        <slot name="note"></slot>
      </footer>
    `;
  }

  #turns({ turns, active, hasEarlier }: DialogState): unknown {
    // A surface is shown once, under the last turn that changed it.
    const homes = new Map(
      turns.flatMap(({ runId, surfaceIds }) => surfaceIds.map((id) => [id, runId])),
    );
    const surfacesOf = Map.groupBy(this.#renderer?.surfaces.values() ?? [], ({ id }) =>
      homes.get(id),
    );
    // In the order in which the turn wrote them, so that the agent chooses what comes first.
    const inOrder = (turn?: Turn): Surface[] => {
      const place = ({ id }: Surface): number => turn?.surfaceIds.indexOf(id) ?? 0;
      return (surfacesOf.get(turn?.runId) ?? []).toSorted((a, b) => place(a) - place(b));
    };
    const surfaces = (turn?: Turn): unknown =>
      inOrder(turn).map((surface) =>
        keyed(
          this.redraws,
          keyed(
            surface,
            html`<surfaced-surface
              part="surface"
              data-surface=${surface.id}
              .surface=${surface}
              .sheet=${this.surfaceStyles}
              ?inert=${active !== undefined}
            ></surfaced-surface>`,
          ),
        ),
      );
    const controls: TurnControls = {
      sending: this.sending,
      describeAction: this.describeAction,
      decide: ({ id }, decision, reason) =>
        void this.#request(() => this.#dialog?.decide(id, decision, reason)),
    };
    const retry = (): unknown => this.#request(() => this.#dialog?.retry());
    const earlier = (): unknown => this.#request(() => this.#dialog?.loadEarlier());
    return html`
      ${hasEarlier ? html`<button class="earlier" @click=${earlier}>Show earlier</button>` : nothing}
      ${surfaces(undefined)}
      ${repeat(
        turns,
        (turn) => turn.runId,
        (turn) =>
          turnView(turn, surfaces(turn), turn === turns.at(-1) ? { ...controls, retry } : controls),
      )}
    `;
  }

  #problem(): unknown {
    const closed = this.view?.error;
    const message = closed?.message ?? this.refusal;
    if (!message) return nothing;
    return html`<div class="problem" role="alert">
      <span>${message}</span>
      ${closed ? html`<button @click=${this.#followIfShown}>Reconnect</button>` : nothing}
    </div>`;
  }

  #status(): unknown {
    const { connection, active } = this.view ?? {};
    const run = active && (RUN_STATES[active.status] ?? RUN_STATES.running);
    const label =
      connection === "reconnecting" ? "Reconnecting…" : connection === "loading" ? "Loading…" : run;
    if (!label)
      return this.attached.length
        ? html`<span>Attached: ${this.attached.join(", ")}</span>`
        : nothing;
    return html`<span>${active?.approval ? nothing : html`<i class="spinner"></i>`}${label}</span>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "surfaced-chat": SurfacedChat;
  }
}
