// Our AG-UI endpoint, driven by the stock client. It checks the order of events itself.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { after, before, describe, test } from "node:test";

import { HttpAgent } from "@ag-ui/client";
import { SurfacedClient } from "@surfaced/client";

import { DevServer, program } from "../../scripts/programs.mjs";
import { reserve, startShop } from "./shop.mjs";

let shop;

const connect = (threadId = randomUUID(), headers = {}) =>
  new HttpAgent({ url: `${shop.url}/v1/agents/shop/ag-ui`, threadId, headers });

/** Returns the run's last event. */
async function run(agent, parameters = {}, text = undefined) {
  if (text) agent.addMessage({ id: randomUUID(), role: "user", content: text });
  let last;
  await agent.runAgent(parameters, { onEvent: ({ event }) => void (last = event) });
  return last;
}

const surfaces = ({ messages }) =>
  messages.filter(({ role }) => role === "activity").map(({ content }) => content.a2ui_operations);
const prose = ({ messages }) =>
  messages.filter(({ role }) => role !== "activity").map(({ role, content }) => [role, content]);
const click = (userAction) => ({ forwardedProps: { a2uiAction: { userAction } } });

const surfaced = (surfaced) => ({ forwardedProps: { surfaced } });
const answers = ({ messages }) => messages.filter(({ role }) => role === "assistant");

/** Returns once the server has accepted the message. */
async function begin(agent, options, text) {
  let ended;
  const runId = await new Promise((resolve, reject) => {
    agent.subscribe({ onRunStartedEvent: ({ event }) => resolve(event.metadata.surfaced.runId) });
    ended = run(agent, surfaced(options), text);
    ended.catch(reject);
  });
  return { runId, ended };
}

async function restored({ threadId }) {
  const fresh = connect(threadId);
  await run(fresh);
  return fresh;
}

async function assertAsStored(agent) {
  const stored = await restored(agent);
  const ids = ({ messages }) => messages.map(({ id }) => id).sort();
  assert.deepEqual(prose(agent), prose(stored));
  assert.deepEqual(ids(agent), ids(stored));
}

async function askToReserve() {
  const agent = connect();
  await run(agent, {}, "Tell me about Ledger");
  const { outcome } = await run(agent, click(reserve(surfaces(agent)[0])));
  assert.equal(outcome.type, "interrupt");
  return { agent, interrupt: outcome.interrupts[0] };
}

