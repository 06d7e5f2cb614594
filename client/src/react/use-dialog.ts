import { useCallback, useEffect, useState, useSyncExternalStore } from "react";

import type { SurfacedClient } from "../client.js";
import { type DialogState, LiveDialog, LOADING, type Renderer } from "../live-dialog.js";

/**
 * Follows a dialog while the component is mounted. `client` and `renderer` must keep their
 * identity between renders. `dialog` is undefined until there is an `id`.
 */
export function useDialog(
  client: SurfacedClient,
  id: string | undefined,
  renderer?: Renderer,
): DialogState & { dialog?: LiveDialog } {
  const [opened, setOpened] = useState<LiveDialog>();
  useEffect(() => {
    if (id === undefined) return;
    const live = new LiveDialog(client, id, { renderer });
    setOpened(live);
    return () => {
      live.pause();
      renderer?.reset();
    };
  }, [client, id, renderer]);

  const dialog = opened?.id === id ? opened : undefined;
  const subscribe = useCallback(
    (changed: () => void) => dialog?.subscribe(changed) ?? (() => {}),
    [dialog],
  );
  const state = (): DialogState => dialog?.state ?? LOADING;
  return { ...useSyncExternalStore(subscribe, state, state), dialog };
}
