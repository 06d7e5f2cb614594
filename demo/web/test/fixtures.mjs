import { join } from "node:path";

import { test as base } from "../../../scripts/pages.mjs";
import { DevServer, root } from "../../../scripts/programs.mjs";

export {
  ask,
  button,
  centreOf,
  doubleTap,
  lastTurn,
  PHONE,
  picture,
  press,
  recordWrites,
  runs,
  turn,
  type,
} from "../../../scripts/pages.mjs";

const SHOP = join(root, "demo/surfaced.toml");

export const test = base.extend({
  /** Starts a shop of the test's own. */
  startShop: async ({ page }, use) => {
    let server;
    await use(async (env = {}, config = SHOP) => {
      server = await DevServer.start("lamp-shop", config, { LAMP_SHOP_PAUSE_MS: "20", ...env });
      await page.goto(server.url);
      return server;
    });
    await server?.remove();
  },
});

export const cards = (page) => page.locator(".sf-grid .sf-card");
export const cardNames = (page) => cards(page).getByRole("heading", { level: 3 });
export const steps = (page) => page.getByRole("complementary").locator(".step");
