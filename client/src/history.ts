import type { SurfacedClient } from "./client.js";
import { newTurn, type Turn } from "./turn.js";
import type { A2uiMessage, Input, Message, Run } from "./types.js";

const PAGE = 40;

/** Reads a dialog's past backwards, joining messages and runs into turns. */
export class History {
  hasMore = true;
  #messageCursor?: string;
  /** Null once every run is read. */
  #runCursor?: string | null;
  /** The later messages of a turn, and its run, which are read before the message that began it. */
  readonly #later = new Map<string, Message[]>();
  readonly #runs = new Map<string, Run>();

  constructor(
    private readonly client: SurfacedClient,
    private readonly dialogId: string,
  ) {}

  /** The turns before those already given, oldest first. */
  async earlier(): Promise<Turn[]> {
    const cursor = this.#messageCursor;
    const { items, next } = await this.client.listMessages(this.dialogId, { limit: PAGE, cursor });
    for (const { run_id } of items.filter(beginsTurn)) await this.#readRunsUpTo(run_id);
    this.#messageCursor = next ?? undefined;
    this.hasMore = next !== null;
    const turns: Turn[] = [];
    for (const message of items) {
      const { run_id: runId } = message;
      const later = this.#later.get(runId) ?? [];
      if (beginsTurn(message)) {
        turns.unshift(turnOf(message, later, this.#runs.get(runId)));
        this.#later.delete(runId);
        this.#runs.delete(runId);
      } else {
        this.#later.set(runId, [message, ...later]);
      }
    }
    return turns;
  }

  async #readRunsUpTo(runId: string): Promise<void> {
    while (!this.#runs.has(runId) && this.#runCursor !== null) {
      const cursor: string | undefined = this.#runCursor;
      const { items, next } = await this.client.listRuns(this.dialogId, {
        limit: PAGE / 2,
        cursor,
      });
      for (const run of items) this.#runs.set(run.id, run);
      this.#runCursor = next;
    }
  }
}

/** A turn that an edit or a regeneration has replaced. */
export interface TurnVersion {
  readonly turn: Turn;
  /** Builds the surfaces that it drew. Use an empty renderer, since live ones may have their ids. */
  readonly a2ui: readonly A2uiMessage[];
}

export async function readVersions(client: SurfacedClient, runId: string): Promise<TurnVersion[]> {
  const versions: TurnVersion[] = [];
  let cursor: string | undefined;
  do {
    const { items, next } = await client.listVersions(runId, { cursor });
    for (const { version, messages, a2ui } of items) {
      const [first, ...later] = messages;
      if (first) versions.push({ turn: { ...turnOf(first, later), version }, a2ui });
    }
    cursor = next ?? undefined;
  } while (cursor);
  return versions;
}

function beginsTurn({ role, steering }: Message): boolean {
  return role === "user" && !steering;
}

function turnOf(first: Message, later: readonly Message[], run?: Run): Turn {
  const { run_id: runId, run_status: status, text, action } = first;
  const input: Input = action ? { type: "action", action } : { type: "message", text };
  const reply = later.find(({ role }) => role === "agent");
  const feedback = run?.feedback;
  return {
    ...newTurn(runId, input),
    attachments: first.attachments ?? [],
    steering: later.filter((one) => one.steering).map(({ id, text }) => ({ id, text })),
    freshContext: first.fresh_context ?? false,
    version: first.version ?? 1,
    status,
    text: reply?.text ?? "",
    links: reply?.links ?? [],
    citations: reply?.citations ?? [],
    downloads: reply?.attachments ?? [],
    direct: reply?.direct ?? false,
    surfaceIds: reply?.surface_ids ?? [],
    plan: run?.plan ?? [],
    steps: run?.steps ?? [],
    approval: run?.approval ?? undefined,
    error: run?.error ?? undefined,
    feedback: feedback ? { rating: feedback.rating, comment: feedback.comment } : undefined,
  };
}
