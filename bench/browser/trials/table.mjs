// A table of 10,000 rows: from its data, a click or a key to the frame that shows the result.

import { draw, message, surface } from "../../../scripts/stage.mjs";
import { FRAMEWORKS, medians } from "../rounds.mjs";

const COUNT = 10_000;
const NAMES = ["Nordwerk", "Álvarez", "Brightside", "Kite & Co", "Ødegaard", "Zhang", "mercer"];

// Every customer differs and no column is in order, which is the slowest case for a sort.
const rows = Array.from({ length: COUNT }, (_, n) => ({
  id: `INV-${n}`,
  customer: `${NAMES[n % NAMES.length]} ${(n * 7919) % COUNT}`,
  status: ["open", "paid", "overdue"][n % 3],
  due: new Date(Date.UTC(2026, 0, (n * 37) % 730)).toISOString().slice(0, 10),
  cents: (n * 104_729) % 1_000_003,
}));
const first = (before) => rows.reduce((best, row) => (before(row, best) ? row : best)).id;

const TABLE = surface([
  {
    component: "Table",
    rows: { path: "/rows" },
    view: { path: "/view" },
    selected: { path: "/selected" },
    actions: { componentId: "refund", path: "/rows" },
    columns: [
      { heading: "Invoice", field: "id" },
      { heading: "Customer", field: "customer" },
      { heading: "Status", field: "status", type: "badge" },
      { heading: "Due", field: "due" },
      { heading: "Amount", field: "cents", currency: "EUR", divisor: 100, total: "sum" },
    ],
  },
  { id: "refund", component: "Button", label: "Refund", action: { event: { name: "refund" } } },
]);

/** Runs in the page. A step is timed until the row that must then come first has been painted. */
async function timeStep({ data, column, search, first }) {
  const root = document.querySelector("surfaced-surface")?.shadowRoot ?? document;
  const began = performance.now();
  if (data) window.stage.apply([JSON.parse(window[data])]);
  if (column) root.querySelectorAll("thead button")[column].click();
  if (search) {
    root.querySelector("[type=search]").focus();
    document.execCommand("insertText", false, search);
  }
  do {
    await new Promise(requestAnimationFrame);
    if (performance.now() - began > 10_000) throw new Error(`The first row is not ${first}.`);
  } while (root.querySelector("tbody th")?.textContent !== first);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - began;
}

const { compare } = new Intl.Collator("en", { numeric: true });
const STEPS = [
  { name: "10,000 rows are shown", target: 200, data: "rows", first: "INV-0" },
  {
    name: "sorted by text",
    target: 100,
    column: 1,
    first: first((a, b) => compare(a.customer, b.customer) < 0),
  },
  { name: "sorted by amount", target: 100, column: 4, first: first((a, b) => a.cents < b.cents) },
  { name: "searched for the first time", search: "inv-9999", first: "INV-9999" },
];

async function timeSteps(page) {
  await draw(page, TABLE);
  const data = JSON.stringify(message("updateDataModel", { path: "/rows", value: rows }));
  await page.evaluate((text) => void (window.rows = text), data);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const cpuMs = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "ThreadTime").value * 1000;
  };
  const figures = {};
  for (const step of STEPS) {
    await page.waitForTimeout(200);
    const before = await cpuMs();
    figures[step.name] = await page.evaluate(timeStep, step);
    figures[`${step.name} CPU`] = (await cpuMs()) - before;
  }
  return figures;
}

export default async function table({ report, ...bench }) {
  for (const [title, framework] of Object.entries(FRAMEWORKS)) {
    const ms = await medians(bench, framework, timeSteps);
    for (const { name, target } of STEPS) {
      report(`${title}: ${name}`, ms[name], "ms", target);
      report("Its main thread's CPU time", ms[`${name} CPU`], "ms");
    }
  }
}
