import type { SurfacedClient } from "./client.js";
import { SurfacedError } from "./error.js";
import { History } from "./history.js";
import { LiveSurfaces, REFRESH_EVENT } from "./live-surfaces.js";
import { Observable } from "./observable.js";
import { newIdempotencyKey, sleep } from "./transport.js";
import { applyEvent, isFinished, newTurn, surfaceIdOf, type Turn } from "./turn.js";
import type {
  A2uiMessage,
  Action,
  Command,
  Decision,
  DialogEvent,
  Input,
  RendererError,
  SurfaceRevision,
} from "./types.js";
import { hasUnsettledWrites, hasWritten, readWrites } from "./writes.js";

/** What a dialog needs of an A2UI renderer. */
export interface Renderer {
  /** Takes one message. What it throws is reported to the agent. */
  apply(message: A2uiMessage): void;
  /** Drops every surface. */
  reset(): void;
  /** The data models that the user may have edited, by surface id. */
  dataModels?(): Record<string, unknown>;
  /** All of one surface's data. Live surfaces need it. */
  dataOf?(surfaceId: string): unknown;
}

export interface LiveDialogOptions {
  renderer?: Renderer;
  /** Facts to send with each command, such as page, locale and time zone. */
  context?: () => Record<string, unknown>;
}

/** Replaced on each change, never edited. */
export interface DialogState {
  readonly connection: "loading" | "live" | "reconnecting" | "paused" | "closed";
  /** Why the connection is closed: the dialog was deleted, say. */
  readonly error?: Error;
  /** Oldest first. */
  readonly turns: readonly Turn[];
  /** The unfinished turn. While there is one, the dialog takes no command. */
  readonly active?: Turn;
  readonly hasEarlier: boolean;
  /** The stored surfaces. */
  readonly surfaces: readonly SurfaceRevision[];
}

/** A faulty component fails again on every redraw; the agent needs only the first few reports. */
const MOST_REPORTS = 20;

const REREAD_AFTER_ERROR_MS = 5000;
const RELOAD_AFTER_OUTAGE_MS = 1000;

