// What a live dashboard costs: its model request, a change of its filter, and keeping it fresh.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json as readJson } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { invoices } from "../../examples/billing/data.mjs";
import { inParallel, json, quantile, readEvents, within } from "../load.mjs";
import { modelAgent } from "../model.mjs";
import { scaled } from "../options.mjs";
import { countCpu, running, wholeCpu } from "../processes.mjs";
import { atLeast, atMost } from "../rows.mjs";
import { Surfaced } from "../surfaced.mjs";
import { countTokens } from "../tokens.mjs";

const CHANGES = scaled(400);
const DASHBOARDS = scaled(1000);
const EVERY_SECONDS = 10;
const ROUNDS = scaled(3);
const ALL = [...invoices.values()].map(({ invoice }) => invoice);

const settings = (url) => `${modelAgent("live")}tools = ["list_invoices", "refund"]
[tools.list_invoices]
description = "Lists a page of invoices."
url = "${url}"
effect = "read"
input_schema = { type = "object" }
[tools.refund]
description = "Pays an invoice back."
url = "${url}"
effect = "write"
input_schema = { type = "object" }
verify.result_schema = { type = "object" }
`;

/** Gives 25 of the example's invoices for a status. */
async function openTool() {
  const pageOf = (items) => JSON.stringify({ items: items.slice(0, 25), total: items.length });
  const pages = new Map([[undefined, pageOf(ALL)]]);
  for (const status of ["open", "paid"]) {
    pages.set(status, pageOf(ALL.filter((one) => one.status === status)));
  }
  const tool = { calls: 0 };
  const server = createServer(async (request, response) => {
    tool.calls++;
    response.end(pages.get((await readJson(request)).arguments.status));
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(tool, { url: `http://127.0.0.1:${server.address().port}` });
}

/** From the request to the event that has the other rows, and the tool's own time, each at p50. */
async function timeFilter(dialog, tool) {
  const stream = await dialog.follow();
  let onRefreshed;
  const read = (type, data) => type === "ui.refreshed" && onRefreshed(data, performance.now());
  readEvents(stream, read).catch(() => {});
  const [whole, alone] = [[], []];
  for (let change = 0; change < CHANGES; change++) {
    const status = change % 2 ? "open" : "paid";
    const shown = new Promise((resolve) => (onRefreshed = (...event) => resolve(event)));
    const body = { data_model: { status } };
    const began = performance.now();
    await json(dialog.url("/surfaces/invoices/refresh"), { headers: dialog.headers, body });
    const [data, at] = await within(10, "a refresh", shown);
    if (!data.includes(ALL.find((one) => one.status === status).id)) throw new Error(data);
    whole.push(at - began);
    const called = performance.now();
    await json(tool.url, { body: { arguments: { status } } });
    alone.push(performance.now() - called);
  }
  stream.destroy();
  return [whole, alone].map((times) => quantile(times, 0.5));
}

async function watchMany(ours, tool, message) {
  const streams = await inParallel(8, DASHBOARDS, async (index) => {
    const dialog = await ours.dialog(index, "live");
    await dialog.post({ prefer: "wait=30" }, message);
    return (await dialog.follow()).on("error", () => {}).resume();
  });
  const stored = async () =>
    Number(
      await ours.sql(`SELECT (SELECT sum(version) FROM surfaced.logs)
        + (SELECT count(*) FROM surfaced.events) + (SELECT count(*) FROM surfaced.refreshes)`),
    );
  await sleep(1000 * EVERY_SECONDS);
  const [before, calls] = [await stored(), tool.calls];
  const [cpuSpent, began] = [countCpu(ours.meters), performance.now()];
  await sleep(1000 * EVERY_SECONDS * ROUNDS);
  const cores = wholeCpu(cpuSpent()) / (performance.now() - began);
  const made = (tool.calls - calls) / (DASHBOARDS * ROUNDS);
  const rows = [
    atMost(`${DASHBOARDS} dashboards that refresh every ${EVERY_SECONDS} s: cores`, cores, 0.2),
    atLeast("fetches, as a share of those due", made, 0.95),
    atMost("rows and changes that they store", (await stored()) - before, 0),
  ];
  for (const stream of streams) stream.destroy();
  return rows;
}

export async function live(stage) {
  const { model } = stage;
  const tool = await openTool();
  const file = new URL("../../examples/billing/dashboard.txt", import.meta.url);
  const dashboard = await readFile(file, "utf8");
  const showing = (text) => model.messageFor((reply) => reply.end(text));
  const ours = await Surfaced.install(stage, "live", settings(tool.url));
  ours.catalogIds = ["urn:surfaced:catalog:rich:v1"];
  return running([ours], async () => {
    const [dialog, calls] = [await ours.dialog(0, "live"), model.calls];
    await dialog.post({ prefer: "wait=30" }, showing(dashboard));
    const [whole, alone] = await timeFilter(dialog, tool);
    const polled = showing(dashboard.replace(/every=\d+/, `every=${EVERY_SECONDS}`));
    return [
      atMost("a live dashboard: model requests", model.calls - calls, 1),
      atMost("its output tokens", countTokens([dashboard]), 149),
      { what: "a change of its filter, p50 ms", ours: whole },
      atMost("more than the tool takes, ms", whole - alone, 10),
      ...(await watchMany(ours, tool, polled)),
    ];
  });
}
