import type { ComponentApi, SurfaceModel } from "@a2ui/web_core/v0_9";

import type { Renderer } from "../live-dialog.js";
import { surfaceIdOf } from "../turn.js";
import type { A2uiMessage, RendererError } from "../types.js";
import type { SurfaceRenderer } from "./renderer.js";

/** A surface as the chat shows it. */
export interface ShownSurface {
  readonly id: string;
  /** Undefined if the renderer refused to create it. */
  readonly model?: SurfaceModel<ComponentApi>;
  /** Whether the renderer refused some of it. */
  readonly isIncomplete: boolean;
}

interface Entry {
  /** The messages that the renderer has not had yet. */
  backlog: A2uiMessage[];
  /** What the renderer refused: components by id, and `""` for anything else. */
  refused: Set<string>;
}

interface Message {
  deleteSurface?: object;
  updateComponents?: { components: { id: string }[] };
}

/**
 * A dialog's surfaces. Each reaches the renderer only when it is shown, so that a long dialog opens
 * without building the surfaces of turns that are not loaded.
 */
export class ChatSurfaces implements Renderer {
  readonly #entries = new Map<string, Entry>();

  constructor(
    private readonly renderer: SurfaceRenderer<ComponentApi>,
    private readonly report: (error: RendererError) => void,
  ) {}

  get ids(): Iterable<string> {
    return this.#entries.keys();
  }

  apply(message: A2uiMessage): void {
    const id = surfaceIdOf(message) ?? "";
    if ((message as Message).deleteSurface) {
      this.#entries.delete(id);
      if (this.renderer.surfaces.has(id)) this.renderer.apply(message);
      return;
    }
    const entry = this.#entries.get(id) ?? { backlog: [], refused: new Set() };
    entry.backlog.push(message);
    this.#entries.set(id, entry);
  }

  reset(): void {
    this.#entries.clear();
    this.renderer.reset();
  }

  dataModels(): Record<string, unknown> {
    return this.renderer.dataModels();
  }

  dataOf(id: string): unknown {
    return this.#entries.has(id) ? this.renderer.dataOf(id) : undefined;
  }

  /** Brings a surface up to date. Undefined if there is none with that id. */
  show(id: string): ShownSurface | undefined {
    const entry = this.#entries.get(id);
    if (!entry) return undefined;
    for (const message of entry.backlog.splice(0)) {
      const parts = (message as Message).updateComponents?.components.map((one) => one.id) ?? [""];
      try {
        this.renderer.apply(message);
        for (const part of parts) entry.refused.delete(part);
      } catch (error) {
        for (const part of parts) entry.refused.add(part);
        this.report({ code: "RENDER_FAILED", surfaceId: id, message: String(error) });
      }
    }
    return { id, model: this.renderer.surfaces.get(id), isIncomplete: entry.refused.size > 0 };
  }
}
