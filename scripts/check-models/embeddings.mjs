// Has a worker download a real embedding model, and find passages by meaning in three languages.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { startModel } from "../model.mjs";
import { DevServer } from "../programs.mjs";

const PASSAGES = {
  "Can I get my money back?": "Refunds are paid to the original card within ten days.",
  "На кухне завелись тараканы.": "Обработка от насекомых проводится бесплатно.",
  "タバコはどこで吸えますか。": "喫煙は一階の専用ブースでのみ可能です。",
  "Где оставить машину?": "Parking is available in the underground garage.",
};

// It answers with the source of the one passage that it is given.
const modelUrl = await startModel(({ request }) => `[${/"source":"(.*?)"/.exec(request)?.[1]}]`);
const files = Object.values(PASSAGES).map((passage, number) => [`p${number}.md`, passage]);
const server = await DevServer.of({
  ...Object.fromEntries(files),
  "surfaced.toml": `[agents.a]
adapter = "openai"
model = "double"
base_url = "${modelUrl}"
knowledge_dir = "."
[memory]
recalled = 1
[memory.embeddings]
model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
query_seconds = 60`,
});

async function fileCitedFor(text) {
  const send = async (path, body) => {
    const options = body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    return (await fetch(`${server.url}/v1/${path}`, options)).json();
  };
  let run = await send(`dialogs/${(await send("dialogs", {})).id}/commands`, {
    type: "message",
    text,
  });
  for (; run.status !== "completed"; run = await send(`runs/${run.id}`)) {
    assert.ok(run.id && !run.error, JSON.stringify(run));
    await sleep(100);
  }
  return run.result.citations?.[0].file;
}

try {
  const [questions, deadline] = [Object.keys(PASSAGES), Date.now() + 600_000];
  while (!(await fileCitedFor(questions[0]))) {
    assert.ok(Date.now() < deadline, "the model was not ready within ten minutes");
    await sleep(5000);
  }
  for (const [number, question] of questions.entries()) {
    assert.equal(await fileCitedFor(question), `p${number}.md`, question);
  }
  console.log("ok      embeddings in the worker");
} finally {
  await server.remove();
}
