// The lamp shop, as the agent behind both endpoints.

import { join } from "node:path";

import { DevServer, root } from "../../scripts/programs.mjs";

export const startShop = (pauseMs) =>
  DevServer.start("lamp-shop", join(root, "demo/surfaced.toml"), { LAMP_SHOP_PAUSE_MS: pauseMs });

/** A click on "Reserve" in the details of the lamp Ledger, which these messages have drawn. */
export function reserve(messages, id = "ledger") {
  const { surfaceId } = messages.find((one) => one.createSurface).createSurface;
  const components = messages.flatMap((one) => one.updateComponents?.components ?? []);
  return {
    name: "reserve",
    surfaceId,
    sourceComponentId: components.findLast(({ action }) => action?.event.name === "reserve").id,
    timestamp: new Date().toISOString(),
    context: { id, name: "Ledger" },
  };
}
