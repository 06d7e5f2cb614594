import { html, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";

import type { DialogFile } from "../src/index.js";
import { client, View } from "./view.js";

/** A dialog's files. */
@customElement("file-list")
export class FileList extends View {
  @property({ attribute: false }) dialogId!: string;
  @state() private files: DialogFile[] = [];

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has("dialogId")) void this.refresh();
  }

  refresh(): Promise<void> {
    return this.attempt(async () => {
      const { dialogId } = this;
      const { items } = await client.listFiles(dialogId);
      if (dialogId === this.dialogId) this.files = items;
    });
  }

  #delete({ name, size }: DialogFile): Promise<void> {
    return this.perform(async () => {
      const question = `Delete “${name}” (${size.toLocaleString()} bytes)? This cannot be undone.`;
      if (!confirm(question)) return;
      await client.deleteFile(this.dialogId, name);
      await this.refresh();
    });
  }

  protected override render(): unknown {
    if (this.files.length === 0) return this.alert();
    const item = (file: DialogFile): unknown =>
      html`<li>
        <span>
          <a href=${file.url}>${file.name}</a> <small>${file.size.toLocaleString()} bytes</small>
        </span>
        <button
          aria-label="Delete ${file.name}"
          ?disabled=${this.working}
          @click=${() => this.#delete(file)}
        >
          Delete
        </button>
      </li>`;
    return html`<h2>Files</h2>
      ${this.alert()}
      <ul class="rows" aria-label="Files">
        ${repeat(this.files, ({ name }) => name, item)}
      </ul>`;
  }
}
