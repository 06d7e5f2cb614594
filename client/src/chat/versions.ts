import { SurfacedError } from "../error.js";
import type { TurnVersion } from "../history.js";
import { Observable } from "../observable.js";
import type { Turn } from "../turn.js";
import type { ChatController } from "./controller.js";
import { ChatSurfaces, type ShownSurface } from "./surfaces.js";

/** An earlier version of a turn, with its own copy of the surfaces that it drew. */
export interface ShownVersion {
  readonly turn: Turn;
  readonly surfaces: readonly ShownSurface[];
}

/** Shows earlier versions in their turns' places. They can be read, and take no input. */
export class Versions extends Observable<{ shown: ReadonlyMap<string, ShownVersion> }> {
  /** By the run that is the latest version, newest first. */
  readonly #earlier = new Map<string, TurnVersion[]>();

  constructor(private readonly chat: ChatController) {
    super({ shown: new Map() });
  }

  /** Moves to the version before the one that is shown, or to the one after it. */
  async step(latest: Turn, direction: "earlier" | "later"): Promise<void> {
    await this.chat.attempt(async (dialog) => {
      const { runId } = latest;
      const earlier = this.#earlier.get(runId) ?? (await dialog.versions(runId));
      this.#earlier.set(runId, earlier);
      const shown = new Map(this.state.shown);
      const now = (shown.get(runId)?.turn ?? latest).version;
      const next =
        direction === "earlier"
          ? earlier.find(({ turn }) => turn.version < now)
          : earlier.findLast(({ turn }) => turn.version > now);
      if (next) shown.set(runId, this.#draw(next));
      else if (direction === "later") shown.delete(runId);
      else if (now > 1) throw new SurfacedError("version_gone", "It has been pruned.", 404);
      this.update({ shown });
    });
  }

  /** One of the surfaces of the versions that are shown. */
  surface(id: string): ShownSurface | undefined {
    const all = [...this.state.shown.values()].flatMap(({ surfaces }) => surfaces);
    return all.find((surface) => surface.id === id);
  }

  reset(): void {
    this.#earlier.clear();
    this.update({ shown: new Map() });
  }

  #draw({ turn, a2ui }: TurnVersion): ShownVersion {
    // The agent has moved on, and is told nothing about these.
    const ignore = (): void => {};
    const drawn = new ChatSurfaces(
      this.chat.newRenderer({ onAction: ignore, onError: ignore }),
      ignore,
    );
    for (const message of a2ui) drawn.apply(message);
    const surfaces = [...drawn.ids].flatMap((id) => drawn.show(id) ?? []);
    // A live surface may have the same id.
    return { turn, surfaces: surfaces.map((one) => ({ ...one, id: `${turn.runId}/${one.id}` })) };
  }
}
