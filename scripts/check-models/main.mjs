// Takes one dialog through llama.cpp, and through each of the four APIs of LiteLLM's proxy: a read,
// a screen, an approved write, and then more text than the model's window holds.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { DevServer, program } from "../programs.mjs";
import { install, startLiteLlm, startLlama } from "./servers.mjs";

const WINDOW = 8192;
const LONG_TURNS = 12;

const call = (name, input) =>
  `<tool_call>\n{"name": "${name}", "arguments": ${JSON.stringify(input)}}\n</tool_call>`;
function screen(word) {
  const [version, surfaceId] = ["v0.9.1", word];
  const catalogId = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
  const components = [{ id: "root", component: "Text", text: word }];
  const messages = [
    { version, createSurface: { surfaceId, catalogId } },
    { version, updateComponents: { surfaceId, components } },
  ];
  return `Here is ${word}.\n<a2ui-json>${JSON.stringify(messages)}</a2ui-json>`;
}

/** For the words in a request: the model's call, a part of that call's result, and its answer. */
const SCRIPT = [
  ["This is a check", call("get_check_word", {}), "lantern", screen("lantern")],
  ["Find me a lamp", call("search", { q: "desk" }), "Heron", screen("Heron")],
  ["Order that one", call("order", { lamp: "l-19" }), "Heron", "Your order has been placed."],
];
const OTHERWISE = "I have read all of that with care.";

function choose({ messages, tools }) {
  // A request for a summary has no tools.
  if (!tools?.length) return OTHERWISE;
  const request = messages.findLastIndex(({ role }) => role === "user");
  const [asked, results] = [messages[request], messages.slice(request + 1)].map((part) =>
    JSON.stringify(part),
  );
  // Earlier turns may be quoted above the date.
  const message = asked.split("# Date").at(-1);
  const [, first, result, answer] = SCRIPT.find(([words]) => message.includes(words)) ?? [];
  return (results.includes(result) ? answer : first) ?? OTHERWISE;
}

const toolCalls = [];
const shop = createServer((request, response) => {
  toolCalls.push(request.url);
  response.end(JSON.stringify({ id: "l-19", name: "Heron" }));
});
await once(shop.listen(0, "127.0.0.1"), "listening");
const tool = (name, effect, argument) => `
[tools.${name}]
description = "The shop's ${name}."
url = "http://127.0.0.1:${shop.address().port}/${name}"
effect = "${effect}"
input_schema = { type = "object", properties = { ${argument} = { type = "string" } } }
verify = { result_schema = { required = ["id"] } }`;

async function talk(server, llama) {
  const send = async (path, body) => {
    const headers = { "content-type": "application/json" };
    const options = body && { method: "POST", headers, body: JSON.stringify(body) };
    const reply = await fetch(`${server.url}/v1/${path}`, options);
    assert.ok(reply.ok, await reply.clone().text());
    return reply.json();
  };
  const dialog = await send("dialogs", {});
  const say = async (text) => {
    let run = await send(`dialogs/${dialog.id}/commands`, { type: "message", text });
    for (; run.status !== "completed"; run = await send(`runs/${run.id}`)) {
      assert.ok(!run.error, JSON.stringify(run.error));
      if (run.status === "waiting_approval") {
        await send(`runs/${run.id}/approvals/${run.approval.id}`, { decision: "approve" });
      }
      await sleep(100);
    }
    return run;
  };

  const found = await say("Find me a lamp");
  assert.match(JSON.stringify(found.result.a2ui), /Heron/);
  assert.equal((await say("Order that one")).result.text, "Your order has been placed.");
  llama.overflows = 0;
  for (let turn = 1; turn <= LONG_TURNS; turn++) {
    const page = `Page ${turn}. ${"The lamp must be delivered to the second floor. ".repeat(90)}`;
    assert.equal((await say(page)).result.text, OTHERWISE);
  }
  assert.deepEqual(toolCalls, ["/search", "/order"]);
  assert.ok(llama.overflows > 0, "the window never overflowed");
  return `${llama.overflows} overflows; the first turn used ${JSON.stringify(found.usage)}`;
}

async function check(agent, llama) {
  toolCalls.length = 0;
  const common = `model = "tiny"\napi_key_env = "PROXY_KEY"\ntools = ["search", "order"]`;
  const tools = tool("search", "read", "q") + tool("order", "write", "lamp");
  const server = await DevServer.of({
    "surfaced.toml": `[agents.a]\n${common}\n${agent}${tools}`,
  });
  try {
    const env = { ...process.env, DATABASE_URL: server.databaseUrl };
    const live = spawn(program("surfaced"), ["check", "--live", "--config", server.config], {
      env,
    });
    assert.match(await text(live.stdout), /^ok +live request/m);
    return await talk(server, llama);
  } finally {
    await server.remove();
  }
}

install();
const lines = [OTHERWISE, ...SCRIPT.flatMap(([, first, , answer]) => [first, answer])];
const llama = await startLlama({ window: WINDOW, lines, choose });
process.env.PROXY_KEY = `sk-${randomBytes(32).toString("hex")}`;
const liteLlm = await startLiteLlm(llama.url, process.env.PROXY_KEY);
const agents = {
  "llama.cpp": `adapter = "openai"\nbase_url = "${llama.url}/v1"`,
  "LiteLLM, Chat Completions": `adapter = "openai"\nbase_url = "${liteLlm}/v1"`,
  "LiteLLM, Responses": `adapter = "openai"\nbase_url = "${liteLlm}/v1"\napi = "responses"`,
  "LiteLLM, Anthropic": `adapter = "anthropic"\nbase_url = "${liteLlm}/v1"`,
  "LiteLLM, Gemini": `adapter = "gemini"\nbase_url = "${liteLlm}/v1beta"`,
};
for (const [name, agent] of Object.entries(agents)) {
  try {
    console.log(`ok      ${name}: ${await check(agent, llama)}`);
  } catch (error) {
    console.log(`FAILED  ${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
process.exit();
