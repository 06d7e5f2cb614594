// The trials. Each returns rows of the report: what, Aegra's figure, ours, and any target.

import { setTimeout as sleep } from "node:timers/promises";
import { floor } from "./floor.mjs";
import { growth } from "./growth.mjs";
import { alternate, inParallel, pooled, quantile, round } from "./load.mjs";
import { sum } from "./processes.mjs";
import { BY_REFERENCE, block } from "./shop.mjs";
import { Surfaced } from "./surfaced.mjs";

const STREAMS = [500, 10_000];

/** Ours must be `times` lower than Aegra's; or higher, with `more`. */
function versus(what, figures, times, { more = false } = {}) {
  const [aegra, ours] = figures;
  const ratio = more ? ours / aegra : aegra / ours;
  return { what, aegra, ours, ratio, target: times && `${times} times`, met: ratio >= times };
}

const atMost = (what, ours, most) => ({ what, ours, target: `at most ${most}`, met: ours <= most });
const atLeast = (what, ours, least) => ({
  what,
  ours,
  target: `at least ${least}`,
  met: ours >= least,
});

async function running(servers, work) {
  for (const server of servers) await server.start();
  const rows = await work();
  for (const server of servers) await server.stop();
  return rows;
}

function speed({ both }) {
  return running(both, async () => {
    const rows = [];
    for (const clients of [1, 32, 64]) {
      const results = await alternate(
        both.map((server) => server.scripted),
        clients,
      );
      const row = (what, pick, ...rest) =>
        rows.push(
          versus(`${what}, ${clients} client${clients > 1 ? "s" : ""}`, results.map(pick), ...rest),
        );
      if (clients === 1) {
        row("p50 ms", (result) => result.p50, 10);
        row("p99 ms", (result) => result.p99, 5);
      } else {
        row("runs a second", (result) => result.perSecond, 20, { more: true });
      }
      row("server CPU ms a run", (result) => result.cpuMs.server, 20);
      row("Postgres CPU ms a run", (result) => result.cpuMs.postgres);
      row("Redis and client CPU ms a run", ({ cpuMs }) => cpuMs.redis + cpuMs.client);
      const [aegra, ours] = results.map(({ failed, runs }) => `${failed} of ${runs + failed}`);
      rows.push({ what: "runs with no whole answer", aegra, ours });
    }
    return rows;
  });
}

async function footprint({ both }) {
  const samples = both.map(() => []);
  for (let turn = 0; turn < 3; turn++) {
    for (const [index, server] of both.entries()) {
      const { processes } = await server.start();
      await sleep(2000);
      samples[index].push({
        mib: sum(processes.map((child) => child.residentKiB())) / 1024,
        shared: sum(processes.map((child) => child.proportionalKiB())) / 1024,
        ms: Math.max(...processes.map((child) => child.startMs)),
      });
      await server.stop();
    }
  }
  const medians = (key) =>
    samples.map((all) =>
      quantile(
        all.map((one) => one[key]),
        0.5,
      ),
    );
  return [
    versus("idle memory, MiB", medians("mib"), 3),
    versus("with shared pages counted once", medians("shared")),
    versus("start to ready, ms", medians("ms"), 10),
  ];
}

/** For a few counts of open streams, as long as all stay open and ten commands are answered. */
async function withStreams(server) {
  const [api] = (await server.start()).processes;
  await round(server.scripted, 8, 64);
  const [open, before, streams] = [await server.idleStreams(), api.residentKiB(), []];
  const reach = async (count) => {
    await inParallel(8, count - streams.length, async (index) => {
      const stream = await open(index);
      streams.push(stream.on("error", () => {}).resume());
    });
    await sleep(3000);
    const kib = (api.residentKiB() - before) / count;
    const { failed, times } = await round(server.scripted, 1, 10);
    if (failed || streams.some((stream) => stream.closed)) throw new Error("some failed");
    return { kib, ms: quantile(times, 0.5) };
  };
  const tooLong = () =>
    sleep(60_000, null, { ref: false }).then(() => Promise.reject(new Error("a minute is over")));
  const figures = {};
  try {
    for (const count of STREAMS) figures[count] = await Promise.race([reach(count), tooLong()]);
  } catch (error) {
    console.error(`With ${streams.length} streams: ${error.message}`);
  }
  for (const stream of streams) stream.destroy();
  await server.stop();
  return figures;
}

