// Outlines against A2UI JSON and OpenUI Lang, on a model's replies to the same requests.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { quantile, readEvents, send } from "../load.mjs";
import { modelAgent } from "../model.mjs";
import { openUiPrompt } from "../openui.mjs";
import { scaled } from "../options.mjs";
import { atLeast, atMost } from "../rows.mjs";
import { Surfaced } from "../surfaced.mjs";
import { countTokens, tokensOf } from "../tokens.mjs";

const TOKENS_A_SECOND = 60;
const AGENTS = ["outline", "json"].map(
  (name) => `${modelAgent(name)}notation = "${name}"\ntools = ["list_lamps"]\n`,
);

/** The texts of a file in ../replies, by the names in its `=== NAME` lines. */
function read(file) {
  const text = readFileSync(new URL(`../replies/${file}.txt`, import.meta.url), "utf8");
  const parts = text.split(/^=== (.+)\n/m).slice(1);
  const names = parts.filter((_, index) => index % 2 === 0);
  return new Map(names.map((name, index) => [name, parts[2 * index + 1].trim()]));
}

const sum = (numbers) => numbers.reduce((all, number) => all + number, 0);

export async function notations(stage) {
  const ours = await (await Surfaced.install(stage, "notations", AGENTS.join(""))).start();
  ours.catalogIds = ["urn:surfaced:catalog:rich:v1"];
  const rows = [...(await replies(ours)), ...(await edits(ours)), ...(await growth(ours))];
  await ours.stop();
  return rows;
}

/** One turn, in which the model gives `answers` in order. Each is a function of its reply. */
async function turn(ours, dialog, ...answers) {
  const seen = { began: performance.now(), drawn: [], requests: 0, bytes: 0 };
  const body = ours.model.messageFor((reply) => {
    seen.prompt = reply.systemPrompt;
    answers[Math.min(seen.requests++, answers.length - 1)](reply);
  });
  const headers = { ...dialog.keyed(), accept: "text/event-stream" };
  await readEvents(await send(dialog.url("/commands"), { headers, body }), (type, data) => {
    seen.bytes += data.length;
    seen.end = type;
    if (type === "ui.delta") seen.drawn.push({ at: performance.now(), data });
  });
  return { ...seen, took: performance.now() - seen.began };
}

const atOnce = (text) => (reply) => reply.end(text);

/** Notes in `lines` when each line has been sent. */
const typed = (tokens, lines) => async (reply) => {
  const began = performance.now();
  let line = "";
  for (const [index, token] of tokens.entries()) {
    await sleep(began + (1000 * (index + 1)) / TOKENS_A_SECOND - performance.now());
    reply.write(token);
    const ended = (line + token).split("\n");
    line = ended.pop();
    lines.push(...ended.map((text) => ({ text, at: performance.now() })));
  }
  reply.end("");
};

