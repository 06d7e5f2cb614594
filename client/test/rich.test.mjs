// The logic of tables and charts, in Node, where there is no DOM.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Localization } from "../dist/labels/index.js";
import { readAmounts, readTypedNumber } from "../dist/rich/amounts.js";
import { layOutPie } from "../dist/rich/chart-pie.js";
import { layOutPlot } from "../dist/rich/chart-plot.js";
import { checkMessage } from "../dist/rich/check-messages.js";
import { readColumn } from "../dist/rich/columns.js";
import { toCsv } from "../dist/rich/csv.js";
import { queryOf, TableModel } from "../dist/rich/table.js";
import { readTrend } from "../dist/rich/trend.js";

const english = new Localization({ locale: "en-US", timeZone: "America/Los_Angeles" });
const german = new Localization({ locale: "de-DE", timeZone: "Europe/Berlin" });

const rowsOf = (values) => values.map((value) => [value]);
const column = (values, spec, l10n = english) =>
  readColumn({ heading: "A", field: "0", ...spec }, rowsOf(values), l10n);
const texts = (values, ...rest) => {
  const { text } = column(values, ...rest);
  return values.map((_, row) => text(row).replaceAll(/\s/g, " "));
};

test("a column is shown by its type, or by what it holds", () => {
  const cases = [
    [[132000, 5.5, null], {}, ["132,000.0", "5.5", ""]],
    [[0.1 + 0.2, 1], {}, ["0.3", "1.0"]],
    [[0.000012, 3], {}, ["0.000012", "3"]],
    [[2025, 2026], {}, ["2025", "2026"]],
    [["00123", "7"], {}, ["00123", "7"]],
    [[true, false, ["a", "b"]], {}, ["Yes", "No", "a, b"]],
    [[123456, "7", "free"], { currency: "EUR", divisor: 100 }, ["€1,234.56", "€0.07", "free"]],
    [[0.125, 1], { type: "percent" }, ["12.5%", "100.0%"]],
    [["2027-01-01", "2027-02"], { type: "date" }, ["Jan 1, 2027", "Feb 2027"]],
    [["2010-11"], {}, ["2010-11"]],
    [["03:45"], {}, ["03:45"]],
    [[0.004, 12], { currency: "USD" }, ["$0.004", "$12.00"]],
    [[10482], { heading: "customerId" }, ["10482"]],
    [[10482], { heading: "Revenue this year" }, ["10,482"]],
    [
      ["2027-01-01T03:00:00Z", "2027-01-01T03:00"],
      { type: "date" },
      ["Dec 31, 2026", "Jan 1, 2027"],
    ],
    [["09:30", "soon"], { type: "time" }, ["9:30 AM", "soon"]],
  ];
  for (const [values, spec, shown] of cases) assert.deepEqual(texts(values, spec), shown);
  const written = (heading, ...cells) => {
    const { text } = readColumn(
      { heading, field: "1" },
      cells.map((cell) => ["", cell]),
      german,
    );
    return cells.map((_, row) => text(row));
  };
  assert.deepEqual(written("Salary", "132000", "5.5"), ["132.000,0", "5,5"]);
  assert.deepEqual(written("Postcode", "10115"), ["10115"]);
  assert.deepEqual(written("Preis", "1.250", "12000"), ["1.250", "12000"]);
  assert.deepEqual(written("Card", "4111111111111111111"), ["4111111111111111111"]);
  assert.deepEqual(texts([1234.5], { currency: "EUR" }, german), ["1.234,50 €"]);
  assert.deepEqual(texts(["2027-01-01T23:30:00Z"], {}, german), ["02.01.2027, 00:30"]);
});

test("a field is a path into a row, and never reaches what all objects have", () => {
  const rows = [{ id: 10482, who: { first: "Ada", last: "King" } }];
  const read = (field) => readColumn({ field }, rows, english).text(0);
  assert.deepEqual([["who/first", "who/last"], "id", "constructor"].map(read), [
    "Ada King",
    "10482",
    "",
  ]);
});

