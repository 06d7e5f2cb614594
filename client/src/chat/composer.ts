import { SurfacedError } from "../error.js";
import { Observable } from "../observable.js";
import type { PendingCommand, WithdrawnCommand } from "../pending.js";
import type { Attachment, WhenBusy } from "../types.js";
import { Attachments } from "./attachments.js";
import type { ChatController } from "./controller.js";
import { TabStore } from "./tab-store.js";

interface ComposerState {
  /** Whether the next message begins a fresh context. */
  readonly isFresh: boolean;
  /** Whether a message is on its way, or waits for its files. */
  readonly isSending: boolean;
}

interface Outgoing {
  typed: string;
  whenBusy: WhenBusy;
}

/** The user's next message: its text, its files, and how it is sent. */
export class Composer extends Observable<ComposerState> {
  readonly attachments: Attachments;
  readonly #drafts = new TabStore<string>("draft");
  /** For each dialog, the withdrawn commands that this tab has given back. */
  readonly #recovered = new TabStore<string[]>("recovered");
  /** What has been sent and not yet accepted, in order. It is still at the start of the draft. */
  #outgoing: Outgoing[] = [];
  #sent = Promise.resolve();
  /** What has been put at the start of the draft since the user last typed. */
  #givenBack = "";

  constructor(private readonly chat: ChatController) {
    super({ isFresh: false, isSending: false });
    this.attachments = new Attachments(chat);
    this.attachments.subscribe(() => this.update({}));
  }

  /** What the user has written for this dialog, and not yet sent. */
  get draft(): string {
    return this.#drafts.get(this.chat.draftKey) ?? "";
  }

  set draft(text: string) {
    const wasEmpty = this.isEmpty;
    this.#givenBack = "";
    this.#drafts.set(this.chat.draftKey, text || undefined);
    // Any other keystroke changes nothing in the markup.
    if (this.isEmpty !== wasEmpty) this.update({});
  }

  get isEmpty(): boolean {
    return !this.draft.trim() && !this.#hasFiles;
  }

  /** Only words can join a running turn. */
  get canSteer(): boolean {
    return !this.#hasFiles && !this.state.isFresh;
  }

  get #hasFiles(): boolean {
    return this.attachments.ready.length + this.attachments.uploads.length > 0;
  }

  setFresh(isFresh: boolean): void {
    this.update({ isFresh });
  }

  /**
   * The text stays until it is accepted. Whatever is typed after it meanwhile stays too, or follows
   * it if the user sends that as well.
   */
  sendDraft(whenBusy: WhenBusy): void {
    const [line, { draft }] = [this.#outgoing, this];
    const claimed = line.map(({ typed }) => typed).join("");
    const typed = draft.startsWith(claimed) ? draft.slice(claimed.length) : draft;
    const isRepeat = line.length > 0 && (!typed.trim() || draft === line.at(-1)?.typed);
    if (this.isEmpty || isRepeat) return;
    if (line.push({ typed, whenBusy }) === 1) this.#sent = this.#sendAll(line);
  }

  /** Sends other words than the draft, with its files. Resolves to whether they were accepted. */
  async send(text: string): Promise<boolean> {
    if (this.state.isSending || this.chat.state.sending) return false;
    this.update({ isSending: true });
    // With no list, the message takes any files that the page has uploaded by itself.
    const isAccepted = await this.#send(text, "queue", { listsFiles: this.#hasFiles });
    this.update({ isSending: false });
    return isAccepted;
  }

  /** Puts messages that will not be answered before whatever is being typed. */
  async giveBack(dialogId: string, text: string, files: readonly Attachment[] = []): Promise<void> {
    await this.#sent;
    const draft = this.#drafts.get(dialogId) ?? "";
    // They come back one by one, and keep their order.
    const earlier = draft.startsWith(this.#givenBack) ? this.#givenBack : "";
    this.#givenBack = paragraphs(earlier, text);
    const typed = earlier ? draft.slice(earlier.length).replace(/^\n\n/, "") : draft;
    this.#drafts.set(dialogId, paragraphs(this.#givenBack, typed) || undefined);
    this.attachments.keep(dialogId, files);
  }

  /** Gives back the withdrawn commands that are new to this tab, and returns them. */
  recover(withdrawn: readonly WithdrawnCommand[]): WithdrawnCommand[] {
    const dialogId = this.chat.state.dialogId ?? "";
    const known = this.#recovered.get(dialogId) ?? [];
    const added = withdrawn.filter(({ runId }) => !known.includes(runId));
    if (added.length === 0) return [];
    this.#recovered.set(dialogId, [...known, ...added.map(({ runId }) => runId)]);
    for (const { input, attachments } of added) {
      if (input.type === "message") void this.giveBack(dialogId, input.text, attachments);
    }
    return added;
  }

  /** Withdraws a waiting message, to be changed and sent again. */
  async takeBack(command: PendingCommand): Promise<void> {
    const dialogId = this.chat.state.dialogId ?? "";
    if (command.input.type === "message" && (await this.chat.withdraw(command))) {
      await this.giveBack(dialogId, command.input.text, command.attachments);
    }
  }

  /** The empty chat's draft now belongs to the dialog that was made for it. */
  moveDraftTo(dialogId: string): void {
    this.#drafts.set(dialogId, this.draft || undefined);
    this.#drafts.set(this.chat.draftKey, undefined);
  }

  /** Another dialog has been opened. */
  reset(): void {
    this.#outgoing.length = 0;
    this.#outgoing = [];
    this.update({ isFresh: false, isSending: false });
  }

  forget(dialogId: string): void {
    this.#drafts.set(dialogId, undefined);
    this.#recovered.set(dialogId, undefined);
    this.attachments.drop(dialogId);
  }

  async #sendAll(line: Outgoing[]): Promise<void> {
    this.update({ isSending: true });
    for (let next = line[0]; next; next = line[0]) {
      const { typed, whenBusy } = next;
      const onAccepted = (dialogId: string): void => {
        const now = this.#drafts.get(dialogId);
        if (!now?.startsWith(typed)) return;
        this.#drafts.set(dialogId, now.slice(typed.length) || undefined);
      };
      const isAccepted = await this.#send(typed.trim(), whenBusy, { listsFiles: true, onAccepted });
      line.splice(0, isAccepted ? 1 : line.length);
    }
    this.update({ isSending: this.#outgoing.length > 0 });
  }

  async #send(
    text: string,
    whenBusy: WhenBusy,
    { listsFiles, onAccepted }: { listsFiles: boolean; onAccepted?(dialogId: string): void },
  ): Promise<boolean> {
    const { chat, attachments } = this;
    const line = this.#outgoing;
    // The message may be about a file that is still on its way, and must not go without it.
    const hasAllFiles = await attachments.settle();
    while (chat.state.sending) await chat.requestEnded;
    const [files, freshContext] = [attachments.ready, this.state.isFresh];
    const hasLeftDialog = line !== this.#outgoing;
    if (hasLeftDialog || (!text && files.length === 0 && hasAllFiles)) return false;
    return chat.command(async (dialog) => {
      if (!hasAllFiles) throw new SurfacedError("file_missing", "A file was not attached.", 422);
      // Nothing would come of waiting for a turn that itself waits for the user.
      const approval = whenBusy === "interrupt" ? undefined : dialog.state.active?.approval;
      await dialog.send(text, {
        whenBusy: approval ? "steer" : whenBusy,
        attachments: listsFiles ? files.map(({ name }) => name) : undefined,
        freshContext,
      });
      onAccepted?.(dialog.id);
      attachments.drop(dialog.id, files);
      if (freshContext) this.setFresh(false);
    });
  }
}

function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
