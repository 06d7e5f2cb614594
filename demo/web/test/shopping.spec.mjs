import { expect } from "@playwright/test";

import {
  ask,
  button,
  cardNames,
  cards,
  lastTurn,
  picture,
  press,
  runs,
  test,
  type,
} from "./fixtures.mjs";

const WARM_DESK_LAMPS = ["Heron", "Ledger", "Morel", "Wren", "Ember", "Pebble"];
/** The agent shows its cards, and then never gets to its last sentence. */
const STUCK = { LAMP_SHOP_PAUSE_MS: "3600000" };

const detailsOf = (page, name) => button(cards(page).filter({ hasText: name }), "Details");

test("a customer browses and filters, and a reload restores it all without a run", async ({
  page,
  startShop,
}) => {
  await startShop();
  await expect(page.getByText("every lamp and price is made up")).toContainText("rule-based agent");
  await picture(page, "welcome");

  await press(page, button(page, "Show desk lamps with warm light"));
  await expect(cardNames(page)).toHaveText(WARM_DESK_LAMPS);
  await expect(cards(page).nth(4).locator("shop-status-badge")).toHaveText("Sold out");
  await expect(cards(page).getByRole("img").last()).toHaveJSProperty("naturalWidth", 400);
  await picture(page, "results");

  await press(page, detailsOf(page, "Morel"));
  await expect(page.locator("surfaced-surface")).toHaveCount(1);
  await expect(page.locator("[data-surface=lamps]")).toContainText("38 cm");
  await picture(page, "details");

  await ask(page, "similar, but more compact");
  await expect(lastTurn(page)).toContainText("more compact than Morel");
  await expect(cardNames(page)).toHaveText(["Wren", "Ember", "Pebble"]);

  await press(page, button(page, "Refine with filters"));
  await page.getByRole("checkbox", { name: "neutral" }).check();
  await page.getByRole("slider").fill("90");
  await page.getByRole("spinbutton").fill("200");
  await page.getByLabel("In stock only").check();
  await picture(page, "filters");
  await press(page, button(page, "Show lamps"));
  await expect(cardNames(page)).toHaveText(["Wren", "Pebble", "Pivot"]);

  const before = { page: await page.locator(".log").ariaSnapshot(), runs: await runs(page) };
  expect(before.runs).toHaveLength(5);
  const posts = [];
  page.on("request", (request) => request.method() !== "GET" && posts.push(request.url()));
  await page.reload();
  await expect.poll(() => page.locator(".log").ariaSnapshot()).toBe(before.page);
  await expect(page.getByRole("slider")).toHaveValue("90");
  await expect(page.getByLabel("In stock only")).toBeChecked();
  expect(posts).toEqual([]);
  expect(await runs(page)).toEqual(before.runs);

  await press(page, detailsOf(page, "Pivot"));
  await expect(lastTurn(page)).toContainText("Walnut and steel");
});

test("paging, details and filters need no agent", async ({ page, startShop }) => {
  const shop = await startShop();
  await ask(page, "Help me choose");
  // From here on, an agent that shows a list would never finish.
  await shop.restart(STUCK);

  await press(page, button(page, "Show lamps"));
  await expect(lastTurn(page)).toContainText("12 found · page 1 of 2");
  await expect(button(page, "Previous page")).toHaveCount(0);
  await press(page, detailsOf(page, "Ember"));
  await expect(lastTurn(page)).toContainText("Sold out");
  await expect(button(page, "Reserve")).toHaveCount(0);
  await press(page, button(page, "Back to results"));

  const secondPage = ["Rule", "Pivot", "Pleat", "Willow", "Stilt", "Bell"];
  await press(page, button(page, "Next page"));
  await expect(cardNames(page)).toHaveText(secondPage);
  await expect(button(page, "Next page")).toHaveCount(0);
  await press(page, detailsOf(page, "Bell"));
  await press(page, button(page, "Back to results"));
  await expect(cardNames(page)).toHaveText(secondPage);

  await page.getByRole("slider").fill("10");
  await press(page, button(page, "Show lamps"));
  await expect(lastTurn(page)).toContainText("No lamp passes all of those.");
  await expect(cardNames(page)).toHaveText(secondPage);
});

test("what is typed into the shop's own input is stored, and reaches the tool", async ({
  page,
  startShop,
}) => {
  await startShop();
  await ask(page, "Help me choose");
  const height = page.getByLabel("Greatest height (cm)");
  await height.fill("35");
  await button(page, "Less").click();
  await press(page, button(page, "Show lamps"));
  expect((await runs(page))[0].steps[0].arguments.filters.max_height_cm).toBe(25);
  await expect(cardNames(page)).toHaveText(["Ember", "Pebble"]);

  // A plain message carries the edit too.
  await height.fill("77");
  await ask(page, "Tell me about Wren");
  await page.reload();
  await expect(height).toHaveValue("77");
});

