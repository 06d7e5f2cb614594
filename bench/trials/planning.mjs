// What it takes to fit a long dialog into a model's window, and what a turn in it costs in all.

import { text } from "node:stream/consumers";
import { freePort } from "../../scripts/programs.mjs";
import { quantile, send, timeStream } from "../load.mjs";
import { modelAgent } from "../model.mjs";
import { scaled } from "../options.mjs";
import { atMost } from "../rows.mjs";
import { Surfaced } from "../surfaced.mjs";

const TURNS = scaled(1000);
const MEASURED = scaled(100);
const ANSWER = "The Heron is a tall brass lamp with a linen shade, and it costs 129 euros. ".repeat(
  3,
);

const SCRIPTS = {
  "prose turns, all shown": (reply) => reply.end(ANSWER),
  // A request for a summary offers no tools.
  "turns with a tool's 20 rows, and summaries": (reply) =>
    reply.hasTools && !reply.toolResult ? reply.callTool("list_lamps") : reply.end(ANSWER),
};

export async function planning(stage) {
  const agent = `${modelAgent("talker")}tools = ["list_lamps"]\n`;
  const ours = await (await Surfaced.install(stage, "planning", agent)).start(0);
  const port = await freePort();
  Object.assign(ours.options.env, {
    OTEL_EXPORTER_PROMETHEUS_HOST: "127.0.0.1",
    OTEL_EXPORTER_PROMETHEUS_PORT: String(port),
  });
  await ours.add("worker");
  const secondsOfPlanning = async () => {
    const metrics = await text(await send(`http://127.0.0.1:${port}/metrics`));
    return Number(metrics.match(/^surfaced_context_planning_seconds_sum\S* (\S+)/m)[1]);
  };

  const rows = [];
  for (const [what, script] of Object.entries(SCRIPTS)) {
    const { url, keyed } = await ours.dialog(0, "talker");
    const body = stage.model.messageFor(script);
    const talk = async (turns) => {
      const took = [];
      const request = () => ({ headers: keyed(), body, proof: "Heron", last: "run.completed" });
      while (took.length < turns) took.push(await timeStream(url("/commands"), request()));
      return took;
    };
    await talk(TURNS);
    const before = await secondsOfPlanning();
    const took = await talk(MEASURED);
    const planningMs = (1000 * ((await secondsOfPlanning()) - before)) / MEASURED;
    rows.push(atMost(`planning after ${TURNS} ${what}: mean ms`, planningMs, 2), {
      what: "the whole turn, p50 ms",
      ours: quantile(took, 0.5),
    });
  }
  await ours.stop();
  return rows;
}
