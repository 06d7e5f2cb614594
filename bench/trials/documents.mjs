// From the start of an upload until an agent has read the file's end, at two sizes of each kind.

import { csv, LAST, pdf, xlsx } from "../documents.mjs";
import { json, quantile, timeStream } from "../load.mjs";
import { modelAgent } from "../model.mjs";
import { scaled } from "../options.mjs";
import { atMost } from "../rows.mjs";
import { Surfaced } from "../surfaced.mjs";

const ROUNDS = 5;
const [PAGES, ROWS] = [scaled(200), 10 * scaled(10_000)];

// All rows become a stored result. They are sorted, so that the file's last is among those shown.
const allRows = (name) => ["read_sheet", { name, sort: "Nr", descending: true }];
const lastPage = (name, page) => ["read_file", { name, page }];

const KINDS = [
  { name: "a.pdf", make: pdf, call: lastPage, unit: "pages", usual: PAGES, small: PAGES },
  { name: "a.csv", make: csv, call: allRows, unit: "rows", usual: ROWS, small: ROWS / 10 },
  { name: "a.xlsx", make: xlsx, call: allRows, unit: "rows", usual: ROWS, small: ROWS / 10 },
];

export async function documents(stage) {
  const agent = `${modelAgent("reader")}builtins = ["files"]\n`;
  const ours = await (await Surfaced.install(stage, "documents", agent)).start();

  async function medianMs({ name, make, call }, size) {
    const [file, took] = [make(size), []];
    const body = stage.model.messageFor((reply) =>
      reply.toolResult
        ? reply.end(reply.toolResult.includes(LAST) ? "Found it." : reply.toolResult.slice(0, 200))
        : reply.callTool(...call(name, size)),
    );
    while (took.length < ROUNDS) {
      const { url, headers } = await ours.dialog(took.length, "reader");
      const began = performance.now();
      await json(url(`/files/${name}`), { method: "PUT", headers, body: file });
      await timeStream(url("/commands"), {
        headers,
        body,
        proof: "Found it.",
        last: "run.completed",
      });
      took.push(performance.now() - began);
    }
    return quantile(took, 0.5);
  }

  const rows = [];
  for (const kind of KINDS) {
    const { name, unit, usual, small } = kind;
    const [smallMs, largeMs] = [await medianMs(kind, small), await medianMs(kind, 10 * small)];
    rows.push(
      atMost(
        `${name.slice(2)} of ${usual} ${unit}: ready, p50 ms`,
        usual === small ? smallMs : largeMs,
        3000,
      ),
      atMost(`${10 * small} ${unit}, times as long as ${small}`, largeMs / smallMs, 12),
    );
  }
  await ours.stop();
  return rows;
}
