// Runs the trials in trials/, or those that are named, and fails if one misses its target.

import { readdir } from "node:fs/promises";
import { cpus, loadavg } from "node:os";

import { chromium } from "@playwright/test";

import { launchOptions } from "../../scripts/chromium.mjs";
import { serveStage } from "../../scripts/stage.mjs";

const NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** `target` is the most that the value may be. */
function report(name, value, unit = "", target = undefined) {
  const shown = (figure) => `${NUMBER.format(figure)} ${unit}`.trim();
  const isMet = target === undefined || value <= target;
  const verdict = target === undefined ? "" : `${shown(target)}: ${isMet ? "met" : "**missed**"}`;
  console.log(`| ${name} | ${shown(value)} | ${verdict} |`);
  if (!isMet) process.exitCode = 1;
}

const named = process.argv.slice(2).map((name) => `${name}.mjs`);
const files = named.length > 0 ? named : await readdir(new URL("trials", import.meta.url));
const stage = await serveStage();
const browser = await chromium.launch(launchOptions);
try {
  console.log("| | Figure | Target |\n|---|--:|---|");
  for (const file of files) {
    const { default: trial } = await import(`./trials/${file}`);
    await trial({ browser, report, stage });
  }
  const machine = `${cpus().length} cores of ${cpus()[0].model}`;
  console.log(`\nChromium ${browser.version()}, ${machine}, load ${loadavg()[0].toFixed(1)}`);
} finally {
  await browser.close();
  await stage.remove();
}
