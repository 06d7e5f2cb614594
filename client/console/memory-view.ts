import { html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";

import type { Memory } from "../src/index.js";
import { client, quiet, View } from "./view.js";

/** What agents remember of this user. */
@customElement("memory-view")
export class MemoryView extends View {
  @state() private memories?: Memory[];
  @state() private older: string | null = null;

  protected override firstUpdated(): void {
    void this.#list();
  }

  #list(cursor?: string): Promise<void> {
    return this.attempt(async () => {
      const { items, next } = await client.listMemories({ cursor });
      this.memories = cursor ? [...(this.memories ?? []), ...items] : items;
      this.older = next;
    });
  }

  // Others from the same run go with it, so the list is read again.
  #delete(id: string): Promise<void> {
    return this.attempt(() => client.deleteMemory(id).then(() => this.#list()));
  }

  protected override render(): unknown {
    const { older } = this;
    const item = ({ id, kind, text, created_at }: Memory): unknown =>
      html`<li>
        <div>
          <small>${kind} · ${new Date(created_at).toLocaleString()}</small>
          <p>${text}</p>
        </div>
        <button @click=${() => this.#delete(id)}>Delete</button>
      </li>`;
    return html`<h2>Memory</h2>
      ${this.alert()} ${this.memories?.length === 0 ? quiet("Nothing is remembered.") : nothing}
      <ul class="rows" aria-label="Memories">
        ${this.memories?.map(item)}
      </ul>
      ${older ? html`<button @click=${() => this.#list(older)}>Show older</button>` : nothing}`;
  }
}
