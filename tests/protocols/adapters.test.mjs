// Our `ag-ui` and `a2a` adapters, against agents built on those projects' own packages.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { after, before, describe, test } from "node:test";

import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import { EventEncoder } from "@ag-ui/encoder";
import { SurfacedClient } from "@surfaced/client";
import express from "express";

import { DevServer } from "../../scripts/programs.mjs";

const BASIC = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
const asked = [];
const agentSide = new EventEmitter();

/** What either agent does with a prompt. `null` is to hang. */
function answerTo(prompt) {
  if (prompt.endsWith("Hang")) return null;
  const component = prompt.endsWith("Blunder") ? "Banner" : "Text";
  const components = [{ id: "root", component, text: "From outside" }];
  return {
    text: prompt.includes("# Why it was refused") ? "Mended." : "Here.",
    a2ui: [
      { version: "v0.9", createSurface: { surfaceId: "note", catalogId: BASIC } },
      { version: "v0.9", updateComponents: { surfaceId: "note", components } },
    ],
  };
}

function agUiAgent({ body: { threadId, runId, messages, forwardedProps } }, response) {
  asked.push(forwardedProps.surfaced);
  const encoder = new EventEncoder();
  response.type(encoder.getContentType());
  const emit = (type, fields) => response.write(encoder.encode({ type, ...fields }));
  emit("RUN_STARTED", { threadId, runId });
  const answer = answerTo(messages[0].content);
  if (!answer) {
    response.on("close", () => agentSide.emit("cancelled"));
    return agentSide.emit("hanging");
  }
  emit("TEXT_MESSAGE_START", { messageId: "m", role: "assistant" });
  emit("TEXT_MESSAGE_CONTENT", { messageId: "m", delta: answer.text });
  emit("TEXT_MESSAGE_END", { messageId: "m" });
  const content = { a2ui_operations: answer.a2ui };
  emit("ACTIVITY_SNAPSHOT", { messageId: "s", activityType: "a2ui-surface", content });
  emit("RUN_FINISHED", { threadId, runId });
  response.end();
}

const status = (taskId, contextId, state) =>
  AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status: { state } }));

const a2aAgent = {
  async execute({ taskId, contextId, userMessage }, bus) {
    asked.push(userMessage.metadata.surfaced);
    const working = { id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } };
    bus.publish(AgentEvent.task(Task.fromJSON(working)));
    const answer = answerTo(userMessage.parts[0].content.value);
    if (answer) {
      const parts = [
        { text: answer.text },
        { data: answer.a2ui, mediaType: "application/a2ui+json" },
      ];
      const update = { taskId, contextId, artifact: { artifactId: "answer", parts } };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
    } else {
      agentSide.emit("hanging");
      await once(agentSide, "cancelled");
    }
    bus.publish(status(taskId, contextId, answer ? "TASK_STATE_COMPLETED" : "TASK_STATE_CANCELED"));
    bus.finished();
  },
  cancelTask: async () => void agentSide.emit("cancelled"),
};

function serveA2a(app, url, path, streaming) {
  const card = AgentCard.fromJSON({
    name: path,
    supportedInterfaces: [{ url: url + path, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming },
  });
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), a2aAgent);
  app.use(
    `${path}/.well-known/agent-card.json`,
    agentCardHandler({ agentCardProvider: requestHandler }),
  );
  app.use(path, jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
}

/** As A2UI's sample agents: it draws only for the exact extension and catalog that it knows. */
function serveEarlierA2a(app, url, path) {
  const uri = "https://a2ui.org/a2a-extension/a2ui/v0.9";
  const catalogId = "https://a2ui.org/specification/v0_9/basic_catalog.json";
  const card = { url: url + path, capabilities: { extensions: [{ uri }] } };
  app.get(`${path}/.well-known/agent-card.json`, (_, response) => response.json(card));
  app.post(path, express.json(), ({ body: { id, params }, headers }, response) => {
    const known = params.message.metadata.a2uiClientCapabilities["v0.9"]?.supportedCatalogIds;
    const draws = headers["x-a2a-extensions"] === uri && known?.includes(catalogId);
    const { a2ui } = answerTo("Draw");
    a2ui[0].createSurface.catalogId = catalogId;
    const metadata = { mimeType: "application/json+a2ui" };
    const parts = draws
      ? a2ui.map((data) => ({ kind: "data", data, metadata }))
      : [{ kind: "text", text: "Only text." }];
    const last = { state: "input-required", message: { role: "agent", parts } };
    response.json({ jsonrpc: "2.0", id, result: { kind: "task", id: "t", status: last } });
  });
}

describe("an agent that runs elsewhere", { timeout: 120_000 }, () => {
  const adapters = { "ag-ui": "ag-ui", a2a: "a2a", "a2a-polled": "a2a" };
  let agents, server, client;

  before(async () => {
    const app = express().post("/ag-ui", express.json(), agUiAgent);
    await once((agents = app.listen(0, "127.0.0.1")), "listening");
    const url = `http://127.0.0.1:${agents.address().port}`;
    serveA2a(app, url, "/a2a-polled", false);
    serveA2a(app, url, "/a2a", true);
    serveEarlierA2a(app, url, "/earlier");
    const tables = Object.entries({ ...adapters, earlier: "a2a" }).map(
      ([name, adapter]) => `[agents.${name}]\nadapter = '${adapter}'\nbase_url = '${url}/${name}'`,
    );
    server = await DevServer.of({
      "surfaced.toml": ["default_agent = 'a2a'", ...tables].join("\n"),
    });
    client = new SurfacedClient({ baseUrl: server.url });
  });
  after(async () => {
    await server.remove();
    agents.close();
  });

  async function ended(agent, text) {
    const { id } = await client.generate({ agent, text });
    for await (const _ of client.runEvents(id));
    return client.getRun(id);
  }

  test("an A2A agent that offers only A2UI 0.9 is asked in that", async () => {
    const { result } = await ended("earlier", "Draw");
    assert.match(JSON.stringify(result.a2ui), /From outside/);
  });

  for (const agent of Object.keys(adapters)) {
    test(`${agent}: its text and UI become a run's result`, async () => {
      const { result } = await ended(agent, "Draw");
      assert.equal(result.text, "Here.");
      assert.match(JSON.stringify(result.a2ui), /From outside/);
    });

    test(`${agent}: invalid UI goes back to it for repair`, async () => {
      const { result, rejections } = await ended(agent, "Blunder");
      assert.equal(result.text, "Mended.");
      assert.match(rejections[0].problems[0], /Banner/);
      const [first, second] = asked.slice(-2);
      assert.deepEqual([first.input.text, second.input, second.repair], ["Blunder", null, true]);
    });

    test(`${agent}: a cancel reaches it`, async () => {
      const [hanging, cancelled] = [once(agentSide, "hanging"), once(agentSide, "cancelled")];
      const { id } = await client.generate({ agent, text: "Hang" });
      await hanging;
      assert.equal((await client.cancelRun(id)).status, "cancelled");
      await cancelled;
    });
  }
});