async function openStreams({ both }) {
  const [aegra, ours] = [await withStreams(both[0]), await withStreams(both[1])];
  return STREAMS.flatMap((count) => {
    const pair = (key) => ({
      aegra: aegra[count]?.[key] ?? "failed",
      ours: ours[count]?.[key] ?? "failed",
    });
    const what = `KiB a stream, with ${count.toLocaleString("en")} open`;
    return [
      { what, ...(count === STREAMS.at(-1) && atMost(what, ours[count]?.kib, 24)), ...pair("kib") },
      { what: "and a run's p50 ms", ...pair("ms") },
    ];
  });
}

function views({ ours, shop }) {
  return running([ours], async () => {
    const { result } = await (await ours.dialog(0, "model")).post({ prefer: "wait=30" });
    const [plain, calls] = [block(result.a2ui).length, shop.modelCalls];
    const clicks = ours.doing(async (dialog) => dialog.say().then(() => dialog.click));
    const [scripted, clicked] = await alternate([ours.scripted, clicks], 1, { seconds: 2 });
    return [
      { what: "model output for 20 lamps as plain A2UI, characters", ours: plain },
      { what: "as a view with data by reference", ours: BY_REFERENCE.length },
      atLeast("times shorter", plain / BY_REFERENCE.length, 10),
      { what: "direct click, p50 ms", ours: clicked.p50 },
      atMost("times the scripted run's", clicked.p50 / scripted.p50, 2),
      atMost("model calls for the clicks", shop.modelCalls - calls, 0),
    ];
  });
}

async function workers(stage) {
  const rate = async (ours, count, slots) => {
    await ours.start(count);
    const sleepy = ours.doing((dialog) => dialog.say, "sleepy");
    // There are more clients than slots, and work for 8 seconds.
    const { perSecond } = pooled([await round(sleepy, 5 * slots, 8 * slots * count)]);
    await ours.stop();
    return perSecond;
  };
  const rows = [];
  // 64 is the default. Four such workers fill a small machine, which then measures its cores.
  for (const slots of [16, 64]) {
    const ours = await Surfaced.install(stage, `slots${slots}`, `[worker]\nconcurrency = ${slots}`);
    const [one, four] = [await rate(ours, 1, slots), await rate(ours, 4, slots)];
    rows.push(
      { what: `runs a second that sleep 1 s, one worker of ${slots} slots`, ours: one },
      atLeast("times as many with four workers", four / one, 3.6),
    );
  }
  return rows;
}

async function size(stage) {
  const { history, backlog, dialog } = await growth(stage);
  const cpu = ({ cpuMs }) => cpuMs.server + cpuMs.postgres;
  const cases = {
    "a million events and 200,000 finished runs": history,
    "those and 10,000 queued runs": backlog,
    "all that, in a dialog past 1,000 turns": dialog,
  };
  return Object.entries(cases).flatMap(([what, { base, grown }]) => [
    atMost(`${what}: p50, times that when empty`, grown.p50 / base.p50, 1.3),
    atMost("and CPU, with Postgres's", cpu(grown) / cpu(base), 1.3),
  ]);
}

async function postgresAlone(stage) {
  const figures = await floor(stage, await Surfaced.install(stage, "floor"), [1, 32]);
  return [
    { what: "statements a run, with BEGIN and COMMIT", ours: figures.statements },
    { what: "commits a run", ours: figures.commits },
    { what: "pgbench replaying them, ms a run, 1 client", ours: figures[1].ms },
    { what: "runs a second, 32 clients", ours: figures[32].perSecond },
  ];
}

export const TRIALS = {
  speed,
  footprint,
  streams: openStreams,
  views,
  workers,
  size,
  floor: postgresAlone,
};
