// What it costs to rewind one turn of a short dialog and of a long one, to fork, and to search.

import { json, quantile, readEvents, send } from "../load.mjs";
import { scaled } from "../options.mjs";
import { running } from "../processes.mjs";
import { atMost } from "../rows.mjs";
import { Surfaced } from "../surfaced.mjs";

const LENGTHS = [10, scaled(1000)];
const REWINDS = scaled(300);
const FORKS = 9;
const SEARCHES = scaled(50);
const TEXT = "Show me tall brass lamps with a linen shade. 真鍮のランプを見せてください。".repeat(
  5,
);

export async function history(stage) {
  const ours = await Surfaced.install(stage, "history");
  return running([ours], async () => {
    const dialogs = [];
    for (const [user, turns] of LENGTHS.entries()) {
      const dialog = await ours.dialog(user);
      for (let turn = 1; turn <= turns; turn++) {
        await dialog.run({ type: "message", text: `${TEXT} Turn ${turn}.` });
      }
      dialogs.push(dialog);
    }
    return [...(await rewinds(dialogs)), ...(await forksAndSearches(ours, dialogs[1]))];
  });
}

async function rewinds(dialogs) {
  const series = [];
  for (const dialog of dialogs) {
    const { items } = await json(dialog.url("/runs?limit=1"), { headers: dialog.headers });
    series.push({ dialog, runId: items[0].id, took: [] });
  }
  // The dialogs take turns, so that a drift of the machine touches both alike.
  for (let count = 0; count < REWINDS; count++) {
    for (const one of series) await regenerate(one);
  }
  const [short, long] = series.map(({ took }) => quantile(took, 0.5));
  return [
    { what: `rewinding turn ${LENGTHS[0]}, p50 ms`, ours: short },
    { what: `rewinding turn ${LENGTHS[1]}`, ours: long },
    atMost("times as much", long / short, 1.25),
  ];
}

/** Adds the time until `dialog.rewound`, and waits for the new answer. */
async function regenerate(series) {
  const { dialog, runId, took } = series;
  const headers = { ...dialog.keyed(), accept: "text/event-stream" };
  const body = { type: "regenerate", replaces: runId };
  const [began, seen] = [performance.now(), {}];
  await readEvents(await send(dialog.url("/commands"), { headers, body }), (type, data) => {
    if (type === "dialog.rewound") took.push(performance.now() - began);
    seen[type] = JSON.parse(data);
  });
  if (!seen["dialog.rewound"]?.a2ui.length || !seen["run.completed"]) {
    throw new Error(`no surface went back, or no answer came: ${Object.keys(seen)}`);
  }
  series.runId = seen["run.completed"].run_id;
}

async function forksAndSearches(ours, { url, headers }) {
  const fork = () => json(url("/forks"), { headers, body: {} });
  const search = (words, expected) => async () => {
    const query = new URLSearchParams({ q: words });
    const { items } = await json(`${ours.url}/v1/dialogs?${query}`, { headers });
    if (items.length !== expected) throw new Error(`${words} was in ${items.length} dialogs`);
  };
  const turns = (FORKS + 1) * LENGTHS[1];
  return [
    { what: `forking ${LENGTHS[1]} turns, p50 ms`, ours: await median(FORKS, fork) },
    {
      what: `the first search of ${turns} turns, ms`,
      ours: await median(1, search("ランプ", FORKS + 1)),
    },
    atMost(
      "a later one that finds nothing, p50 ms",
      await median(SEARCHES, search("蛍光灯", 0)),
      100,
    ),
  ];
}

async function median(count, work) {
  const took = [];
  while (took.length < count) {
    const began = performance.now();
    await work();
    took.push(performance.now() - began);
  }
  return quantile(took, 0.5);
}
