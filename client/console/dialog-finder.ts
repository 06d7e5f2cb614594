import { html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";

import { DialogList, type DialogListState, type ListedDialog } from "../src/index.js";
import { client, moment, problem, quiet, View } from "./view.js";

/** A button that opens the user's dialogs, to search and to choose from. */
@customElement("dialog-finder")
export class DialogFinder extends View {
  readonly #list = new DialogList(client);
  @state() private found: DialogListState = this.#list.state;

  constructor() {
    super();
    this.#list.subscribe((found) => (this.found = found));
  }

  protected override render(): unknown {
    const { dialogs, hasMore, error } = this.found;
    const toggled = ({ newState }: ToggleEvent): unknown =>
      newState === "open" && this.#list.refresh();
    const search = ({ target }: Event): unknown =>
      this.#list.search((target as HTMLInputElement).value);
    const close = (): void => this.querySelector<HTMLElement>("[popover]")?.hidePopover();
    const item = ({ id, title, agent, active_at, match }: ListedDialog): unknown =>
      html`<li>
        <a href="#chat/${id}" @click=${close}>
          <b>${title ?? "Untitled"}</b>
          <small>${agent} · ${moment(active_at)}</small>
          ${match ? html`<small>${match.excerpt}</small>` : nothing}
        </a>
      </li>`;
    return html`<button popovertarget="dialogs">Dialogs</button>
      <div id="dialogs" popover @toggle=${toggled}>
        <input
          type="search"
          aria-label="Search dialogs"
          placeholder="Search"
          autofocus
          @input=${search}
        />
        ${error instanceof Error ? problem(error.message) : nothing}
        ${dialogs?.length === 0 ? quiet("No dialog was found.") : nothing}
        <ul aria-label="Dialogs">
          ${dialogs?.map(item)}
        </ul>
        ${hasMore ? html`<button @click=${() => this.#list.showMore()}>Show more</button>` : nothing}
      </div>`;
  }
}
