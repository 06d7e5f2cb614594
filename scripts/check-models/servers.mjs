// llama.cpp and LiteLLM's proxy, installed under target/ and started on loopback.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { join, resolve } from "node:path";
import { json, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { freePort, root } from "../programs.mjs";

const tools = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "model-tools");
const here = (name) => join(import.meta.dirname, name);
const run = (program, ...args) =>
  String(execFileSync(program, args, { stdio: ["ignore", "pipe", "inherit"] }));
/** `<|endoftext|>`, which ends a response and is in no prompt. */
const END = 0;

export function install() {
  const [wanted, note] = [readFileSync(here("requirements.txt"), "utf8"), join(tools, "installed")];
  if (existsSync(note) && readFileSync(note, "utf8") === wanted) return;
  console.log(`Missing: llama.cpp and LiteLLM. Installing with micromamba and pip into ${tools}`);
  run("micromamba", "create", "-qyp", `${tools}/llama`, "-c", "conda-forge", "llama.cpp=*=cpu*");
  run("python3", "-m", "venv", `${tools}/python`);
  run(`${tools}/python/bin/pip`, "install", "-qr", here("requirements.txt"));
  writeFileSync(note, wanted);
}

async function start(program, args, healthPath, env = {}) {
  const port = await freePort();
  const child = spawn(program, [...args, "--host", "127.0.0.1", "--port", port], {
    env: { ...process.env, ...env },
  });
  process.on("exit", () => child.kill("SIGKILL"));
  let log = "";
  for (const output of [child.stdout, child.stderr]) output.on("data", (more) => (log += more));
  const [url, deadline] = [`http://127.0.0.1:${port}`, Date.now() + 180_000];
  while (!(await fetch(url + healthPath).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || Date.now() > deadline) throw new Error(`${program}:\n${log}`);
    await sleep(200);
  }
  return url;
}

/**
 * llama.cpp, with a model that says whichever of `lines` `choose(request)` picks. A relay in front
 * adds sampling settings to each request, and changes nothing else. So the template, the window,
 * the parsing of calls, the stream, the counts and the errors are all llama.cpp's own.
 */
export async function startLlama({ window, lines, choose }) {
  const thirds = (line) =>
    [0, 1, 2].map((n) => line.slice((line.length * n) / 3, (line.length * (n + 1)) / 3));
  const model = join(tools, "model.gguf");
  const python = `${tools}/python/bin/python`;
  const firstId = Number(run(python, here("make-model.py"), model, ...lines.flatMap(thirds)));
  const flags = ["-m", model, "-c", window, "-np", 1, "-t", 1, "--jinja"];
  const template = ["--chat-template-file", here("template.jinja")];
  const url = await start(`${tools}/llama/bin/llama-server`, [...flags, ...template], "/health");

  const llama = { overflows: 0 };
  const relay = createServer(async (incoming, response) => {
    // LiteLLM asks for a list of models, and does without.
    if (incoming.method !== "POST") return response.writeHead(404).end();
    const body = await json(incoming);
    const first = firstId + 3 * lines.indexOf(choose(body));
    // The most favoured token wins, and is then out of the running.
    const logit_bias = [first, first + 1, first + 2, END].map((id, n) => [id, 90 - 20 * n]);
    const sampling = { logit_bias, presence_penalty: 1000, temperature: 0 };
    const sent = forward(url + incoming.url, { method: "POST", agent: false });
    const [answer] = await once(sent.end(JSON.stringify({ ...body, ...sampling })), "response");
    response.writeHead(answer.statusCode, answer.headers);
    if (answer.statusCode === 200) return answer.pipe(response);
    const error = await text(answer);
    if (error.includes("exceed_context_size_error")) llama.overflows++;
    response.end(error);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  return Object.assign(llama, { url: `http://127.0.0.1:${relay.address().port}` });
}

/** LiteLLM's proxy, which serves the model at `upstream` as `tiny` in each provider's API. */
export function startLiteLlm(upstream, key) {
  const litellm_params = { model: "llamafile/tiny", api_base: `${upstream}/v1`, api_key: "none" };
  const config = join(tools, "litellm.yaml");
  const settings = { litellm_settings: { drop_params: true }, router_settings: { num_retries: 0 } };
  const model_list = [{ model_name: "tiny", litellm_params }];
  writeFileSync(config, JSON.stringify({ model_list, ...settings }));
  // It would fetch these from the internet.
  const lists = [
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
  ];
  return start(`${tools}/python/bin/litellm`, ["--config", config], "/health/liveliness", {
    ...Object.fromEntries(lists.map((list) => [`LITELLM_LOCAL_${list}`, "True"])),
    LITELLM_MASTER_KEY: key,
    // It would take a developer's database for its own.
    DATABASE_URL: undefined,
  });
}
