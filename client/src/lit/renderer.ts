import { basicCatalog, type LitComponentApi } from "@a2ui/lit/v0_9";
import {
  Catalog,
  MessageProcessor,
  type ProcessableMessage,
  type SurfaceModel,
} from "@a2ui/web_core/v0_9";

import type { Renderer } from "../live-dialog.js";
import type { A2uiMessage, Action, RendererError } from "../types.js";

export type ComponentCatalog = Catalog<LitComponentApi>;
export type Surface = SurfaceModel<LitComponentApi>;

/** The basic catalog plus a project's own components, under the id that the server's catalog has. */
export function extendBasicCatalog(id: string, components: LitComponentApi[]): ComponentCatalog {
  const all = [...basicCatalog.components.values(), ...components];
  return new Catalog(id, basicCatalog.protocolVersion, all, [...basicCatalog.functions.values()]);
}

export interface RendererListeners {
  onAction(action: Action): void;
  onError(error: RendererError): void;
}

/** The official message processor, as a `LiveDialog` needs it. */
export class LitRenderer implements Renderer {
  readonly #processor: MessageProcessor<LitComponentApi>;
  readonly #edited = new WeakSet<Surface>();
  #applying = false;

  constructor(catalogs: ComponentCatalog[], { onAction, onError }: RendererListeners) {
    this.#processor = new MessageProcessor(catalogs, onAction);
    this.#processor.onSurfaceCreated((surface) => {
      surface.onError.subscribe(({ code, message }) => {
        onError({ code, message, surfaceId: surface.id });
      });
      surface.dataModel.subscribe("/", () => {
        if (!this.#applying) this.#edited.add(surface);
      });
    });
  }

  get surfaces(): ReadonlyMap<string, Surface> {
    return this.#processor.getSurfaces();
  }

  apply(message: A2uiMessage): void {
    this.#applying = true;
    try {
      this.#processor.processMessages([message as ProcessableMessage]);
    } finally {
      this.#applying = false;
    }
  }

  reset(): void {
    for (const id of this.surfaces.keys()) this.#processor.model.deleteSurface(id);
  }

  /** Only the edited ones, so that a command's size does not grow with the dialog. */
  dataModels(): Record<string, unknown> {
    const edited = [...this.surfaces.values()].filter((surface) => this.#edited.has(surface));
    return Object.fromEntries(edited.map(({ id, dataModel }) => [id, dataModel.get("/")]));
  }
}
