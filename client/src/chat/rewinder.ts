import { SurfacedError } from "../error.js";
import type { LiveDialog } from "../live-dialog.js";
import { Observable } from "../observable.js";
import { askedIn, type Turn } from "../turn.js";
import type { Step } from "../types.js";
import type { ChatController } from "./controller.js";

interface RewinderState {
  /** The turn whose message is being edited. */
  readonly editing?: string;
  /** The writes that replacing a turn would not undo, which the user must see first. */
  readonly question?: { runId: string; lastRunId?: string; writes: readonly Step[] };
}

/** Edits a message, or asks for its answer again. */
export class Rewinder extends Observable<RewinderState> {
  /** What is in the editor. It is not in the state, so that a keystroke draws nothing. */
  text = "";
  /** The text that would be no loss if the editor went away. */
  #known = "";

  constructor(private readonly chat: ChatController) {
    super({});
  }

  edit(turn: Turn): void {
    const { runId, input } = turn;
    if (input.type !== "message" || runId === this.state.editing) return;
    this.#keepText();
    this.text = this.#known = askedIn(turn);
    this.update({ editing: runId, question: undefined });
  }

  /** Gives the editor's field its text and the focus. It is called once for each field. */
  readonly fill = (field: HTMLTextAreaElement | null): void => {
    if (!field) return;
    field.value = this.text;
    field.focus();
  };

  close(): void {
    this.update({ editing: undefined, question: undefined });
  }

  dismissQuestion(): void {
    this.update({ question: undefined });
  }

  /**
   * Replaces the turn: with the editor's text if that is open on it, or else with a new answer. The
   * user is asked again if there is a write besides those that they have been `shown`.
   */
  async replace({ runId, attachments }: Turn, shown?: readonly Step[]): Promise<void> {
    const isEdit = this.state.editing === runId;
    if (isEdit && !this.text.trim() && attachments.length === 0) return;
    const confirmedWrites = shown?.map(({ id }) => id);
    // One who mends a message does not want to wait for its answer first.
    const options = { confirmedWrites, whenBusy: "interrupt" } as const;
    const send = (dialog: LiveDialog): Promise<void> =>
      isEdit ? dialog.edit(runId, this.text.trim(), options) : dialog.regenerate(runId, options);
    await this.chat.command(async (dialog) => {
      const known = this.#known;
      if (isEdit) this.#known = this.text;
      try {
        await send(dialog);
      } catch (error) {
        this.#known = known;
        const writes = error instanceof SurfacedError ? error.details.writes : undefined;
        if (!writes) throw error;
        this.update({ question: { runId, lastRunId: dialog.state.turns.at(-1)?.runId, writes } });
      }
    });
  }

  /** Closes what was open on a turn that has left the chat. */
  follow(turns: readonly Turn[]): void {
    const { editing, question } = this.state;
    // The user's yes would now take away a turn that they were not asked about.
    if (question && question.lastRunId !== turns.at(-1)?.runId) this.dismissQuestion();
    if (!editing || turns.some(({ runId }) => runId === editing)) return;
    this.#keepText();
    this.close();
  }

  /** Words that were typed and not sent move to the composer when their editor goes unasked. */
  #keepText(): void {
    const { dialogId } = this.chat.state;
    if (!dialogId || !this.state.editing || this.text === this.#known) return;
    void this.chat.composer.giveBack(dialogId, this.text);
  }
}
