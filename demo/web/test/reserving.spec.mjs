import { expect } from "@playwright/test";

import { ask, button, cards, lastTurn, picture, press, steps, test } from "./fixtures.mjs";

const stockShown = (page) => page.locator("[data-surface=lamps] shop-status-badge");
const ticks = (page) => steps(page).getByRole("img", { name: "Verified", exact: true });

/** Takes the last Morel in another tab. */
async function reserveAsRival(context, shop) {
  const rival = await context.newPage();
  await rival.goto(shop.url);
  await ask(rival, "Reserve Morel", "waiting_approval");
  await button(rival, "Approve").click();
  await expect(lastTurn(rival)).toHaveAttribute("data-status", "completed");
  await rival.close();
}

test("Reserve asks first, survives a reload, and gets its tick from a read-back", async ({
  page,
  startShop,
}) => {
  await startShop();
  await ask(page, "Tell me about Ledger");
  await press(page, button(page, "Reserve"), "waiting_approval");
  await page.reload();

  const approval = page.getByRole("group", { name: "Approval" });
  await expect(approval.getByRole("heading")).toHaveText("Reserve the lamp “ledger” for €129.00");
  await expect(approval.getByRole("definition")).toHaveText(["ledger", "€129.00"]);
  await expect(steps(page)).toContainText(["Unverified", "Waiting for you"]);
  await expect(ticks(page)).toHaveCount(0);
  const plan = page.getByRole("complementary").getByRole("list", { name: "Plan" }).locator("small");
  await expect(plan).toHaveText(["Done", "Now", "Next"]);
  await picture(page, "approval");

  await button(approval, "Approve").click();
  await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
  await expect(page.locator("[data-surface=receipt-GW-1001]")).toContainText("GW-1001");
  await expect(steps(page).last().getByRole("definition")).toHaveText([
    "Verified",
    "Write · reserve_lamp",
    "Read-back",
    /get_reservation/,
  ]);
  await expect(ticks(page)).toHaveCount(1);
  await expect(plan).toHaveText(["Done", "Done", "Done"]);
  await picture(page, "reserved");

  await expect(stockShown(page)).toHaveText("Only 1 left");
});

test("a reservation survives kill -9, and the next has its own code and receipt", async ({
  page,
  startShop,
}) => {
  const shop = await startShop();
  const receipts = page.locator("[data-surface^=receipt]");
  const reserve = async () => {
    await ask(page, "Reserve Ledger", "waiting_approval");
    await button(page, "Approve").click();
    await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
  };
  await ask(page, "Tell me about Ledger");
  await reserve();

  await shop.kill();
  await shop.restart({ LAMP_SHOP_PAUSE_MS: "20" });
  await page.reload();
  await expect(receipts).toHaveCount(1);
  await ask(page, "desk lamps");
  const listed = cards(page).filter({ hasText: "Ledger" }).locator("shop-status-badge");
  await expect(listed).toHaveText("Only 1 left");

  await reserve();
  await expect(receipts).toHaveText([/GW-1001/, /GW-(?!1001)\d+/]);
  await expect(listed).toHaveText("Sold out");
  await picture(page, "second-receipt");
});

test("a card says so when its lamp has sold out during the question", async ({
  page,
  context,
  startShop,
}) => {
  const shop = await startShop();
  await ask(page, "Tell me about Morel");
  await press(page, button(page, "Reserve"), "waiting_approval");
  await reserveAsRival(context, shop);

  await button(page, "Approve").click();
  await expect(lastTurn(page)).toContainText("Nothing was reserved.");
  await expect(stockShown(page)).toHaveText("Sold out");
});

test("a denied reservation changes nothing", async ({ page, startShop }) => {
  await startShop();
  await ask(page, "Reserve the Ledger", "waiting_approval");
  await page.getByLabel("Reason for denying").fill("Too green");
  await button(page, "Deny").click();

  await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
  await expect(lastTurn(page)).toContainText("Nothing was reserved.");
  await expect(steps(page).last()).toContainText(/Denied.*Too green/s);
  await expect(ticks(page)).toHaveCount(0);
  await ask(page, "Tell me about Ledger");
  await expect(stockShown(page)).toHaveText("Only 2 left");
});

test("a lamp that sells out during the question gives a failed step and no receipt", async ({
  page,
  context,
  startShop,
}) => {
  const shop = await startShop();
  await ask(page, "Reserve Morel", "waiting_approval");

  await reserveAsRival(context, shop);

  await button(page, "Approve").click();
  await expect(lastTurn(page)).toContainText("Nothing was reserved. Morel is sold out.");
  await expect(steps(page)).toContainText(["Unverified", "Failed"]);
  await expect(ticks(page)).toHaveCount(0);
  await expect(page.locator("surfaced-surface")).toHaveCount(0);
  await picture(page, "sold-out");
});
