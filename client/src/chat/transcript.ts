// Which turns and surfaces the chat shows, and in what order.

import type { DialogState } from "../live-dialog.js";
import type { Turn } from "../turn.js";
import type { ChatSurfaces, ShownSurface } from "./surfaces.js";

export interface ShownTurn {
  readonly turn: Turn;
  /** In the order in which the turn wrote them, so that the agent chooses what comes first. */
  readonly surfaces: readonly ShownSurface[];
  /** Whether the next click has taken its place. */
  readonly isFolded: boolean;
}

export interface Transcript {
  /** The surfaces whose turns are no longer stored. */
  readonly leading: readonly ShownSurface[];
  readonly turns: readonly ShownTurn[];
}

/** A surface is shown once, under the last turn that changed it. */
export function transcriptOf(
  { turns, hasEarlier }: DialogState,
  surfaces: ChatSurfaces,
): Transcript {
  const homes = new Map(turns.flatMap((turn) => turn.surfaceIds.map((id) => [id, turn] as const)));
  const show = (ids: Iterable<string>, home?: Turn): ShownSurface[] =>
    [...ids].filter((id) => homes.get(id) === home).flatMap((id) => surfaces.show(id) ?? []);
  return {
    leading: hasEarlier ? [] : show(surfaces.ids),
    turns: turns.map((turn, index) => {
      const own = show(turn.surfaceIds, turn);
      const isFolded = own.length === 0 && onlyBrowsed(turn) && onlyBrowsed(turns[index + 1]);
      return { turn, surfaces: own, isFolded };
    }),
  };
}

/** Whether it was a click that no agent answered and that only read, as turning a page does. */
function onlyBrowsed(turn?: Turn): boolean {
  return turn?.direct === true && turn.steps.every((step) => step.effect === "read");
}
