import type { Catalog, ComponentApi, SurfaceModel } from "@a2ui/web_core/v0_9";

import type { SurfacedClient } from "../client.js";
import { DialogList } from "../dialog-list.js";
import { SurfacedError } from "../error.js";
import { Localization, type LocalizationOptions } from "../labels/index.js";
import { type DialogState, LiveDialog } from "../live-dialog.js";
import { REFRESH_EVENT } from "../live-surfaces.js";
import { Observable } from "../observable.js";
import { newIdempotencyKey } from "../transport.js";
import type { Action, Approval, Decision, RendererError } from "../types.js";
import { editsOf, type Typed } from "./approval-edits.js";
import { SurfaceRenderer } from "./renderer.js";
import { ChatSurfaces } from "./surfaces.js";
import { TabStore } from "./tab-store.js";
import { type Transcript, transcriptOf } from "./transcript.js";
import { UnsentEdits } from "./unsent-edits.js";

export interface ChatSettings extends LocalizationOptions {
  client: SurfacedClient;
  /** A change of it opens that dialog. The chat also moves on by itself, and tells `onDialog`. */
  dialogId?: string;
  agent?: string;
  catalogs: readonly Catalog<ComponentApi>[];
  /** The chat has made or opened a dialog, or has left one for a new, empty chat. */
  onDialog?(id: string | undefined): void;
  onState?(state: DialogState | undefined): void;
  onFiles?(): void;
}

export interface ChatState {
  readonly localization: Localization;
  readonly dialogId?: string;
  readonly dialog?: DialogState;
  readonly transcript?: Transcript;
  /** Whether a request is on its way, so that no second one starts. */
  readonly sending: boolean;
  /** Why the user's last request was refused. */
  readonly refusal?: unknown;
  /** The files that were attached since the last message. */
  readonly attached: readonly string[];
  /** The file that is being attached. */
  readonly uploading?: string;
  /** The files that the refusal has kept out. */
  readonly notAttached: readonly string[];
  /** Whether the user has tried to send while the dialog is busy. */
  readonly isHeldBack: boolean;
  /** What the user has typed into an approval, and the pointers of the fields that were refused. */
  readonly approvalDraft?: { id: string; typed: Typed; refused: readonly string[] };
  /** Raised to draw the surfaces afresh. */
  readonly redraws: number;
}

const UNTROUBLED = { refusal: undefined, notAttached: [], isHeldBack: false };

/** All that a chat knows and does, apart from drawing itself. It needs no DOM. */
export class ChatController extends Observable<ChatState> {
  /** The name of the row or card in which the user is clicking. */
  clickedIn?: string;
  readonly #drafts = new TabStore<string>("draft");
  readonly #edits = new UnsentEdits();
  /** For each dialog, where its clicks were made, by their times. */
  readonly #places = new TabStore<Record<number, string>>("places");
  #settings: ChatSettings;
  #dialog?: LiveDialog;
  #renderer?: SurfaceRenderer<ComponentApi>;
  #leave?: () => void;
  #isShown = false;
  #creationKey = newIdempotencyKey();
  #creating?: Promise<LiveDialog>;
  /** The end of the line of attachments. */
  #attaching = Promise.resolve();
  #draftHadErrors = false;

  constructor(settings: ChatSettings) {
    const localization = new Localization(settings);
    const dialogId = settings.dialogId || undefined;
    super({ ...UNTROUBLED, localization, dialogId, sending: false, attached: [], redraws: 0 });
    this.#settings = settings;
  }

