import { join } from "node:path";

import { expect } from "@playwright/test";

import { ask, test } from "./fixtures.mjs";

test("markup from the user or the agent is shown as text", async ({ page, startShop }) => {
  await startShop({}, join(import.meta.dirname, "markup/surfaced.toml"));
  const said = "<img src=/marker.png> **hi**";
  await ask(page, said);

  for (const restored of [false, true]) {
    if (restored) await page.reload();
    await expect(page.locator(".said")).toHaveText(said);
    await expect(page.getByRole("navigation").getByRole("link", { name: said })).toBeVisible();
    await expect(page.locator(".prose")).toHaveText(
      "Prose <img src=/marker.png onerror=alert(1)> a (/marker.png) b",
    );
    await expect(page.locator(".sf-text")).toHaveText([
      "Body <img onerror=alert(1)> a (/marker.png) b",
      "Title <img onerror=alert(1)>",
    ]);
    await expect(page.locator("shop-status-badge")).toHaveText("<script>alert(2)</script>");
    await expect(page.locator(".turn strong")).toHaveText(["Prose", "Body"]);
    await expect(page.locator(".turn, nav ul").locator("img, script")).toHaveCount(0);
  }
});
