import type { ComponentApi, SurfaceModel } from "@a2ui/web_core/v0_9";

type Watchers = Map<string, Set<() => void>>;

const watchersBySurface = new WeakMap<object, Watchers>();

/**
 * Calls `listener` when the component with this id arrives, goes or changes its type. Only its own
 * place is drawn again, so a streamed screen costs no more than a whole one.
 */
export function watchComponent(
  surface: SurfaceModel<ComponentApi>,
  id: string,
  listener: () => void,
): () => void {
  const watchers = watchersBySurface.get(surface) ?? startWatching(surface);
  const listeners = watchers.get(id) ?? new Set();
  watchers.set(id, listeners.add(listener));
  return () => listeners.delete(listener);
}

function startWatching(surface: SurfaceModel<ComponentApi>): Watchers {
  const watchers: Watchers = new Map();
  const tell = (id: string): void => watchers.get(id)?.forEach((listener) => listener());
  surface.componentsModel.onCreated.subscribe(({ id }) => tell(id));
  surface.componentsModel.onDeleted.subscribe(tell);
  watchersBySurface.set(surface, watchers);
  return watchers;
}