describe("the AG-UI endpoint", { timeout: 120_000 }, () => {
  before(async () => (shop = await startShop("0")));
  after(() => shop.remove());

  test("gives text and a surface, and restores both in a fresh client", async () => {
    const agent = connect();
    const { outcome } = await run(agent, {}, "Show desk lamps with warm light");

    assert.equal(outcome.type, "success");
    assert.match(prose(agent)[1][1], /6 desk lamps/);
    assert.match(JSON.stringify(surfaces(agent)), /createSurface.*Heron/);
    const fresh = connect(agent.threadId);
    await run(fresh);
    assert.deepEqual(prose(fresh), prose(agent));
    assert.match(JSON.stringify(surfaces(fresh)), /createSurface.*Heron/);
  });

  for (const approved of [true, false]) {
    test(`asks by an interrupt, and obeys approved: ${approved}`, async () => {
      const { agent, interrupt } = await askToReserve();
      assert.equal(interrupt.message, "Reserve the lamp “ledger” for €129.00");
      assert.equal(interrupt.metadata.intent, "Reserve one Ledger for €129");
      assert.deepEqual(interrupt.metadata.arguments, { lamp_id: "ledger", price_eur: 129 });

      const resume = [{ interruptId: interrupt.id, status: "resolved", payload: { approved } }];
      assert.equal((await run(agent, { resume })).outcome.type, "success");
      assert.equal(/GW-\d+/.test(JSON.stringify(surfaces(agent))), approved);
    });
  }

  test("refuses a click whose context was altered", async (t) => {
    t.mock.method(console, "error", () => {});
    const agent = connect();
    await run(agent, {}, "Tell me about Ledger");

    await assert.rejects(run(agent, click(reserve(surfaces(agent)[0], "heron"))), /invalid_action/);
  });

  test("runs a message once, however often the client sends it", async () => {
    const agent = connect();
    await run(agent, {}, "pendants");
    const again = connect(agent.threadId);
    again.addMessage(agent.messages[0]);
    await run(again);

    assert.deepEqual(prose(again), prose(agent));
    assert.equal(prose(await restored(agent)).length, 2);
  });

  test("leaves a cancelled message cancelled, and takes the same words anew", async (t) => {
    t.mock.method(console, "error", () => {});
    const agent = connect();
    let runId;
    agent.subscribe({
      onRunStartedEvent: ({ event }) => void (runId = event.metadata?.surfaced?.runId),
    });
    const [{ id: interruptId }] = (await run(agent, {}, "Reserve Heron")).outcome.interrupts;
    const first = runId;
    await new SurfacedClient({ baseUrl: shop.url }).cancelRun(first);

    const again = connect(agent.threadId);
    again.addMessage(agent.messages[0]);
    assert.notEqual((await run(again)).outcome?.type, "interrupt");

    const resume = [{ interruptId, status: "cancelled" }];
    assert.equal((await run(agent, { resume }, "Reserve Heron")).outcome.type, "interrupt");
    assert.notEqual(runId, first);
  });

  test("queues a message behind an open interrupt, and withdraws another", async () => {
    const { agent, interrupt } = await askToReserve();
    const [kept, dropped] = [connect(agent.threadId), connect(agent.threadId)];
    const keeping = await begin(kept, { when_busy: "queue" }, "pendants");
    const dropping = await begin(dropped, { when_busy: "queue" }, "floor lamps");

    const cancel = surfaced({ type: "cancel", run_id: dropping.runId });
    assert.equal((await run(connect(agent.threadId), cancel)).result.withdrawal.code, "cancelled");
    assert.equal((await dropping.ended).outcome.type, "cancelled");
    const resume = [{ interruptId: interrupt.id, status: "resolved", payload: { approved: true } }];
    await run(agent, { resume });

    assert.equal((await keeping.ended).outcome.type, "success");
    assert.deepEqual(prose(kept).at(-2), ["user", "pendants"]);
    await assertAsStored(kept);
  });

  for (const when_busy of ["steer", "interrupt"]) {
    test(`lets a message ${when_busy} over an open interrupt, and orders nothing`, async () => {
      const { agent, interrupt } = await askToReserve();
      const resume = [{ interruptId: interrupt.id, status: "cancelled" }];

      const { outcome } = await run(agent, { resume, ...surfaced({ when_busy }) }, "pendants");

      assert.equal(outcome.type, "success");
      assert.deepEqual(prose(agent).at(-2), ["user", "pendants"]);
      assert.doesNotMatch(JSON.stringify(surfaces(agent)), /GW-\d+/);
      await assertAsStored(agent);
    });
  }

  test("edits and regenerates when told to, and never for a shorter list", async () => {
    const agent = connect();
    await run(agent, {}, "Tell me about Ledger");
    await run(agent, {}, "pendants");
    agent.setMessages([]);
    await run(agent, {}, "floor lamps");
    const [first, second] = answers(await restored(agent));
    assert.equal(prose(await restored(agent)).length, 6);

    await run(agent, surfaced({ replaces: second.id }), "desk lamps");
    const asked = prose(agent).filter(([role]) => role === "user");
    assert.deepEqual(
      asked.map(([, text]) => text),
      ["Tell me about Ledger", "desk lamps"],
    );
    await assertAsStored(agent);

    await run(agent, surfaced({ type: "regenerate", replaces: first.id }));
    assert.deepEqual(prose(agent)[1], ["assistant", first.content]);
    assert.deepEqual(
      answers(agent).map(({ id }) => id === first.id),
      [false],
    );
    await assertAsStored(agent);
  });

  test("rates, forks, starts afresh and searches", async () => {
    const agent = connect();
    await run(agent, {}, "pendants for the zeppelin");
    await run(agent, surfaced({ fresh_context: true }), "floor lamps");
    const [first, second] = answers(agent);
    const result = async (request) => (await run(agent, surfaced(request))).result;

    const rated = await result({ type: "feedback", run_id: first.id, rating: "up" });
    assert.equal(rated.feedback.rating, "up");
    const { items } = await (
      await fetch(`${shop.url}/v1/dialogs/${rated.dialog_id}/messages`)
    ).json();
    assert.equal(items[1].fresh_context, true);
    const fork = await restored(await result({ type: "fork", before_run_id: second.id }));
    assert.deepEqual(prose(fork), prose(agent).slice(0, 2));
    const found = await result({ type: "search", q: "zeppelin" });
    assert.deepEqual(
      found.items.map(({ id }) => id),
      [fork.threadId, rated.dialog_id],
    );
  });

  test("keeps a thread's name to its owner", async () => {
    await run(connect("mine"), {}, "pendants");
    const env = { DATABASE_URL: shop.databaseUrl };
    const token = execFileSync(program("surfaced"), ["token", "create", "--user", "bob"], { env });

    const bobs = connect("mine", { authorization: `Bearer ${String(token).trim()}` });
    await run(bobs);
    assert.deepEqual(bobs.messages, []);
  });

  test("names the basic catalog as the client does", async (t) => {
    const server = await DevServer.of({
      "surfaced.toml": "[agents.a]\nadapter = 'scripted'\nreply_file = 'reply.txt'",
      "reply.txt": "<ui s>\n# Hello\n</ui>",
    });
    t.after(() => server.remove());
    const agent = new HttpAgent({ url: `${server.url}/v1/agents/a/ag-ui` });

    await run(agent, {}, "Hi");
    const { catalogId } = surfaces(agent)[0][0].createSurface;
    assert.equal(catalogId, "https://a2ui.org/specification/v0_9/basic_catalog.json");
  });
});