test("dialogs are listed, and each keeps its own lamps until it is deleted", async ({
  page,
  startShop,
}) => {
  await startShop();
  const list = page.getByRole("navigation").getByRole("listitem").getByRole("link");
  await ask(page, "floor lamps");
  await page.getByRole("link", { name: "New dialog" }).click();
  await expect(page.locator(".turn")).toHaveCount(0);
  await ask(page, "pendants");
  await expect(list).toHaveText(["pendants", "floor lamps"]);
  await expect(cardNames(page)).toHaveText(["Bell"]);

  await list.last().click();
  await expect(cardNames(page)).toHaveText(["Willow", "Stilt"]);

  page.once("dialog", (question) => question.accept());
  await button(page, "Delete floor lamps").click();
  await expect(list).toHaveText(["pendants"]);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
});

test("the cards are visible while the agent is still writing, also after a reload", async ({
  page,
  startShop,
}) => {
  await startShop(STUCK);
  await type(page, "Show desk lamps with warm light");
  await expect(cardNames(page)).toHaveText(WARM_DESK_LAMPS);
  await expect(cards(page).first()).toBeInViewport();
  await expect(page.getByRole("status")).toHaveText("Working…");
  await picture(page, "writing");

  await page.reload();
  await expect(cardNames(page)).toHaveText(WARM_DESK_LAMPS);
  await expect(page.locator(".prose")).toHaveText("We have 6 desk lamps with warm light.");
  expect(await runs(page)).toMatchObject([{ status: "running", attempt: 1 }]);
});

test("stopping an answer keeps its words, and brings back the UI that it replaced", async ({
  page,
  startShop,
}) => {
  await startShop(STUCK);
  await ask(page, "Tell me about Wren");
  await type(page, "floor lamps");
  await expect(cardNames(page)).toHaveText(["Willow", "Stilt"]);

  await button(page, "Stop").click();
  await expect(lastTurn(page)).toContainText("Stopped.");
  await expect(lastTurn(page)).toContainText("We have");
  await expect(cards(page)).toHaveCount(0);
  await expect(page.locator(".turn").first().getByRole("heading", { name: "Wren" })).toBeVisible();
  expect(await runs(page)).toMatchObject([{ status: "cancelled" }, { status: "completed" }]);

  await press(page, button(page, "Reserve"), "waiting_approval");
});

test("after an answer times out, trying again on the restarted server succeeds", async ({
  page,
  startShop,
}) => {
  const shop = await startShop({ ...STUCK, SURFACED_LIMITS__RUN_SECONDS: "2" });
  await ask(page, "Show desk lamps with warm light", "failed");
  const [failed] = await runs(page);
  expect(failed.error.code).toBe("timed_out");
  await expect(lastTurn(page).getByRole("alert")).toContainText("The answer took too long.");
  await expect(cards(page)).toHaveCount(0);
  await picture(page, "failed");

  await shop.restart({ LAMP_SHOP_PAUSE_MS: "20" });
  await press(page, button(page, "Try again"));
  await expect(cardNames(page)).toHaveText(WARM_DESK_LAMPS);
  await expect(button(page, "Try again")).toHaveCount(0);
});

test.describe("on a phone", () => {
  test.use({
    viewport: { width: 375, height: 740 },
    isMobile: true,
    hasTouch: true,
    deviceScaleFactor: 2,
  });

  test("the whole visit fits the width", async ({ page, startShop }) => {
    const fits = async (name) => {
      await picture(page, name);
      for (const part of [page.locator("html"), page.locator(".log")]) {
        expect(await part.evaluate((element) => element.scrollWidth), name).toBeLessThanOrEqual(
          375,
        );
      }
      await expect(page.getByRole("textbox", { name: "Message" })).toBeInViewport({ ratio: 1 });
    };
    await startShop();
    await fits("welcome");
    await press(page, button(page, "Help me choose"));
    await fits("filters");
    await press(page, button(page, "Show lamps"));
    await expect(cards(page)).toHaveCount(6);
    await fits("results");
    await press(page, detailsOf(page, "Ledger"));
    await fits("details");
    await press(page, button(page, "Reserve"), "waiting_approval");
    await expect(button(page, "Approve")).toBeInViewport();
    await fits("approval");
    await button(page, "Approve").click();
    await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
    await lastTurn(page).getByText("2 steps").click();
    await expect(lastTurn(page).getByText("Read-back", { exact: true })).toBeVisible();
    await fits("receipt");

    await button(page, "Dialogs").click();
    await expect(page.getByRole("link", { name: "Help me choose" })).toBeVisible();
    await picture(page, "menu");
  });
});
