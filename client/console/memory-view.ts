import { html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";

import type { Memory, MemoryDeletion } from "../src/index.js";
import { client, moment, quiet, View } from "./view.js";

/** What agents remember of this user. */
@customElement("memory-view")
export class MemoryView extends View {
  @state() private memories?: Memory[];
  @state() private older: string | null = null;

  protected override firstUpdated(): void {
    void this.attempt(() => this.#list());
  }

  async #list(cursor?: string): Promise<void> {
    const { items, next } = await client.listMemories({ cursor });
    this.memories = cursor ? [...(this.memories ?? []), ...items] : items;
    this.older = next;
  }

  #delete(memory: Memory): Promise<void> {
    return this.perform(async () => {
      if (!confirm(deleteQuestion(memory, await client.previewMemoryDeletion(memory.id)))) return;
      await client.deleteMemory(memory.id);
      // Others may have gone with it.
      await this.#list();
    });
  }

  protected override render(): unknown {
    const { older } = this;
    const item = (memory: Memory): unknown =>
      html`<li>
        <div>
          <small>${memory.kind} · ${moment(memory.created_at)}</small>
          <p>${memory.text}</p>
        </div>
        <button ?disabled=${this.working} @click=${() => this.#delete(memory)}>Delete</button>
      </li>`;
    return html`<h2>Memory</h2>
      ${this.alert()} ${this.memories?.length === 0 ? quiet("Nothing is remembered.") : nothing}
      <ul class="rows" aria-label="Memories">
        ${repeat(this.memories ?? [], ({ id }) => id, item)}
      </ul>
      ${older ? html`<button ?disabled=${this.working} @click=${() => this.perform(() => this.#list(older))}>Show older</button>` : nothing}`;
  }
}

function deleteQuestion({ kind, text }: Memory, { episodes, lessons }: MemoryDeletion): string {
  const others = Object.entries({ episode: episodes, lesson: lessons })
    .filter(([name, count]) => name !== kind && count > 0)
    .map(([name, count]) => `${count} ${name}${count === 1 ? "" : "s"}`);
  const also = others.length > 0 ? `, and ${others.join(" and ")} that could repeat it` : "";
  return `Delete this ${kind}${also}? This cannot be undone.\n\n${text}`;
}