test("amounts in text are read only if they share a unit and a notation", () => {
  const sizes = (values, l10n = english) => readAmounts(values, l10n).sizes;
  assert.deepEqual(sizes(["€1,250.00", "-€4.50", "—"]), [1250, -4.5, undefined]);
  assert.deepEqual(sizes(["1.250 €", "4,50 €"]), [1250, 4.5]);
  assert.deepEqual(sizes(["1.250 €", "980 €"]), [1250, 980]);
  assert.deepEqual(sizes(["$1,250", "$980"], german), [1250, 980]);
  assert.deepEqual(
    [english, german].map((l10n) => sizes(["1.250 kg"], l10n)[0]),
    [1.25, 1250],
  );
  const prices = new TableModel(
    rowsOf(["$950", "$12,000", "Free"]),
    [{ field: "0", total: "sum" }],
    english,
  );
  assert.equal(prices.total(prices.columns[0], [0, 1, 2]), "$12,950");
  for (const mixed of [
    ["5 GB", "1 TB"],
    ["$12", "Custom"],
    ["1.2.3", "1.10.0"],
    ["", "—"],
  ]) {
    assert.equal(readAmounts(mixed, english), undefined);
  }
});

test("a typed number is read as its user means it", () => {
  const typed = ["12,5", "12.5", "1.000", "-,5", "7,", "１２", "١٢", "12 kg", "1,2,3", ""];
  assert.deepEqual(
    typed.map((text) => readTypedNumber(text, german)),
    [12.5, 12.5, 1000, -0.5, 7, 12, 12, undefined, undefined, undefined],
  );
  assert.equal(readTypedNumber("1.000", english), 1);
});

test("a row with no id is known by its cells, and never by its place", () => {
  const model = new TableModel(rowsOf(["b", "a", "b"]), [{ field: "0" }], english);
  assert.deepEqual(
    [0, 1, 2].map((row) => model.keyOf(row)),
    ["b", "a", "b (2)"],
  );
});

function sorted(values, descending, l10n = english) {
  const model = new TableModel(rowsOf(values), [{ field: "0" }], l10n);
  const { matches } = model.page({ sort: { column: 0, descending }, search: "", page: 1 });
  return matches.map((row) => values[row]);
}

test("rows sort by size, time or the user's alphabet, with the empty ones last", () => {
  assert.deepEqual(sorted([10, null, -2, 9], false), [-2, 9, 10, null]);
  assert.deepEqual(sorted([10, null, -2, 9], true), [10, 9, -2, null]);
  assert.deepEqual(sorted(["$1,000", "$99.50"], false), ["$99.50", "$1,000"]);
  assert.deepEqual(sorted(["T-10", "", "t-9", "Ärger"], false), ["Ärger", "t-9", "T-10", ""]);
  assert.deepEqual(sorted(["Ärger", "Zoo"], false, new Localization({ locale: "sv" })), [
    "Zoo",
    "Ärger",
  ]);
  const moments = ["2027-01-01T01:00:00Z", "2027-01-01T02:00:00+05:00"];
  assert.deepEqual(sorted(moments, false), moments.toReversed());
});

test("a search narrows the pages, the totals and what the agent is told", () => {
  const rows = Array.from({ length: 25 }, (_, n) => ({
    n,
    who: n % 2 ? "José" : "Ada",
    sum: 1000 + n,
  }));
  const specs = [
    { heading: "Who", field: "who" },
    { heading: "Sum", field: "sum", total: "sum" },
  ];
  const model = new TableModel(rows, specs, english, { rowKey: "n" });
  const query = { sort: { column: 1, descending: true }, search: "JOSE", page: 9 };
  const report = model.report(query);
  assert.deepEqual(report, {
    sort: { column: 1, descending: true, heading: "Sum" },
    search: "JOSE",
    page: 2,
    matches: 12,
    keys: [3, 1],
    rows: ["José | 1,003", "José | 1,001"],
  });
  assert.deepEqual(queryOf(report), { ...query, page: 2 });
  assert.equal(model.total(model.columns[1], model.page(query).matches), "12,144");
  for (const search of ["1,024", "ada 1024"]) {
    assert.deepEqual(model.page({ search, page: 1 }).matches, [24]);
  }
});

test("in CSV a text stays text, and a number stays a number", () => {
  const values = ["=1+1", " @SUM(A1)", "-2+3", "a;=cmd", 'say "hi",\nthen go', "＝1", -5];
  const lines = [`"'+A"`, `"'=1+1"`, `"' @SUM(A1)"`, `"'-2+3"`, `"a;'=cmd"`];
  lines.push(`"say ""hi"",\nthen go"`, `"'＝1"`, "-5");
  const csv = toCsv([column(values, { heading: "+A" })], [...values.keys()], english);
  assert.equal(csv, `\uFEFF${lines.join("\r\n")}\r\n`);
  const cents = column([-1250], { currency: "EUR", divisor: 100 }, german);
  assert.equal(toCsv([cents, cents], [0], english), `\uFEFF"A","A"\r\n-12.5,-12.5\r\n`);
  const inGerman = toCsv([cents, column(["1.5,=cmd"])], [0], german);
  assert.equal(inGerman, `\uFEFF"A";"A"\r\n-12,5;"1.5,'=cmd"\r\n`);
});

