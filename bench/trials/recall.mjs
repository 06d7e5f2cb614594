// How often recall finds the right passage, and how long it takes among many memories.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../scripts/programs.mjs";
import { quantile, send, timeStream } from "../load.mjs";
import { modelAgent } from "../model.mjs";
import { scaled } from "../options.mjs";
import { LANGUAGES, QUESTIONS, checkSharedWords, distractors } from "../recall/set.mjs";
import { atLeast, atMost } from "../rows.mjs";
import { Surfaced } from "../surfaced.mjs";

const MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const [PASSAGES, MEMORIES] = [scaled(5000), scaled(10_000)];
const STRIDE = Math.floor(QUESTIONS.length / scaled(QUESTIONS.length));
const ASKED = QUESTIONS.filter((_, index) => index % STRIDE === 0);

/** The answers, and distractors to make up `count`. */
const texts = (count) => [...ASKED.map((it) => it.answer), ...distractors(count - ASKED.length)];

/** What the agent's model is sent for this question, in a new dialog. */
async function promptFor(ours, question) {
  const { url, keyed } = await ours.dialog(0, "reader");
  let prompt;
  const { text: script } = ours.model.messageFor((reply) => {
    prompt = reply.request;
    reply.end("Noted");
  });
  const body = { type: "message", text: question, context: { script } };
  await timeStream(url("/commands"), {
    headers: keyed(),
    body,
    proof: "Noted",
    last: "run.completed",
  });
  return prompt;
}

/** Returns the seconds that it waited. */
async function untilEmbedded(ours, worker) {
  const began = performance.now();
  const pending = "SELECT count(*) FROM surfaced.embeddings WHERE generation = 0";
  while ((await ours.sql(pending)) !== "0") {
    if (/model is not working|model refused/.test(worker.log)) throw new Error(worker.log);
    await sleep(1000);
  }
  return (performance.now() - began) / 1000;
}

/** Fills a table `texts (number, text)`. */
async function storeTexts(ours, all) {
  const file = join(ours.options.cwd, "texts.tsv");
  await writeFile(file, all.map((line, number) => `${number}\t${line}\n`).join(""));
  await ours.sql(
    "CREATE TABLE public.texts (number integer, text text)",
    `\\copy public.texts FROM '${file}'`,
  );
}

/** For each question, whether the search of release 0.1.0 has its answer among the best six. */
async function foundByRelease(ours, passages) {
  const words = (line) =>
    line
      .toLowerCase()
      .replaceAll("ё", "е")
      .match(/[\p{Alphabetic}\p{N}]+/gu);
  await storeTexts(
    ours,
    passages.map((passage) => words(passage).join(" ")),
  );
  await ours.sql(
    "CREATE TABLE public.released AS SELECT number, to_tsvector('russian', text) AS words FROM public.texts",
  );
  const searches = ASKED.map(
    ({ question }, number) => `SELECT ${number} IN (
      SELECT number FROM public.released, to_tsquery('russian', '${words(question).join(" | ")}') q
      WHERE words @@ q ORDER BY ts_rank(words, q, 1) DESC, md5(words::text) LIMIT 6)`,
  );
  return (await ours.sql("SET client_min_messages = warning", ...searches))
    .split("\n")
    .map((it) => it === "t");
}

