import type { Catalog, ComponentApi, SurfaceModel } from "@a2ui/web_core/v0_9";

import type { Localization } from "../labels/index.js";
import type { Approval } from "../types.js";
import { SurfaceRenderer } from "./renderer.js";

const drawn = new WeakMap<Approval, SurfaceModel<ComponentApi> | undefined>();

/**
 * The surface of the operator's outline. It has a renderer of its own, which no message of the
 * agent's reaches. If it cannot be drawn, the approval's fields still say all that will run.
 */
export function approvalSurface(
  approval: Approval,
  catalogs: readonly Catalog<ComponentApi>[],
  localization: Localization,
): SurfaceModel<ComponentApi> | undefined {
  if (approval.a2ui && !drawn.has(approval)) {
    drawn.set(approval, undefined);
    const renderer = new SurfaceRenderer(catalogs, { onAction() {}, onError: warn, localization });
    try {
      for (const message of approval.a2ui) renderer.apply(message);
      drawn.set(approval, [...renderer.surfaces.values()][0]);
    } catch (error) {
      warn(error);
    }
  }
  return drawn.get(approval);
}

function warn(error: unknown): void {
  console.warn("Surfaced could not draw an approval's outline", error);
}
