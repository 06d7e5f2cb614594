// Our A2A endpoint, driven by the official SDK's client.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { after, before, describe, test } from "node:test";

import { SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";

import { program } from "../../scripts/programs.mjs";
import { reserve, startShop } from "./shop.mjs";

let shop, client;

const request = (part, ids = {}, configuration = undefined) =>
  SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: "ROLE_USER", parts: [part], ...ids },
    configuration,
  });
const artifact = (task, name) =>
  task.artifacts.find((one) => one.name === name).parts[0].content.value;

async function all(stream) {
  const payloads = [];
  for await (const { payload } of stream) payloads.push(payload);
  return payloads;
}

describe("the A2A endpoint", { timeout: 120_000 }, () => {
  before(async () => {
    shop = await startShop("0");
    client = await new ClientFactory().createFromUrl(shop.url);
  });
  after(() => shop.remove());

  test("answers a message with a task of text and A2UI, which can be got again", async () => {
    const task = await client.sendMessage(request({ text: "Show desk lamps with warm light" }));

    assert.equal(task.status.state, TaskState.TASK_STATE_COMPLETED);
    assert.match(artifact(task, "text"), /6 desk lamps/);
    assert.ok(artifact(task, "a2ui").some((message) => message.createSurface));
    assert.deepEqual(await client.getTask({ id: task.id }), task);
    await assert.rejects(client.getTask({ id: randomUUID() }), { name: "TaskNotFoundError" });
  });

  test("streams pieces that add up to the task", async () => {
    const [first, ...rest] = await all(client.sendMessageStream(request({ text: "pendants" })));

    const pieces = (name) =>
      rest
        .filter(({ value }) => value.artifact?.name === name)
        .flatMap(({ value }) => value.artifact.parts[0].content.value);
    const task = await client.getTask({ id: first.value.id });
    assert.equal(pieces("text").join("").trim(), artifact(task, "text"));
    assert.ok(pieces("a2ui").some((message) => message.createSurface));
    assert.equal(rest.at(-1).value.status.state, TaskState.TASK_STATE_COMPLETED);
  });

  test("takes a click, and asks for approval as input", async () => {
    const shown = await client.sendMessage(request({ text: "Tell me about Ledger" }));
    const data = [{ version: "v0.9.1", action: reserve(artifact(shown, "a2ui")) }];
    const { contextId } = shown;

    const asking = await client.sendMessage(
      request({ data, mediaType: "application/a2ui+json" }, { contextId }),
    );
    assert.equal(asking.status.state, TaskState.TASK_STATE_INPUT_REQUIRED);
    const [headline, { content }] = asking.status.message.parts;
    assert.equal(headline.content.value, "Reserve the lamp “ledger” for €129.00");
    const { approvalId } = content.value;
    const done = await client.sendMessage(
      request({ data: { approvalId, decision: "approve" } }, { taskId: asking.id }),
    );
    assert.match(JSON.stringify(artifact(done, "a2ui")), /GW-\d+/);
  });

  test("has cards that `check --url` finds equal to the config, or not", async () => {
    const check = ["check", "--config", shop.config, "--url", shop.url];
    assert.match(String(execFileSync(program("lamp-shop"), check)), /ok +card of shop/);

    const env = { ...process.env, SURFACED_AGENTS__SHOP__DESCRIPTION: "Sells chairs." };
    const { status, stdout } = spawnSync(program("lamp-shop"), check, { env });
    assert.equal(status, 1);
    assert.match(String(stdout), /Sells chairs/);
  });

  test("lets a client subscribe to a task under way, and cancel it", async () => {
    await shop.restart({ LAMP_SHOP_PAUSE_MS: "600000" });
    const { id } = await client.sendMessage(
      request({ text: "pendants" }, {}, { returnImmediately: true }),
    );
    const stream = client.resubscribeTask({ id });
    assert.equal((await stream.next()).value.payload.value.id, id);

    assert.equal((await client.cancelTask({ id })).status.state, TaskState.TASK_STATE_CANCELED);
    assert.equal((await all(stream)).at(-1).value.status.state, TaskState.TASK_STATE_CANCELED);
  });
});
