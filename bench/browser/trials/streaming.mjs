// A dashboard that arrives a line at a time: the longest task on the page's main thread.

import { expect } from "@playwright/test";

import { message, surface } from "../../../scripts/stage.mjs";
import { FRAMEWORKS, medians } from "../rounds.mjs";

/** Faster than a model writes. */
const LINE_EVERY_MS = 25;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** Four metrics, three charts and a table, each of which comes again whenever it grows. */
function dashboard() {
  const lines = [];
  const components = new Map();
  const write = (...changed) => {
    for (const one of changed) components.set(one.id, one);
    lines.push(message("updateComponents", { components: changed }));
  };
  const add = (parent, component) => {
    const { children = [], ...rest } = components.get(parent);
    write({ ...rest, children: [...children, component.id] }, component);
  };
  const columns = (...all) => all.map((heading, index) => ({ heading, field: `${index}` }));
  const grow = (id, rows) => {
    for (const end of rows.keys()) write({ ...components.get(id), rows: rows.slice(0, end + 1) });
  };
  const figures = MONTHS.map((month, n) => [
    month,
    84_500 + n * 4100,
    30_000 + ((n * 7919) % 9000),
  ]);
  const data = { rows: [], columns: columns("Month", "Users", "New users") };

  write({ id: "root", component: "Column", children: [] });
  add("root", { id: "title", component: "Text", text: "# Product analytics" });
  add("root", { id: "metrics", component: "Row", children: [] });
  for (const [label, value] of figures.slice(0, 4)) {
    add("metrics", { id: label, component: "Metric", label, value, note: "+6.2% on last year" });
  }
  for (const kind of ["bar", "donut", "line"]) {
    add("root", { id: `${kind}-card`, component: "Card", title: `Users as a ${kind}` });
    add(`${kind}-card`, { id: kind, component: "Chart", kind, ...data });
    grow(kind, figures);
  }
  add("root", { id: "table", component: "Table", ...data });
  grow("table", figures);
  return [surface([])[0], ...lines];
}

function longestTask({ traceEvents }) {
  const threadOf = ({ pid, tid }) => `${pid} ${tid}`;
  const main = threadOf(traceEvents.find(({ name }) => name === "dashboard begins"));
  const tasks = traceEvents.filter((event) => event.name === "RunTask" && threadOf(event) === main);
  const longest = (field) =>
    tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000;
  return { elapsed: longest("dur"), cpu: longest("tdur") };
}

export default async function streaming({ report, ...bench }) {
  const categories = ["disabled-by-default-devtools.timeline", "blink.user_timing"];
  for (const [name, framework] of Object.entries(FRAMEWORKS)) {
    const ms = await medians(bench, framework, async (page) => {
      await page.evaluate(
        (lines) => (window.lines = lines),
        dashboard().map((one) => JSON.stringify(one)),
      );
      await bench.browser.startTracing(page, { categories });
      await page.evaluate(async (pause) => {
        performance.mark("dashboard begins");
        for (const line of window.lines) {
          await new Promise((resolve) => setTimeout(resolve, pause));
          window.stage.apply([JSON.parse(line)]);
        }
        await new Promise((resolve) => setTimeout(resolve, 200));
      }, LINE_EVERY_MS);
      const trace = JSON.parse(await bench.browser.stopTracing());
      await expect(page.getByRole("img", { name: "Chart" })).toHaveCount(3);
      await expect(page.getByRole("rowheader")).toHaveCount(MONTHS.length);
      return longestTask(trace);
    });
    report(`${name}: the longest task of a streaming dashboard`, ms.elapsed, "ms", 50);
    report(`${name}: the most CPU time in one task`, ms.cpu, "ms");
  }
}