  configure(settings: ChatSettings): void {
    const before = this.#settings;
    this.#settings = settings;
    const hasNewFormats =
      settings.locale !== before.locale || settings.timeZone !== before.timeZone;
    if (hasNewFormats || JSON.stringify(settings.labels) !== JSON.stringify(before.labels)) {
      const localization = new Localization(settings);
      if (this.#renderer) this.#renderer.localization = localization;
      this.update({ localization, redraws: this.state.redraws + Number(hasNewFormats) });
    }
    const { dialogId: open } = this.state;
    const wanted = settings.dialogId === before.dialogId ? open : settings.dialogId || undefined;
    if (wanted !== open || settings.client !== before.client) this.#open(wanted);
  }

  /** A chat follows its dialog only while it is shown. */
  setShown(isShown: boolean): void {
    this.#isShown = isShown;
    if (!isShown) this.#dialog?.pause();
    else if (this.#dialog) this.#dialog.resume();
    else if (this.state.dialogId) this.#open(this.state.dialogId);
  }

  /** Moves to a dialog, or with none to an empty chat, as the user has asked. */
  choose(id: string | undefined): void {
    if (id === this.state.dialogId) return;
    this.#open(id);
    this.#settings.onDialog?.(id);
  }

  /** One of the transcript's surfaces. */
  surface(id: string): SurfaceModel<ComponentApi> | undefined {
    return this.#renderer?.surfaces.get(id);
  }

  /** What the user has written for this dialog, and not yet sent. */
  get draft(): string {
    return this.#drafts.get(this.#draftKey) ?? "";
  }

  set draft(text: string) {
    this.#drafts.set(this.#draftKey, text || undefined);
  }

  get #draftKey(): string {
    return this.state.dialogId ?? `new:${this.#settings.agent ?? ""}`;
  }

  /** The row or card that a click was in, if it was made in this tab. */
  placeOf({ timestamp }: Action): string | undefined {
    return this.#places.get(this.state.dialogId ?? "")?.[Date.parse(timestamp)];
  }

  /** Drops what the tab has kept of a dialog. */
  forget(dialogId: string): void {
    this.#drafts.set(dialogId, undefined);
    this.#places.set(dialogId, undefined);
    this.#edits.drop(dialogId);
  }

  /** The text stays until it is accepted, and so does whatever was typed after it meanwhile. */
  async sendDraft(): Promise<void> {
    const typed = this.draft;
    if (!typed.trim()) return;
    await this.#send(typed.trim(), (id) => {
      const now = this.#drafts.get(id);
      if (now?.startsWith(typed)) this.#drafts.set(id, now.slice(typed.length) || undefined);
    });
  }

  /** Resolves to whether the message was accepted. */
  send(text: string): Promise<boolean> {
    return this.#send(text);
  }

  async #send(text: string, onAccepted?: (dialogId: string) => void): Promise<boolean> {
    if (this.state.dialog?.active) {
      this.update({ isHeldBack: true });
      return false;
    }
    return this.#request(async () => {
      // The message may be about a file that is still on its way, and must not go without it.
      await this.#attaching;
      if (this.state.notAttached.length > 0) throw this.state.refusal;
      const dialog = await this.#ensureDialog();
      await this.#command(dialog, () => dialog.send(text));
      onAccepted?.(dialog.id);
      this.update({ attached: [] });
    });
  }

  /** The chat stays usable meanwhile, and a file that is refused does not keep the others out. */
  attach(files: readonly File[]): void {
    this.update(UNTROUBLED);
    for (const file of files) this.#attaching = this.#attaching.then(() => this.#attachOne(file));
  }

  /** Stores a file in the dialog, and gives the name that it has there. */
  readonly upload = async (file: File): Promise<string> => {
    const { id } = await this.#ensureDialog();
    const { name } = await this.#settings.client.uploadFile(id, file.name, file);
    this.#settings.onFiles?.();
    return name;
  };

  stop(): Promise<boolean> {
    return this.#request(() => this.#dialog?.cancel());
  }

  retry(): Promise<boolean> {
    const dialog = this.#dialog;
    return this.#request(() => dialog && this.#command(dialog, () => dialog.retry()));
  }

  decide(approvalId: string, decision: Decision, reason?: string): Promise<boolean> {
    return this.#request(() => this.#dialog?.decide(approvalId, decision, reason));
  }

  editApproval(id: string, pointer: string, text: string): void {
    const { approvalDraft } = this.state;
    const { typed = {}, refused = [] } = approvalDraft?.id === id ? approvalDraft : {};
    const others = refused.filter((other) => other !== pointer);
    this.update({ approvalDraft: { id, typed: { ...typed, [pointer]: text }, refused: others } });
  }

  /** Approves, with what the user has typed. */
  async approve(approval: Approval): Promise<void> {
    const { id } = approval;
    const { approvalDraft, localization } = this.state;
    const typed = approvalDraft?.id === id ? approvalDraft.typed : {};
    const { changes, unreadable } = editsOf(approval, typed, localization);
    const refuse = (refused: string[]): void =>
      this.update({ approvalDraft: { id, typed, refused } });
    if (unreadable.length > 0) return refuse(unreadable);
    await this.#request(async () => {
      try {
        await this.#dialog?.decide(id, "approve", undefined, changes);
      } catch (error) {
        if (!changes || !(error instanceof SurfacedError) || error.code !== "invalid_request")
          throw error;
        // The server names each value that does not fit by its pointer.
        const named = Object.keys(typed).filter((pointer) =>
          error.message.includes(` ${pointer}:`),
        );
        refuse(named.length > 0 ? named : Object.keys(typed));
      }
    });
  }

  loadEarlier(): Promise<boolean> {
    return this.#request(() => this.#dialog?.loadEarlier());
  }

  reconnect(): void {
    this.#dialog?.resume();
  }

  /** Runs one request of the user's at a time, and keeps its refusal. */
  async #request(work: () => Promise<void> | undefined): Promise<boolean> {
    if (this.state.sending) return false;
    this.update({ ...UNTROUBLED, sending: true });
    try {
      await work();
      return true;
    } catch (refusal) {
      this.update({ refusal });
      return false;
    } finally {
      this.update({ sending: false });
    }
  }

  /** A command takes along the edits of every surface that has been built. */
  async #command(dialog: LiveDialog, send: () => Promise<void>): Promise<void> {
    const built = new Set(this.#renderer?.surfaces.keys());
    await send();
    this.#edits.drop(dialog.id, ({ id }) => built.has(id));
  }

  #act(dialog: LiveDialog, action: Action): void {
    // It holds up no other request, and the surface shows its failure.
    if (action.name === REFRESH_EVENT) return void dialog.act(action).catch(() => {});
    if (this.clickedIn) {
      const place = { [Date.parse(action.timestamp)]: this.clickedIn };
      this.#places.set(dialog.id, { ...this.#places.get(dialog.id), ...place });
    }
    void this.#request(() => this.#command(dialog, () => dialog.act(action)));
  }

  async #attachOne(file: File): Promise<void> {
    this.update({ uploading: file.name });
    try {
      const name = await this.upload(file);
      this.update({ uploading: undefined, attached: [...this.state.attached, name] });
    } catch (refusal) {
      const notAttached = [...this.state.notAttached, file.name];
      this.update({ uploading: undefined, refusal, notAttached });
    }
  }

  async #ensureDialog(): Promise<LiveDialog> {
    if (this.#dialog) return this.#dialog;
    return (this.#creating ??= this.#create().finally(() => (this.#creating = undefined)));
  }

  async #create(): Promise<LiveDialog> {
    const { client, agent, catalogs } = this.#settings;
    const { id } = await client.createDialog(
      { agent, supported_catalog_ids: catalogs.map((catalog) => catalog.id) },
      { idempotencyKey: this.#creationKey },
    );
    this.#creationKey = newIdempotencyKey();
    if (!this.state.dialogId) {
      this.#drafts.set(id, this.draft || undefined);
      this.draft = "";
    }
    const dialog = this.#follow(id);
    this.#settings.onDialog?.(id);
    return dialog;
  }

  #open(dialogId: string | undefined): void {
    this.#leave?.();
    this.#dialog = this.#renderer = this.#leave = undefined;
    this.update({
      ...UNTROUBLED,
      attached: [],
      dialogId,
      dialog: undefined,
      transcript: undefined,
    });
    if (dialogId && this.#isShown) this.#follow(dialogId);
    else this.#settings.onState?.(undefined);
  }

  #follow(id: string): LiveDialog {
    this.#leave?.();
    const renderer: SurfaceRenderer<ComponentApi> = new SurfaceRenderer(this.#settings.catalogs, {
      onAction: (action) => this.#act(dialog, action),
      onEdit: (surfaceId, path) => {
        const surface = renderer.surfaces.get(surfaceId);
        if (surface) this.#edits.keep(id, dialog.state, surface, path);
        dialog.edited(surfaceId, path);
      },
      onError: (error) => this.#rendererFailed(error),
      localization: this.state.localization,
    });
    const surfaces = new ChatSurfaces(renderer, (error) => dialog.report(error));
    const dialog: LiveDialog = new LiveDialog(this.#settings.client, id, {
      renderer: surfaces,
      context: () => ({
        locale: renderer.localization.locale,
        time_zone: renderer.localization.timeZone,
      }),
    });
    const unsubscribe = dialog.subscribe((state) => this.#show(state, surfaces));
    this.#dialog = dialog;
    this.#renderer = renderer;
    this.#leave = () => {
      unsubscribe();
      dialog.pause();
      surfaces.reset();
    };
    this.update({ dialogId: id });
    this.#show(dialog.state, surfaces);
    return dialog;
  }

  #show(dialog: DialogState, surfaces: ChatSurfaces): void {
    const { dialog: before, refusal, isHeldBack, redraws } = this.state;
    const isBack = dialog.connection === "live" && before?.connection !== "live";
    const isOutdated = isBack && refusal instanceof SurfacedError && refusal.inDoubt;
    const mustRedraw = this.#draftHadErrors && !dialog.active;
    if (mustRedraw) this.#draftHadErrors = false;
    const transcript = transcriptOf(dialog, surfaces);
    if (this.#dialog && this.#renderer)
      this.#edits.restore(this.#dialog.id, dialog, this.#renderer.surfaces);
    this.update({
      dialog,
      transcript,
      refusal: isOutdated ? undefined : refusal,
      isHeldBack: isHeldBack && dialog.active !== undefined,
      redraws: redraws + Number(mustRedraw),
    });
    // A new run gives its dialog a title, and the top of the list.
    if (dialog.turns.at(-1)?.runId !== before?.turns.at(-1)?.runId) DialogList.announceChange();
    this.#settings.onState?.(dialog);
  }

  // A draft may use data that is still to come. Its errors count only if they come again when
  // the finished surface is drawn afresh.
  #rendererFailed(error: RendererError): void {
    if (this.state.dialog?.active) this.#draftHadErrors = true;
    else this.#dialog?.report(error);
  }
}
