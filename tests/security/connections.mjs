// The browser's part of connections.rs. Usage: connections.mjs APP OTHER_ORIGIN TOKEN

import { chromium } from "@playwright/test";

import { launchOptions } from "../../scripts/chromium.mjs";

const [app, elsewhere, token] = process.argv.slice(2);
const browser = await chromium.launch(launchOptions);

async function newPage() {
  const context = await browser.newContext({ viewport: { width: 390, height: 700 } });
  context.setDefaultTimeout(90_000);
  return context.newPage();
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function type(page, text) {
  await page.getByRole("textbox").fill(text);
  await page.keyboard.press("Enter");
}

async function aPageElsewhereWithABearerToken() {
  const page = await newPage();
  await page.goto(elsewhere);
  await page.evaluate(
    async (options) => {
      const { SurfacedClient } = await import(`${options.baseUrl}/surfaced/chat.js`);
      const chat = document.createElement("surfaced-chat");
      chat.client = new SurfacedClient(options);
      chat.style.cssText = "height: 95vh; font-family: system-ui";
      document.body.append(chat);
    },
    { baseUrl: app, token },
  );
  await type(page, "Wire it");
  await page.getByText("Connect your Bank account").waitFor();
  await page.screenshot({ path: "test-results/connect-card.png" });
  const [popup] = await Promise.all([page.waitForEvent("popup"), press(page, "Connect")]);
  await popup.getByRole("textbox").fill("ada-at-bank");
  const closed = popup.waitForEvent("close");
  await popup.evaluate(() => document.querySelector("form").submit());
  await closed;

  await page.getByRole("group", { name: "Approval" }).getByText("ada-at-bank").waitFor();
  await page.screenshot({ path: "test-results/approval-outline.png" });
  await press(page, "Approve");
  await page.getByText("Done as ada-at-bank.").waitFor();
}

async function aPageOfTheServersWithACookie() {
  const page = await newPage();
  await page.goto(app);
  await type(page, "Who am I?");
  await page.getByRole("link", { name: "Sign in" }).click();
  await page.waitForURL(/interaction/);
  await type(page, "bob");
  await page.waitForURL((url) => url.origin === app);
  await type(page, "Who am I?");
  await press(page, "Connect");
  await page.getByText("Done as bob.").waitFor();

  // The account's own page, which a client with no card links to, and so does a live screen.
  await type(page, "Show my screen");
  await page.getByText("Live as bob").waitFor();
  const other = await page.context().newPage();
  await other.goto(`${app}/auth/connect/tools.who`);
  await press(other, "Disconnect");
  await other.getByRole("button", { name: "Disconnect" }).waitFor({ state: "hidden" });
  await press(page, "Refresh");
  const link = page.getByRole("alert").getByRole("link");
  await link.waitFor();
  await page.screenshot({ path: "test-results/connect-link.png" });
  const [tab] = await Promise.all([page.context().waitForEvent("page"), link.click()]);
  await press(tab, "Connect");
  // Disconnecting has ended the grant, so the provider asks again.
  await tab.waitForURL(/interaction/);
  await type(tab, "bob");
  await tab.getByText("You can close this page.").waitFor();
  // Playwright's pages never lose the focus.
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  await link.waitFor({ state: "hidden" });
}

try {
  await aPageElsewhereWithABearerToken();
  await aPageOfTheServersWithACookie();
} finally {
  await browser.close();
}
