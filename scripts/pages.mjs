// What the browser tests of all pages share.

import { test as base, expect } from "@playwright/test";

export const test = base.extend({
  /** Fails a test whose page throws, breaks its Content-Security-Policy or calls another host. */
  watchdog: [
    async ({ context }, use) => {
      const faults = [];
      context.on("weberror", (thrown) => faults.push(thrown.error().stack));
      context.on("console", (line) => {
        const isOutage = line.text().startsWith("Failed to load resource: net::");
        if (line.type() === "error" && !isOutage) faults.push(line.text());
      });
      context.on("request", (request) => {
        if (new URL(request.url()).hostname !== "127.0.0.1") faults.push(request.url());
      });
      await use();
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const lastTurn = (page) => page.locator(".turn").last();

export async function type(page, text) {
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await page.keyboard.press("Enter");
}

/** Does something that starts a run, and waits until that run has the status. */
export async function turn(page, start, status = "completed") {
  const before = await page.locator(".turn").count();
  await start();
  await expect(page.locator(".turn").nth(before)).toHaveAttribute("data-status", status);
}

export const ask = (page, text, status) => turn(page, () => type(page, text), status);
export const press = (page, target, status) => turn(page, () => target.click(), status);

/** The open dialog's runs as the server has them, newest first. */
export async function runs(page) {
  const { origin, hash } = new URL(page.url());
  const response = await page.request.get(`${origin}/v1/dialogs/${hash.slice(-36)}/runs`);
  return (await response.json()).items;
}

/** Leaves a picture in test-results/. */
export async function picture(page, name) {
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), animations: "disabled" });
}
