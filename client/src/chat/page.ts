import { Observable } from "../observable.js";
import { copyCode } from "../prose/copy-code.js";
import { guardTaps } from "../tap-guard.js";
import type { Action } from "../types.js";
import { ChatController, type ChatSettings } from "./controller.js";
import { DialogPicker } from "./dialog-picker.js";
import { FocusKeeper } from "./focus-keeper.js";

/** Other fragments, such as a skip link's, belong to the page. */
const DIALOG_FRAGMENT = /^#?$|^#[\da-f-]{36}$/;
/** How much of the earlier turns shows once they have loaded. */
const GLIMPSE_PX = 120;
/** A longer text at the top of a card is not its name. */
const LONGEST_PLACE = 80;

export interface ChatOptions extends ChatSettings {
  placeholder?: string;
  /** Offers to attach files. The agent needs the `files` or `python` built-in. */
  attachments?: boolean;
  /** Shows the user's dialogs beside the chat. */
  dialogList?: boolean;
  /** Keeps the dialog's id in the URL's fragment, so that a reload or a link opens it. */
  urlFragment?: boolean;
  /** Adds what is meant for developers: the server's own errors, and the names of tools. */
  developer?: boolean;
  /** Puts a click into words for the history. */
  describeAction?(action: Action): string;
}

/** A chat in a browser: its focus, scrolling, URL and list of dialogs. The state counts changes. */
export class ChatPage extends Observable<{ version: number }> {
  readonly chat: ChatController;
  picker?: DialogPicker;
  #options: ChatOptions;
  #fragment?: string;
  #root?: HTMLElement | ShadowRoot;
  #focus?: FocusKeeper;
  #stopWatchingList?: () => void;
  #scrolledTo?: { first?: string; last: string };

  constructor(options: ChatOptions) {
    super({ version: 0 });
    this.#options = options;
    this.chat = new ChatController(options);
    this.chat.subscribe(this.#changed);
  }

  configure(options: ChatOptions): void {
    this.#options = options;
    const { client, dialogId, dialogList, urlFragment, onDialog } = options;
    if (urlFragment && DIALOG_FRAGMENT.test(location.hash)) this.#fragment = location.hash.slice(1);
    this.chat.configure({
      ...options,
      dialogId: urlFragment ? this.#fragment : dialogId,
      onDialog: (id) => {
        if (urlFragment) location.hash = id ?? "";
        onDialog?.(id);
      },
    });
    if (this.picker?.client === (dialogList ? client : undefined)) return;
    this.picker = dialogList ? new DialogPicker(client, this.chat) : undefined;
    this.picker?.subscribe(this.#changed);
    this.#watchList();
    this.#changed();
  }

  /** `root` holds the chat's markup. Returns a function for when the chat leaves the page. */
  connect(root: HTMLElement | ShadowRoot): () => void {
    this.#root = root;
    this.#focus = new FocusKeeper(root);
    const listening = new AbortController();
    const { signal } = listening;
    // Over HTTP/1.1 a browser opens six connections to a host, so six idle tabs would block a seventh.
    const followIfShown = (): void => this.chat.setShown(!document.hidden);
    document.addEventListener("visibilitychange", followIfShown, { signal });
    addEventListener("hashchange", () => this.configure(this.#options), { signal });
    root.addEventListener("click", (click) => copyCode(click, this.chat.state.localization), {
      signal,
    });
    root.addEventListener("click", this.#noteClick, { signal, capture: true });
    this.#showDraft();
    const stopGuarding = guardTaps(root instanceof ShadowRoot ? root.host : root);
    this.chat.setShown(true);
    this.#watchList();
    return () => {
      listening.abort();
      stopGuarding();
      this.#root = this.#focus = undefined;
      this.chat.setShown(false);
      this.#watchList();
    };
  }

  /** Call it each time the markup has been drawn. */
  drawn(): void {
    this.#showDraft();
    this.#focus?.mend();
    const turns = this.chat.state.dialog?.turns ?? [];
    const last = JSON.stringify([turns.at(-1)?.runId, turns.at(-1)?.surfaceIds]);
    const before = this.#scrolledTo;
    this.#scrolledTo = { first: turns[0]?.runId, last };
    // A surface may draw its components later, which moves what lies below it.
    requestAnimationFrame(() => {
      this.#focus?.mend();
      // A new turn goes to the top, and again when a surface moves down into it.
      if (last !== before?.last) {
        this.#scrollTo(".turn:last-of-type", 0);
        this.#focus?.follow();
      } else if (turns[0]?.runId !== before.first) {
        this.#scrollTo(`[data-run="${before.first}"]`, GLIMPSE_PX);
      }
    });
  }

  get #composer(): HTMLTextAreaElement | null | undefined {
    return this.#root?.querySelector<HTMLTextAreaElement>(".composer textarea");
  }

  // The draft is not in the markup, so that a keystroke does not draw the whole chat.
  #showDraft(): void {
    const field = this.#composer;
    if (field && field.value !== this.chat.draft) field.value = this.chat.draft;
  }

  readonly #noteClick = (click: Event): void => {
    const button = click.composedPath().find((node) => node instanceof HTMLButtonElement);
    if (!button) return;
    if (button.matches("[data-new-dialog]")) requestAnimationFrame(() => this.#composer?.focus());
    // A Button is described by the heading of its row or card.
    const heading = (button.getRootNode() as Document | ShadowRoot).getElementById(
      button.getAttribute("aria-describedby") ?? "",
    );
    const place = heading?.innerText.trim().split("\n")[0];
    this.chat.clickedIn = place && place.length <= LONGEST_PLACE ? place : undefined;
    setTimeout(() => (this.chat.clickedIn = undefined));
  };

  #scrollTo(selector: string, marginPx: number): void {
    const log = this.#root?.querySelector(".log");
    if (log) log.scrollTop = (log.querySelector<HTMLElement>(selector)?.offsetTop ?? 0) - marginPx;
  }

  #watchList(): void {
    this.#stopWatchingList?.();
    this.#stopWatchingList = this.#root && this.picker?.watch();
  }

  readonly #changed = (): void => {
    this.#focus?.note();
    this.update({ version: this.state.version + 1 });
  };
}
