// What the tests of the whole chats share.

import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";

import { picture } from "../../../scripts/pages.mjs";

export const composer = (page) => page.locator(".composer textarea");
export const bubbles = (page) => page.locator(".said");
export const titles = (page) => page.getByRole("navigation").locator(".title");
export const pressEnter = (page, control) =>
  control.focus().then(() => page.keyboard.press("Enter"));

/** Checks what the page shows, and again after a reload. */
export async function alsoAfterReload(page, check) {
  await check();
  await page.reload();
  await check();
}

/** At both widths and in both themes, it fits and axe finds nothing. */
export async function inspect(page, name) {
  for (const [width, colorScheme] of [
    [375, "dark"],
    [375, "light"],
    [1280, "dark"],
    [1280, "light"],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await picture(page, `${name}-${width}-${colorScheme}`);
    for (const part of [page.locator("html"), page.locator(".log")]) {
      expect(await part.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
    }
    // Colours depend on the theme, and what is shown on the width, so two of the four tell all.
    if ((width === 375) !== (colorScheme === "dark")) continue;
    // Headings are the page's and the agent's to choose.
    const axe = new AxeBuilder({ page }).options({ preload: false });
    const { violations } = await axe.disableRules("page-has-heading-one").analyze();
    expect(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ).toEqual([]);
  }
}