export async function recallQuality(stage) {
  await checkSharedWords((...statements) => stage.postgres.sql("postgres", ...statements));
  const [passages, folder] = [texts(PASSAGES), join(stage.folder, "handbook")];
  await mkdir(folder);
  for (const [number, passage] of passages.entries())
    await writeFile(join(folder, `p${number}.md`), passage);

  const agent = `${modelAgent("reader")}knowledge_dir = "${folder}"\n`;
  const foundBy = async (ours) => {
    const found = [];
    for (const [number, { question }] of ASKED.entries()) {
      found.push((await promptFor(ours, question)).includes(`"p${number}.md"`));
    }
    await ours.stop();
    return found;
  };
  const lexical = await (await Surfaced.install(stage, "recall_words", agent)).start();
  const [released, byWords] = [await foundByRelease(lexical, passages), await foundBy(lexical)];
  // A slow machine must not turn this into a trial of the fallback.
  const embeddings = `[memory.embeddings]\nmodel = "${MODEL}"\nquery_seconds = 60\n`;
  const fused = await (await Surfaced.install(stage, "recall_meaning", agent + embeddings)).start();
  const seconds = await untilEmbedded(fused, fused.processes[1]);
  const byBoth = await foundBy(fused);

  const percent = (found, counts = () => true) => {
    const counted = found.filter((_, index) => counts(ASKED[index]));
    return (100 * counted.filter(Boolean).length) / counted.length;
  };
  const parts = {
    "that share a word with their answer": (it) => it.sharesWords,
    "that share none": (it) => !it.sharesWords,
  };
  for (const [code, name] of Object.entries(LANGUAGES))
    parts[`in ${name}`] = (it) => it.language === code;
  const all = `${ASKED.length} questions, ${PASSAGES} passages: % in the top six`;
  return [
    atLeast(`${all}, by meaning and words`, percent(byBoth), 90),
    ...Object.entries(parts).map(([what, counts]) => ({
      what: `of those ${what}`,
      ours: percent(byBoth, counts),
    })),
    { what: "with no embedding model", ours: percent(byWords) },
    { what: "by the search of release 0.1.0", ours: percent(released) },
    { what: "loading the model and embedding the passages, s", ours: seconds },
  ];
}

/** An embeddings double. A text's vector is the sum of a fixed random one for each of its words. */
async function openEmbedder() {
  const embed = (input) => {
    const sum = Array(384).fill(0);
    for (const word of input.match(/[\p{sc=Han}\p{sc=Katakana}]|[a-zа-я]+/giu) ?? [input]) {
      const bytes = createHash("shake128", { outputLength: sum.length }).update(word).digest();
      for (const [index, byte] of bytes.entries()) sum[index] += byte - 127.5;
    }
    return sum;
  };
  const server = createServer(async (request, response) => {
    const { input } = await json(request);
    response.end(
      JSON.stringify({ data: input.map((it, index) => ({ index, embedding: embed(it) })) }),
    );
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/v1`;
}

export async function recallSpeed(stage) {
  const embeddings = `[memory.embeddings]\nmodel = "double"\nbase_url = "${await openEmbedder()}"\n`;
  const agent = `${modelAgent("reader")}builtins = ["memory"]\n`;
  const ours = await (await Surfaced.install(stage, "recall_speed", agent + embeddings)).start(0);
  const { id } = await ours.dialog(0, "reader");
  await storeTexts(ours, texts(MEMORIES));
  // The worker splits their words as it starts, and then embeds them.
  await ours.sql(`INSERT INTO surfaced.memories (id, tenant, user_name, dialog_id, run_id, kind, text,
      importance, words, shown, has_stale_words, created_at)
    SELECT gen_random_uuid(), tenant, user_name, id, gen_random_uuid(),
      CASE number % 2 WHEN 0 THEN 'fact' ELSE 'episode' END, to_json(text), 0.5, '', '{}', true,
      now() - number * interval '1 hour'
    FROM surfaced.dialogs, public.texts WHERE id = '${id}'`);
  const port = await freePort();
  Object.assign(ours.options.env, {
    OTEL_EXPORTER_PROMETHEUS_HOST: "127.0.0.1",
    OTEL_EXPORTER_PROMETHEUS_PORT: String(port),
  });
  await untilEmbedded(ours, await ours.add("worker"));
  // As autovacuum would have done while a user's memories grew.
  await ours.sql("VACUUM ANALYZE surfaced.memories, surfaced.embeddings");

  const took = [];
  let before = 0;
  for (const { question } of ASKED) {
    await promptFor(ours, question);
    const metrics = await text(await send(`http://127.0.0.1:${port}/metrics`));
    const sum = Number(metrics.match(/^surfaced_recall_seconds_sum\S* (\S+)/m)[1]);
    took.push(1000 * (sum - before));
    before = sum;
  }
  await ours.stop();
  const what = `recall among a user's ${MEMORIES} memories`;
  return [
    { what: `${what}, p50 ms`, ours: quantile(took, 0.5) },
    atMost(`${what}, p95 ms`, quantile(took, 0.95), 20),
  ];
}