/** A dialog as one observable state, kept equal to the server's. */
export class LiveDialog extends Observable<DialogState> {
  readonly #reported = new Set<string>();
  /** The last event applied; undefined while a snapshot is needed. */
  #cursor?: number;
  #following?: AbortController;
  #history?: History;
  #readingEarlier?: Promise<void>;
  /** A command that got no answer. Sent again, it keeps its key, so that it cannot run twice. */
  #inDoubt?: { input: string; command: Command; idempotencyKey: string; after?: string };
  /** Runs that this client has started, and whose place the stream has not yet told. */
  readonly #unplaced = new Set<string>();
  /** Runs whose writes are being read, or were read until no answer could be expected. */
  readonly #watchedWrites = new Set<string>();
  readonly #live = new LiveSurfaces({
    request: (surfaceId, model) => this.client.refreshSurface(this.id, surfaceId, model),
    dataOf: (surfaceId) => this.options.renderer?.dataOf?.(surfaceId),
    draw: (messages) => {
      this.#draw(messages);
      this.#update({});
    },
    cursor: () => this.#cursor ?? 0,
    isBusy: () => this.state.active !== undefined,
  });

  constructor(
    private readonly client: SurfacedClient,
    readonly id: string,
    private readonly options: LiveDialogOptions = {},
  ) {
    super({ connection: "loading", turns: [], hasEarlier: false, surfaces: [] });
    this.resume();
  }

  /** Resolves once the command is accepted. The answer arrives in the state. */
  send(text: string): Promise<void> {
    return this.#submit({ type: "message", text });
  }

  /** Sends a renderer's action, with the revision of the surface that the user saw. */
  async act({ name, surfaceId, sourceComponentId, timestamp, context }: Action): Promise<void> {
    if (name === REFRESH_EVENT) return this.refresh(surfaceId);
    const revision = this.state.surfaces.find(({ id }) => id === surfaceId)?.revision;
    if (revision === undefined) {
      throw new SurfacedError("stale_action", "That part of the page is not ready, or gone.", 409);
    }
    const action = { name, surfaceId, sourceComponentId, timestamp, context };
    await this.#submit({ type: "action", action, revision });
  }

  /**
   * Sends the last command again, as a new run. Rejects with `already_written` if its turn has
   * written, unless `repeatWrites` says that the user wants that done again.
   */
  async retry({ repeatWrites }: { repeatWrites?: boolean } = {}): Promise<void> {
    const turn = this.state.turns.at(-1);
    if (!turn) return;
    if (!repeatWrites && (await hasWritten(this.client, turn))) {
      const why = "This may have changed something already, and trying again could repeat it.";
      throw new SurfacedError("already_written", why, 409);
    }
    const { input } = turn;
    await (input.type === "message" ? this.send(input.text) : this.act(input.action));
  }

  async cancel(): Promise<void> {
    if (this.state.active) await this.client.cancelRun(this.state.active.runId);
  }

  /** Answers the open approval. Name it, so that a late click cannot answer the next one. */
  async decide(
    approvalId: string,
    decision: Decision,
    reason?: string,
    changes?: Record<string, unknown>,
  ): Promise<void> {
    const turn = this.state.turns.at(-1);
    if (turn) await this.client.decide(turn.runId, approvalId, decision, reason, changes);
  }

  /** Fetches a live surface's sources again, with its inputs as they are. That is no run. */
  refresh(surfaceId: string): Promise<void> {
    return this.#live.refresh(surfaceId);
  }

  /** Call it when the user has changed a surface's data, so that its sources follow. */
  edited(surfaceId: string, path: string): void {
    this.#live.edited(surfaceId, path);
  }

  /** Tells the agent what the renderer could not draw. A repeated report is dropped. */
  report(error: RendererError): void {
    const key = JSON.stringify(error);
    if (this.#reported.has(key) || this.#reported.size >= MOST_REPORTS) return;
    this.#reported.add(key);
    this.client.reportError(this.id, error).catch((refusal: unknown) => {
      console.warn("Surfaced could not report a renderer error", error, refusal);
    });
  }

  /** Puts the page of turns before the first one into the state. */
  loadEarlier(): Promise<void> {
    return (this.#readingEarlier ??= this.#readEarlier().finally(() => {
      this.#readingEarlier = undefined;
    }));
  }

  /** Gives up the connection. Call it when the dialog is hidden or no longer needed. */
  pause(): void {
    if (!this.#following) return;
    this.#following.abort();
    this.#following = undefined;
    this.#update({ connection: "paused" });
  }

  /** Catches up and follows again, after `pause` or an error. */
  resume(): void {
    if (this.#following) return;
    const { signal } = (this.#following = new AbortController());
    this.#watchedWrites.clear();
    if (this.#cursor === undefined) this.#update({ connection: "loading", error: undefined });
    this.#follow(signal).catch((error: Error) => {
      if (signal.aborted) return;
      this.#following = undefined;
      this.#update({ connection: "closed", error });
    });
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const onConnection = (connected: boolean): void => {
      if (signal.aborted) return;
      this.#update({ connection: connected ? "live" : "reconnecting", error: undefined });
    };
    const onChecked = (surfaceId: string, at: string): void => this.#live.checked(surfaceId, at);
    while (!signal.aborted) {
      try {
        if (this.#cursor === undefined) await this.#load(signal);
        const options = { after: this.#cursor, signal, onConnection, onChecked };
        for await (const event of this.client.dialogEvents(this.id, options)) this.#apply(event);
        return;
      } catch (error) {
        if (!(error instanceof SurfacedError)) throw error;
        if (error.code === "cursor_expired") {
          this.#cursor = undefined;
        } else if (error.inDoubt) {
          // The stream waits out an outage by itself, and so must the snapshot before it.
          onConnection(false);
          await sleep(RELOAD_AFTER_OUTAGE_MS, signal);
        } else {
          throw error;
        }
      }
    }
  }

  async #load(signal: AbortSignal): Promise<void> {
    // In this order, the history holds every turn that lies before the cursor.
    const { a2ui, cursor, surfaces } = await this.client.getDialog(this.id);
    const history = new History(this.client, this.id);
    const turns = await history.earlier();
    if (signal.aborted) return;
    this.#cursor = cursor;
    this.#history = history;
    this.#unplaced.clear();
    this.#watchedWrites.clear();
    this.#live.reset();
    this.options.renderer?.reset();
    this.#draw(a2ui);
    this.#update({ turns, surfaces, hasEarlier: history.hasMore });
  }

  async #readEarlier(): Promise<void> {
    const history = this.#history;
    if (!history?.hasMore) return;
    const earlier = await history.earlier();
    if (history !== this.#history) return;
    this.#update({ turns: [...earlier, ...this.state.turns], hasEarlier: history.hasMore });
  }

  #apply(event: DialogEvent): void {
    this.#cursor = event.seq;
    if ("a2ui" in event) this.#draw(event.a2ui ?? []);
    const surfaces = event.type === "run.completed" ? event.surfaces : this.state.surfaces;
    if (event.type === "run.queued" && event.run_id) this.#place(event.run_id);
    this.#update({ turns: applyEvent(this.state.turns, event, this.#unplaced), surfaces });
    this.#live.advance();
  }

  #place(runId: string): void {
    this.#unplaced.delete(runId);
    // Once a command in doubt has run and the dialog has moved on, the same words are a new one.
    const [last, doubt] = [this.state.turns.at(-1), this.#inDoubt];
    const hasRun = last && last.runId !== doubt?.after && identityOf(last.input) === doubt?.input;
    if (hasRun && last.runId !== runId) this.#inDoubt = undefined;
  }

  /** Keeps a stopped or failed turn's steps equal to the server's, until its writes are known. */
  async #watchWrites(runId: string, signal: AbortSignal): Promise<void> {
    let againInMs: number | undefined;
    try {
      const { steps, delegatedSteps, ...reading } = await readWrites(this.client, runId);
      if (signal.aborted) return;
      if (reading.isSettled) this.#watchedWrites.delete(runId);
      const correct = (turn: Turn): Turn =>
        turn.runId === runId ? { ...turn, steps, delegatedSteps } : turn;
      this.#update({ turns: this.state.turns.map(correct) });
      againInMs = reading.againInMs;
    } catch (error) {
      const isGone = error instanceof SurfacedError && error.status === 404;
      againInMs = isGone ? undefined : REREAD_AFTER_ERROR_MS;
    }
    if (againInMs === undefined) return;
    await sleep(againInMs, signal);
    if (!signal.aborted) void this.#watchWrites(runId, signal);
  }

  #draw(messages: readonly A2uiMessage[]): void {
    for (const message of messages) {
      if (this.#live.holds(message)) continue;
      try {
        this.options.renderer?.apply(message);
      } catch (error) {
        const surfaceId = surfaceIdOf(message) ?? "";
        this.report({ code: "RENDER_FAILED", surfaceId, message: String(error) });
      }
    }
  }

  async #submit(input: Input): Promise<void> {
    const repeated = this.#inDoubt?.input === identityOf(input) ? this.#inDoubt : undefined;
    const attempt = repeated ?? {
      input: identityOf(input),
      command: this.#command(input),
      idempotencyKey: newIdempotencyKey(),
      after: this.state.turns.at(-1)?.runId,
    };
    this.#inDoubt = undefined;
    try {
      const { id } = await this.client.sendCommand(this.id, attempt.command, attempt);
      this.#reported.clear();
      // The stream may be ahead of this answer, or behind it.
      const { turns } = this.state;
      if (!turns.some((turn) => turn.runId === id)) {
        this.#unplaced.add(id);
        this.#update({ turns: [...turns, newTurn(id, input)] });
      }
    } catch (error) {
      if (error instanceof SurfacedError && (error.inDoubt || (repeated && error.isTurnedAway))) {
        this.#inDoubt = attempt;
      }
      throw error;
    }
  }

  #command(input: Input): Command {
    const { renderer, context } = this.options;
    const models = renderer?.dataModels?.() ?? {};
    const data_model = Object.keys(models).length > 0 ? models : undefined;
    // A copy, because the renderer goes on editing its models and a repeat must not differ.
    return JSON.parse(JSON.stringify({ ...input, data_model, context: context?.() }));
  }

  #update(change: Partial<DialogState>): void {
    const next = { ...this.state, ...change };
    const last = next.turns.at(-1);
    for (const { runId } of next.turns.filter(hasUnsettledWrites)) {
      if (!this.#following || this.#watchedWrites.has(runId)) continue;
      this.#watchedWrites.add(runId);
      void this.#watchWrites(runId, this.#following.signal);
    }
    this.update({ ...next, active: last && !isFinished(last) ? last : undefined });
  }
}

/** A second click on the same button differs only in its time. */
function identityOf(input: Input): string {
  if (input.type === "message") return JSON.stringify(input.text);
  const { name, surfaceId, sourceComponentId, context } = input.action;
  return JSON.stringify([name, surfaceId, sourceComponentId, context, input.revision]);
}
