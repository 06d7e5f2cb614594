import type { SurfacedClient } from "./client.js";
import { SurfacedError } from "./error.js";
import { sleep } from "./transport.js";
import type { Turn } from "./turn.js";
import { hasUnsettledWrites, readWrites } from "./writes.js";

const REREAD_AFTER_ERROR_MS = 5000;

/** Keeps each stopped or failed turn's steps equal to the server's, until its writes are known. */
export class WriteWatcher {
  /** Runs whose writes are being read, or were read until no answer could be expected. */
  readonly #watched = new Set<string>();

  constructor(
    private readonly client: SurfacedClient,
    private readonly onRead: (runId: string, steps: Pick<Turn, "steps" | "delegatedSteps">) => void,
  ) {}

  watch(turns: readonly Turn[], signal: AbortSignal): void {
    for (const { runId } of turns.filter(hasUnsettledWrites)) {
      if (this.#watched.has(runId)) continue;
      this.#watched.add(runId);
      void this.#read(runId, signal);
    }
  }

  /** The next `watch` reads every unsettled turn again. */
  reset(): void {
    this.#watched.clear();
  }

  async #read(runId: string, signal: AbortSignal): Promise<void> {
    let againInMs: number | undefined;
    try {
      const { steps, delegatedSteps, ...reading } = await readWrites(this.client, runId);
      if (signal.aborted) return;
      if (reading.isSettled) this.#watched.delete(runId);
      this.onRead(runId, { steps, delegatedSteps });
      againInMs = reading.againInMs;
    } catch (error) {
      const isGone = error instanceof SurfacedError && error.status === 404;
      againInMs = isGone ? undefined : REREAD_AFTER_ERROR_MS;
    }
    if (againInMs === undefined) return;
    await sleep(againInMs, signal);
    if (!signal.aborted) void this.#read(runId, signal);
  }
}
