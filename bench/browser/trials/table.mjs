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

/** Runs in the page. Each step is timed until the row that must come first has been painted. */
async function timeSteps({ data, firsts }) {
  const root = document.querySelector("surfaced-surface")?.shadowRoot ?? document;
  const time = async (name, start) => {
    await new Promise((resolve) => setTimeout(resolve, 200));
    const began = performance.now();
    start();
    do {
      await new Promise(requestAnimationFrame);
      if (performance.now() - began > 10_000) throw new Error(`${name} gave the wrong first row`);
    } while (root.querySelector("tbody th")?.textContent !== firsts[name]);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - began;
  };
  const sortBy = (column) => () => root.querySelectorAll("thead button")[column].click();
  return {
    show: await time("show", () => window.stage.apply([JSON.parse(data)])),
    text: await time("text", sortBy(1)),
    number: await time("number", sortBy(4)),
    search: await time("search", () => {
      root.querySelector("[type=search]").focus();
      document.execCommand("insertText", false, "inv-9999");
    }),
  };
}

export default async function table({ report, ...bench }) {
  const data = JSON.stringify(message("updateDataModel", { path: "/rows", value: rows }));
  const { compare } = new Intl.Collator("en", { numeric: true });
  const firsts = {
    show: "INV-0",
    text: first((a, b) => compare(a.customer, b.customer) < 0),
    number: first((a, b) => a.cents < b.cents),
    search: "INV-9999",
  };
  for (const [name, framework] of Object.entries(FRAMEWORKS)) {
    const ms = await medians(bench, framework, async (page) => {
      await draw(page, TABLE);
      return page.evaluate(timeSteps, { data, firsts });
    });
    report(`${name}: 10,000 rows are shown`, ms.show, "ms", 200);
    report(`${name}: sorted by text`, ms.text, "ms", 100);
    report(`${name}: sorted by amount`, ms.number, "ms", 100);
    report(`${name}: searched for the first time`, ms.search, "ms");
  }
}
