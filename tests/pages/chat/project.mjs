// A server with both whole chats: `init`'s page at /lit.html, and the React example at /.

import { once } from "node:events";
import { cp, mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";

import { startModel } from "../../../scripts/model.mjs";
import { DevServer, root } from "../../../scripts/programs.mjs";

export const catalogId = "urn:surfaced:catalog:rich:v1";
export const CHATS = { Lit: "/lit.html", React: "/" };

const PROSE = `## Your plans
Prices are in [the guide](https://docs.example/guide), and not on [this page](https://made-up.example/?q=secret). ![A chart](/chart.png)

| Plan | Seats | Support | Storage | Price a month |
|---|--:|---|---|--:|
| Starter | 3 | Community | 10 GB | €0 |
| Business | 50 | Telephone | 2 TB | €490 |

Change it with \`plans set\`:

\`\`\`sh
plans set --account nordwerk --plan business --seats 50 --starting 2027-02-01 --confirm
\`\`\`

- It starts **next month**.
- You can go back at any time.`;

const message = (kind, surfaceId, body) => ({ version: "v0.9.1", [kind]: { surfaceId, ...body } });
const text = (id, words) => ({ id, component: "Text", text: words });
const call = (id, name, args) => text(id, { call: name, args, returnType: "string" });
const column = (...children) => ({ id: "root", component: "Column", children });
const button = (id, label, context) => [
  { id, component: "Button", child: `${id}_label`, action: { event: { name: id, context } } },
  text(`${id}_label`, label),
];

export function block(id, components, value = {}) {
  const messages = [
    message("deleteSurface", id),
    message("createSurface", id, { catalogId }),
    message("updateDataModel", id, { value }),
    message("updateComponents", id, { components }),
  ];
  return `<a2ui-json>${JSON.stringify(messages)}</a2ui-json>`;
}

const PAGER = [
  column("page", "only", "next_page", "broken"),
  call("page", "formatString", { value: "Page ${/page}" }),
  { id: "only", component: "TextField", label: "Only", value: { path: "/only" } },
  ...button("next_page", "Next page", { page: { path: "/page" } }),
  ...button("broken", "Broken", {}),
];

const FORMATS = [
  column("price", "day", "time", "usual", "link"),
  call("price", "formatCurrency", { value: 1234.5, currency: "EUR" }),
  call("day", "formatDate", { value: "2027-03-01", format: "d MMMM" }),
  call("time", "formatDate", { value: "2027-03-01T23:30:00Z", format: "d MMMM HH:mm" }),
  call("usual", "formatDate", { value: "2027-03-01T23:30:00Z", format: "d MMM yyyy, HH:mm" }),
  text("link", "Read [the guide](https://docs.example/guide)."),
];

const CHART = {
  id: "root",
  component: "Chart",
  kind: "bar",
  rows: [["May", 3]],
  columns: [
    { heading: "Month", field: "0" },
    { heading: "Orders", field: "1" },
  ],
};

function decide({ request, said, results }) {
  const draft = `The first part.\n${block("draft", [text("root", "A draft")])}`;
  const showView = { view: "pager", surfaceId: "pager", data: { page: 1 } };
  if (said.includes("plans")) return PROSE;
  if (said.includes("formats")) return `Here.\n${block("formats", FORMATS)}`;
  if (said.includes("pages")) return `<a2ui-json>${JSON.stringify({ showView })}</a2ui-json>`;
  if (said.includes("chart")) return block("chart", [CHART]);
  if (said.includes("slowly")) return { partial: draft };
  if (said.includes("at length")) return { partial: draft, isCutOff: true };
  if (said.includes("badly")) return block("bad", [{ id: "root", component: "Text" }]);
  if (said.includes("local time")) return /For the user.*\n.*/.exec(request)[0];
  if (said.includes("Refund") && results.length === 0 && !request.includes('"outcome"')) {
    return ["refund", { invoice_id: "INV-7", amount_cents: 8000, intent: "It was paid twice" }];
  }
  return "Very well.";
}

/** `decideFirst` answers for the model, or leaves that to the usual answers by giving nothing. */
export async function startProject(decideFirst = () => {}) {
  const tools = createServer(async (request, response) => {
    const { page = 0 } = (await json(request)).arguments;
    response.end(JSON.stringify({ page: page + 1 }));
  });
  await once(tools.listen(0, "127.0.0.1").unref(), "listening");
  const folder = await mkdtemp(join(tmpdir(), "surfaced-chats-"));
  await cp(join(root, "examples/react/dist"), join(folder, "public"), { recursive: true });
  await cp(join(root, "src/cli/project/public/index.html"), join(folder, "public/lit.html"));
  await mkdir(join(folder, "views"));
  await cp(join(import.meta.dirname, "handbook"), join(folder, "handbook"), { recursive: true });
  const pager = { description: "Pages.", data_schema: {}, components: PAGER };
  await writeFile(join(folder, "views/pager.json"), JSON.stringify(pager));
  const answer = (given) => {
    // `said` is the last section of the request, which has the user's own words.
    const asked = { ...given, said: given.request.slice(given.request.lastIndexOf("\n# ")) };
    return decideFirst(asked) ?? decide(asked);
  };
  const config = (await readFile(join(import.meta.dirname, "surfaced.toml"), "utf8"))
    .replace("MODEL_URL", await startModel(answer))
    .replaceAll("TOOL_URL", `http://127.0.0.1:${tools.address().port}`);
  await writeFile(join(folder, "surfaced.toml"), config);
  const server = await DevServer.start("surfaced", join(folder, "surfaced.toml"));
  return Object.assign(server, { project: folder });
}
