import type { SurfacedClient } from "./client.js";
import { newTurn, type Turn } from "./turn.js";
import type { Input, Message, Run } from "./types.js";

const PAGE = 40;

/** Reads a dialog's past backwards, joining messages and runs into turns. */
export class History {
  hasMore = true;
  #messageCursor?: string;
  /** Null once every run is read. */
  #runCursor?: string | null;
  /** Replies and runs that were read before the user's message that they belong to. */
  readonly #replies = new Map<string, Message>();
  readonly #runs = new Map<string, Run>();

  constructor(
    private readonly client: SurfacedClient,
    private readonly dialogId: string,
  ) {}

  /** The turns before those already given, oldest first. */
  async earlier(): Promise<Turn[]> {
    const cursor = this.#messageCursor;
    const { items, next } = await this.client.listMessages(this.dialogId, { limit: PAGE, cursor });
    for (const message of items) {
      if (message.role === "user") await this.#readRunsUpTo(message.run_id);
      else this.#replies.set(message.run_id, message);
    }
    this.#messageCursor = next ?? undefined;
    this.hasMore = next !== null;
    const asked = items.filter((message) => message.role === "user");
    return asked.toReversed().map((message) => this.#turn(message));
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

  #turn({ run_id: runId, run_status: status, text, action }: Message): Turn {
    const input: Input = action ? { type: "action", action } : { type: "message", text };
    const reply = this.#replies.get(runId);
    const run = this.#runs.get(runId);
    this.#replies.delete(runId);
    this.#runs.delete(runId);
    return {
      ...newTurn(runId, input),
      status,
      text: reply?.text ?? "",
      links: reply?.links ?? [],
      direct: reply?.direct ?? false,
      surfaceIds: reply?.surface_ids ?? [],
      plan: run?.plan ?? [],
      steps: run?.steps ?? [],
      approval: run?.approval ?? undefined,
      error: run?.error ?? undefined,
    };
  }
}
