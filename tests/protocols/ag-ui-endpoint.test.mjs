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

  test("starts no dialog and no run for CopilotKit's suggestions", async () => {
    const client = new SurfacedClient({ baseUrl: shop.url });
    const before = await client.listDialogs();
    const toolChoice = { type: "function", function: { name: "copilotkitSuggest" } };

    const { outcome } = await run(connect(), { forwardedProps: { toolChoice } }, "Suggest more");

    assert.equal(outcome.type, "success");
    assert.deepEqual(await client.listDialogs(), before);
  });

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

    const restored = connect(agent.threadId);
    await run(restored);
    assert.deepEqual(prose(again), prose(agent));
    assert.equal(prose(restored).length, 2);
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
