import "./surface.js";

import { ContextProvider } from "@lit/context";
import { css, type CSSResult, html, LitElement, unsafeCSS } from "lit";
import { customElement, property } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";

import { chatView } from "../chat/chat-view.js";
import { defaults } from "../chat/defaults.js";
import { type ChatOptions, ChatPage } from "../chat/page.js";
import { chatStyles, hostStyles } from "../chat/styles.js";
import type { SurfacedClient } from "../client.js";
import type { Labels } from "../labels/index.js";
import type { Action } from "../types.js";
import type { ChildProps } from "../views/h.js";
import { basicCatalog, richCatalog } from "./catalog.js";
import { localizationContext } from "./localization.js";
import type { ComponentCatalog } from "./renderer.js";
import { toLit } from "./to-lit.js";

/**
 * A whole dialog: history, surfaces, steps, approvals and the composer.
 *
 * @fires surfaced-dialog - The chat has made or opened a dialog; `detail` is its id, or null for a new, empty chat.
 * @fires surfaced-state - `detail` is the new `DialogState`, or null with no dialog.
 * @fires surfaced-files - The user has attached or removed a file.
 * @slot - Shown until the first message.
 * @slot note - Shown under the composer.
 */
@customElement("surfaced-chat")
export class SurfacedChat extends LitElement {
  static override styles = css`
    :host {
      ${unsafeCSS(hostStyles)}
    }
    ${unsafeCSS(chatStyles)}
  `;

  @property({ attribute: false }) client: SurfacedClient = defaults.client;
  /** The dialog to show. With none, the first message makes one. */
  @property({ attribute: "dialog-id" }) dialogId?: string;
  /** The agent of a new dialog, if not the server's default. */
  @property() agent?: string;
  @property() placeholder?: string;
  /** Offers to attach files. The agent needs the `files` or `python` built-in. */
  @property({ type: Boolean }) attachments = false;
  /** Shows the user's dialogs beside the chat. */
  @property({ type: Boolean, attribute: "dialog-list" }) dialogList = false;
  /** Keeps the dialog's id in the URL's fragment, so that a reload or a link opens it. */
  @property({ type: Boolean, attribute: "url-fragment" }) urlFragment = false;
  /** Adds what is meant for developers: the server's own errors, and the names of tools. */
  @property({ type: Boolean }) developer = false;
  /** A BCP 47 tag. By default, the user's own. */
  @property() locale?: string;
  /** An IANA name. By default, the user's own. */
  @property({ attribute: "time-zone" }) timeZone?: string;
  /** In place of the built-in ones. As an attribute, JSON. */
  @property({ type: Object }) labels?: Partial<Labels>;
  /** What this page can draw, most wanted first. */
  @property({ attribute: false }) catalogs: ComponentCatalog[] = [richCatalog, basicCatalog];
  @property({ attribute: false }) surfaceStyles?: CSSResult;
  /** Puts a click into words for the history. */
  @property({ attribute: false }) describeAction?: (action: Action) => string;

  readonly #page = new ChatPage(this.#options());
  readonly #localization = new ContextProvider(this, { context: localizationContext });
  #disconnect?: () => void;

  constructor() {
    super();
    this.#page.subscribe(() => this.requestUpdate());
  }

  /** Sends a message as if the user had typed it. Resolves to whether it was accepted. */
  send(text: string): Promise<boolean> {
    // Properties that were set just now count.
    this.#page.configure(this.#options());
    return this.#page.chat.composer.send(text);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#disconnect?.();
    this.#disconnect = undefined;
  }

  protected override willUpdate(): void {
    this.#page.configure(this.#options());
    if (this.isConnected) this.#disconnect ??= this.#page.connect(this.renderRoot as ShadowRoot);
    const { localization, dialogId } = this.#page.chat.state;
    this.#localization.setValue(localization);
    if (this.urlFragment) this.dialogId = dialogId;
  }

  protected override render(): unknown {
    return toLit(chatView(this.#page, this.#options()), (child) => this.#child(child));
  }

  protected override updated(): void {
    this.#page.drawn();
  }

  #child({ id, path: surfaceId }: ChildProps): unknown {
    if (id === "welcome") return html`<slot></slot>`;
    if (id === "note") return html`<slot name="note"></slot>`;
    const { chat } = this.#page;
    const surface = chat.surface(surfaceId);
    const element = html`<surfaced-surface
      part="surface"
      data-surface=${surfaceId}
      .surface=${surface}
      .sheet=${this.surfaceStyles}
      .upload=${chat.composer.attachments.uploadForSurface}
      ?inert=${chat.isInert(surfaceId)}
    ></surfaced-surface>`;
    return keyed(chat.state.redraws, keyed(surface, element));
  }

  #options(): ChatOptions {
    const { client, dialogId, agent, catalogs, locale, timeZone, labels } = this;
    const { placeholder, attachments, dialogList, urlFragment, developer, describeAction } = this;
    const fire = (name: string, detail?: unknown): boolean =>
      this.dispatchEvent(new CustomEvent(name, { detail }));
    return {
      client,
      dialogId,
      agent,
      catalogs,
      locale,
      timeZone,
      labels,
      placeholder,
      attachments,
      dialogList,
      urlFragment,
      developer,
      describeAction,
      onDialog: (id) => fire("surfaced-dialog", (this.dialogId = id)),
      onState: (state) => fire("surfaced-state", state),
      onFiles: () => fire("surfaced-files"),
    };
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "surfaced-chat": SurfacedChat;
  }
}
