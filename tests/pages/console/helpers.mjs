import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";

import { picture, test } from "../../../scripts/pages.mjs";
import { DevServer, program } from "../../../scripts/programs.mjs";

export const inspector = (page) => page.getByRole("region", { name: "Inspector" });
export const open = (page, name) => page.getByRole("link", { name, exact: true }).click();

/** In light and in dark, it fits the width and has no serious fault. */
export async function inspect(page, name) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await picture(page, `${name}-${colorScheme}`);
    const { violations } = await new AxeBuilder({ page }).options({ preload: false }).analyze();
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual(
      [],
    );
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
}

export const timeline = (page) => page.getByRole("list", { name: "Timeline", exact: true });

/** `surfaced dev` on what `surfaced init` writes. `save` changes one of its files. */
export async function startNewProject(edit = (config) => config) {
  const folder = test.info().outputPath("app");
  execFileSync(program("surfaced"), ["init", folder]);
  const save = (name, change) => {
    const file = join(folder, name);
    writeFileSync(file, change(readFileSync(file, "utf8")));
  };
  save("surfaced.toml", edit);
  const server = await DevServer.start("surfaced", join(folder, "surfaced.toml"));
  return Object.assign(server, { save });
}
