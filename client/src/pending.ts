// The commands that wait for a busy dialog, and those that will now never run.

import type { Attachment, Dialog, DialogEvent, Input, WhenBusy, Withdrawal } from "./types.js";

export interface PendingCommand {
  /** The id that its run will have. */
  readonly runId: string;
  readonly input: Input;
  readonly whenBusy: WhenBusy;
  readonly attachments: readonly Attachment[];
}

export interface WithdrawnCommand extends Omit<PendingCommand, "whenBusy"> {
  readonly reason: Withdrawal;
}

/** Follows a dialog's line of commands. An event that the snapshot has told already changes nothing. */
export class PendingCommands {
  pending: readonly PendingCommand[] = [];
  withdrawn: readonly WithdrawnCommand[] = [];
  /** The commands that this client has sent or stopped, or found when it opened the dialog. */
  readonly #own = new Set<string>();
  /** The commands that have left the line. The reply to a request may come after that. */
  readonly #ended = new Map<string, WithdrawnCommand | undefined>();

  load({ pending, withdrawn }: Dialog): void {
    this.pending = pending.map((one) => ({
      ...commandOf(one.run_id, one),
      whenBusy: one.when_busy,
    }));
    this.withdrawn = withdrawn.map((one) => ({
      ...commandOf(one.run_id, one),
      reason: one.reason,
    }));
    this.#ended.clear();
    this.claim();
  }

  apply(event: DialogEvent): void {
    switch (event.type) {
      case "command.pending":
        return this.#put({ ...commandOf(event.pending_run_id, event), whenBusy: event.when_busy });
      case "command.withdrawn": {
        const { pending_run_id: runId, reason } = event;
        const known = this.pending.find((one) => one.runId === runId);
        return this.#end(runId, { ...(known ?? commandOf(runId, event)), reason });
      }
      case "command.merged":
        return this.#end(event.pending_run_id);
      case "run.queued":
        if (event.run_id) this.#end(event.run_id);
    }
  }

  /** The server has accepted a command of this client's, to wait. The stream may be ahead of that. */
  accept(command: PendingCommand): void {
    const { runId } = command;
    this.#own.add(runId);
    if (this.#ended.has(runId)) this.#end(runId, this.#ended.get(runId));
    else if (this.pending.every((one) => one.runId !== runId)) this.#put(command);
  }

  /** This client is about to stop what is waiting, so the texts come back to it. */
  claim(): void {
    for (const { runId } of this.pending) this.#own.add(runId);
  }

  #put(command: PendingCommand): void {
    const index = this.pending.findIndex(({ runId }) => runId === command.runId);
    this.pending = index < 0 ? [...this.pending, command] : this.pending.with(index, command);
  }

  #end(runId: string, withdrawn?: WithdrawnCommand): void {
    this.#ended.set(runId, withdrawn);
    this.pending = this.pending.filter((one) => one.runId !== runId);
    const code = withdrawn?.reason.code;
    // A tab that only watched must not get a second copy of what another has back.
    const isForOthers = code === "stopped" && !this.#own.has(runId);
    if (!withdrawn || code === "cancelled" || isForOthers) return;
    this.withdrawn = [...this.withdrawn.filter((one) => one.runId !== runId), withdrawn];
  }
}

function commandOf(
  runId: string,
  { input, attachments = [] }: { input: Input; attachments?: Attachment[] },
): Omit<PendingCommand, "whenBusy"> {
  return { runId, input, attachments };
}