function plot(xs, ys, options = {}) {
  const series = ys.map((values, index) => ({
    index,
    column: column(values, { secondAxis: index === options.second }),
  }));
  return layOutPlot(column(xs), series, { kind: "line", width: 600, l10n: english, ...options });
}
const pathOf = ({ marks }, shape) => marks.find((mark) => mark.shape === shape).path;
const labelsOf = ({ labels }, anchor) => labels.filter((label) => label.anchor === anchor);

test("a missing value is a gap in a line, and a value between two gaps is a dot", () => {
  const days = Array.from({ length: 40 }, (_, day) => `Day ${day}`);
  const drawn = plot(days, [days.map((_, day) => (day === 10 || day === 12 ? null : day))]);
  assert.equal(pathOf(drawn, "line").match(/M/g).length, 3);
  assert.equal(pathOf(drawn, "dots").match(/M/g).length, 1);
});

test("on a time axis rows lie by their time, and ticks follow the user's clock", () => {
  const drawn = plot(["2027-01-11", "2027-01-01", "2027-01-02"], [[1, 2, 3]]);
  assert.deepEqual(drawn.rows, [1, 2, 0]);
  assert.deepEqual(plot(["51", "52", "1"], [[1, 2, 3]]).rows, [0, 1, 2]);
  const [first, second, last] = drawn.rows.map((row) => drawn.highlight(row).at.x);
  assert.equal(Math.round((last - first) / (second - first)), 10);

  const day = plot(["2027-01-01T08:00:00Z", "2027-01-02T08:00:00Z"], [[1, 2]]);
  const [tick] = labelsOf(day, "middle");
  assert.deepEqual([tick.text, tick.x], ["Jan 1", day.highlight(0).at.x]);
});

test("stacks pile up on each side of zero, and a second axis shares the grid", () => {
  const stacked = plot(["a"], [[30], [-10], [10]], { kind: "bar", stacked: true });
  const ticks = labelsOf(stacked, "end").map(({ text }) => text);
  assert.deepEqual([ticks[0], ticks.at(-1)], ["-10", "40"]);

  const both = plot(
    ["a", "b"],
    [
      [10, 140],
      [0.1, 0.23],
    ],
    { kind: "bar", second: 1 },
  );
  const heights = (anchor) => labelsOf(both, anchor).map(({ y }) => y);
  assert.deepEqual(heights("start"), heights("end"));
});

test("whatever the values, every mark of a chart lies inside it", () => {
  const samples = [
    [0, 0],
    [5, 5],
    [-3, -3],
    [-7, 1e12],
    [1e-9, 3e-9],
    [null, null],
    [null, 4],
  ];
  for (const kind of ["bar", "line", "area", "scatter"]) {
    for (const [first, second] of samples.flatMap((a) => samples.map((b) => [a, b]))) {
      for (const options of [{ stacked: true }, { second: 1 }]) {
        const drawn = plot([3, 3], [first, second], { kind, ...options });
        const what = JSON.stringify([kind, first, second, options]);
        assert.doesNotMatch(JSON.stringify(drawn), /NaN|Infinity|null/, what);
        for (const { x, y } of drawn.rows.flatMap((row) => drawn.highlight(row).dots)) {
          assert.ok(x >= 0 && x <= 600 && y >= 0 && y <= drawn.height, what);
        }
      }
    }
  }
});

test("a pie has no slice for a value that is missing or below zero", () => {
  const slices = layOutPie(column([3, -1, null, 1]), true);
  assert.deepEqual(
    slices.map(({ share }) => share),
    [0.75, undefined, undefined, 0.25],
  );
  assert.deepEqual(
    slices.map(({ path }) => path !== ""),
    [true, false, false, true],
  );
});

test("a note's sign or arrow is its trend", () => {
  assert.deepEqual(["+6% MoM", "▼ 3.1%", "- see below"].map(readTrend), [
    { trend: "up", text: "+6% MoM" },
    { trend: "down", text: "3.1%" },
    { trend: undefined, text: "- see below" },
  ]);
});

test("the server's check messages are translated, and an agent's own are not", () => {
  assert.equal(
    checkMessage("Enter at least 10 characters.", german),
    "Geben Sie mindestens 10 Zeichen ein.",
  );
  assert.equal(checkMessage("Enter 0.5 or more.", german), "Geben Sie mindestens 0,5 ein.");
  assert.equal(checkMessage("Enter exactly 5 digits", german), "Enter exactly 5 digits");
});
