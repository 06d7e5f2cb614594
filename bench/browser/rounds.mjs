import { openStage } from "../../scripts/stage.mjs";

const ROUNDS = 5;

export const FRAMEWORKS = { Lit: "lit", React: "react" };

/** Measures in several fresh pages, with nothing cached or compiled, and gives each figure's median. */
export async function medians({ browser, stage }, framework, measure) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 2000 } });
    await openStage(page, stage.url, { framework });
    rounds.push(await measure(page));
    await page.close();
  }
  const median = (name) => rounds.map((one) => one[name]).sort((a, b) => a - b)[ROUNDS >> 1];
  return Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, median(name)]));
}