async function replies(ours) {
  const [outline, json, openUi] = ["outline", "json", "openui"].map(read);
  const play = async (agent, texts) => {
    const tokens = tokensOf([...texts.values()]);
    const turns = [...texts.keys()].map(async (name, index) => {
      const [lines, dialog] = [[], await ours.dialog(index, agent)];
      // No reply has needed a repair, so none is on file, and a refused reply stays refused.
      const repair = atOnce(texts.get(name));
      return { lines, ...(await turn(ours, dialog, typed(tokens[index], lines), repair)) };
    });
    return { tokens: tokens.flat().length, turns: await Promise.all(turns) };
  };
  const [short, long] = [await play("outline", outline), await play("json", json)];
  const openUiTokens = countTokens([...openUi.values()]);
  const untilWhole = ({ turns }) =>
    sum(turns.map((t) => (t.drawn.at(-1)?.at ?? t.began) - t.began));
  const percent = ({ turns }, holds) => (100 * turns.filter(holds).length) / turns.length;
  const isValid = ({ end }) => end === "run.completed";
  const atFirstTry = (played) => isValid(played) && played.requests === 1;
  const delays = short.turns.flatMap(delaysOfLines);
  const mean = (all) => all / outline.size;
  return [
    { what: `output tokens, mean of ${outline.size} replies: outlines`, ours: mean(short.tokens) },
    { what: "A2UI JSON", ours: mean(long.tokens) },
    { what: "OpenUI Lang", ours: mean(openUiTokens) },
    atLeast("A2UI JSON, times outlines", long.tokens / short.tokens, 3),
    atLeast("OpenUI Lang, times outlines", openUiTokens / short.tokens, 2),
    { what: "until the screen is whole, mean ms: outlines", ours: mean(untilWhole(short)) },
    atLeast("A2UI JSON, times that", untilWhole(long) / untilWhole(short), 3),
    {
      what: `from a line's end to its text, p50 ms of ${delays.length}`,
      ours: quantile(delays, 0.5),
    },
    atMost("p99 ms", quantile(delays, 0.99), 60),
    atMost("prompt tokens: outlines", countTokens([short.turns[0].prompt]), 1500),
    { what: "A2UI JSON", ours: countTokens([long.turns[0].prompt]) },
    { what: "OpenUI Lang", ours: countTokens([await openUiPrompt()]) },
    atLeast("% of outlines valid at first try", percent(short, atFirstTry), 97),
    atLeast("after repair", percent(short, isValid), 100),
    { what: "% of A2UI JSON valid at first try", ours: percent(long, atFirstTry) },
  ];
}

/** A line is timed by the first of its cells that is plain words, and new to the reply. */
function delaysOfLines({ lines, drawn }) {
  const first = lines.findIndex(({ text }) => text.startsWith("<ui"));
  const last = lines.findLastIndex(({ text }) => text.startsWith("</ui"));
  let before = "";
  return lines.slice(first + 1, last > first ? last : undefined).flatMap(({ text, at }) => {
    const cells = text.trim().replace(/^\S+ /, "").split("|");
    const words = cells.find((cell) => /^[A-Z][\w ]{6,}$/.test(cell) && !before.includes(cell));
    before += text;
    const shown = words && drawn.find((event) => event.at >= at && event.data.includes(words));
    return shown ? [shown.at - at] : [];
  });
}

async function edits(ours) {
  const texts = read("edits");
  const [screen, change, mend] = ["screen", "change", "mend"].map((name) => texts.get(name));
  const dialog = await ours.dialog(0, "outline");
  const mended = await turn(ours, dialog, atOnce(screen), atOnce(mend));
  const changed = await turn(ours, dialog, atOnce(change));
  if (mended.requests !== 2 || changed.end !== "run.completed" || !changed.drawn.length) {
    throw new Error("The edits did not mend and change the screen.");
  }
  return [
    atMost("tokens to mend one line of 60", countTokens([mend]), 39),
    atMost("and to change one figure", countTokens([change]), 39),
  ];
}

async function growth(ours) {
  const screens = {
    lines: [5000, (n) => `Card Lamp ${n}\n Metric Price|${n} EUR`, 2, ""],
    rows: [10_000, (n) => ` Lamp ${n}|${n}|brass`, 1, "Table\n Name|Price|Metal\n"],
  };
  const rows = [];
  for (const [unit, [most, item, linesEach, head]] of Object.entries(screens)) {
    const cost = async (count) => {
      const items = Array.from({ length: count / linesEach }, (_, n) => item(n));
      const answer = atOnce(`<ui large>\n${head}${items.join("\n")}\n</ui>`);
      const turns = [];
      while (turns.length < 5)
        turns.push(await turn(ours, await ours.dialog(0, "outline"), answer));
      if (turns.some(({ end }) => end !== "run.completed"))
        throw new Error(`${count} ${unit} failed`);
      return {
        took: quantile(
          turns.map(({ took }) => took),
          0.5,
        ),
        bytes: turns[0].bytes,
      };
    };
    const [small, large] = [await cost(scaled(most / 10)), await cost(scaled(most))];
    rows.push(
      { what: `a turn with ${scaled(most)} ${unit}, ms`, ours: large.took },
      atMost("times that with a tenth of them", large.took / small.took, 15),
      atMost("and its bytes", large.bytes / small.bytes, 11),
    );
  }
  return rows;
}
