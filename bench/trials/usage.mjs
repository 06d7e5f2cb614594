// How long it takes to sum the ledger of a month with a million runs.

import { setTimeout as sleep } from "node:timers/promises";
import { json, quantile } from "../load.mjs";
import { scaled } from "../options.mjs";
import { atMost } from "../rows.mjs";
import { Surfaced } from "../surfaced.mjs";

const RUNS = scaled(1_000_000);
const USERS = scaled(10_000);
const REPEATS = 5;

// Two requests a run, as workers add them. A user keeps to one of three agents, and comes every day.
const FILL = `INSERT INTO surfaced.new_usage
  SELECT CASE u % 100 WHEN 0 THEN 'default' ELSE 'tenant-' || u % 100 END, 'user-' || u,
    current_date - run / ${USERS} % 30, 'agent-' || u % 3,
    CASE WHEN run % 53 = 0 THEN 'fallback' ELSE 'model' END, run % 47 = 0, 3000, 2000, 200, 0.0035, 0
  FROM generate_series(1, ${RUNS}) run, generate_series(1, 2), LATERAL (SELECT run % ${USERS} AS u) who`;

async function medianMs(work) {
  const took = [];
  while (took.length < REPEATS) {
    const began = performance.now();
    await work();
    took.push(performance.now() - began);
  }
  return quantile(took, 0.5);
}

export async function usage(stage) {
  const ours = await Surfaced.install(stage, "usage");
  await ours.sql(FILL);
  await ours.start();
  while ((await ours.sql("SELECT EXISTS (SELECT FROM surfaced.new_usage)")) === "t")
    await sleep(500);
  await ours.sql("VACUUM ANALYZE");

  const rows = [];
  for (const by of ["agent,model", "day,tenant", "user"]) {
    let groups;
    const ms = await medianMs(async () => {
      groups = JSON.parse(await ours.command("usage", "--by", by, "--json"));
    });
    const output = groups.reduce((sum, group) => sum + group.output_tokens, 0);
    if (output !== RUNS * 2 * 200) throw new Error(`--by ${by} summed ${output} output tokens.`);
    rows.push(atMost(`a month of ${RUNS} runs, \`usage --by ${by}\`: p50 ms`, ms, 1000));
  }
  const headers = { authorization: `Bearer ${ours.tokens[0]}` };
  rows.push({
    what: "one user's month, `GET /v1/usage`: p50 ms",
    ours: await medianMs(() => json(`${ours.url}/v1/usage`, { headers })),
  });
  await ours.stop();
  return rows;
}
