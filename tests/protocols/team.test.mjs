// Two of our agents and an outside one, on the official MCP SDK, do a task together.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { SurfacedClient } from "@surfaced/client";

import { startModel } from "../../scripts/model.mjs";
import { DevServer } from "../../scripts/programs.mjs";

/** The planner asks the specialist for lumens, then the supplier for a price, and reports both. */
function decide({ model, request, results }) {
  if (results.length > 0) return "Posted.";
  const { seq, sender, content } = JSON.parse(request.split("\n").at(-1));
  const post = (to, body, type) => [
    "post_message",
    { to: [to], content: body, type, references: [seq] },
  ];
  if (model === "specialist") return post(sender, { stage: "done", result: 600 }, "handoff");
  if (sender === "owner") return post("specialist", { stage: "offer", task: content }, "handoff");
  if (sender === "specialist") return post("supplier", { lumens: content.result });
  return post("owner", `It costs ${content.euros} euros.`);
}

test("a task goes through two agents and an outside client", { timeout: 120_000 }, async (t) => {
  const url = await startModel(decide);
  const agents = ["planner", "specialist"];
  const table = (name) =>
    `[agents.${name}]\nadapter = 'openai'\nmodel = '${name}'\nbase_url = '${url}'\nbuiltins = ['spaces']`;
  const server = await DevServer.of({
    "surfaced.toml": ["default_agent = 'planner'", ...agents.map(table)].join("\n"),
  });
  t.after(() => server.remove());
  const owner = new SurfacedClient({ baseUrl: server.url });
  const { id } = await owner.createSpace("Desk");
  for (const name of agents) {
    const dialog = await owner.createDialog({ agent: name });
    await owner.addNode(id, { kind: "agent", name, dialog_id: dialog.id });
  }
  const { token } = await owner.addNode(id, { kind: "outside", name: "supplier" });
  const supplier = new Client({ name: "supplier", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await supplier.connect(
    new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }),
  );
  t.after(() => supplier.close());
  const call = async (name, input) =>
    (await supplier.callTool({ name, arguments: input })).structuredContent;
  assert.equal((await supplier.listTools()).tools.length, 5);

  await owner.post(id, { content: "Light my desk", to: ["planner"] });
  for await (const { message } of owner.spaceEvents(id)) {
    if (message.to.includes("owner")) break;
    if (!message.to.includes("supplier")) continue;
    const [asked] = (await call("read_messages", { after: message.seq - 1 })).messages;
    const quote = {
      content: { euros: asked.content.lumens / 10 },
      to: [asked.sender],
      references: [asked.seq],
      key: "quote",
    };
    assert.deepEqual(await call("post_message", quote), await call("post_message", quote));
  }

  const { messages } = await call("read_thread", { seq: 6 });
  const senders = messages.map(({ sender }) => sender);
  assert.deepEqual(senders, ["owner", "planner", "specialist", "planner", "supplier", "planner"]);
  assert.equal(messages.at(-1).content, "It costs 60 euros.");
  const refused = await supplier.callTool({
    name: "post_message",
    arguments: { content: 1, to: ["x"] },
  });
  assert.equal(refused.isError, true);
});
