// The floor: pgbench replays the statements of one run, as Postgres logged them, with no server.

import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { output } from "./processes.mjs";

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
/** Ordered by time, as ours are, so that indexes grow at their end. */
const NEW_ID = `(lpad(to_hex((extract(epoch FROM clock_timestamp()) * 1000)::bigint), 12, '0')
  || left(md5(random()::text), 20))::uuid`;
const SECONDS = "5";
/** What the server sets on each of its connections. */
const SESSION = [
  "plan_cache_mode = force_generic_plan",
  "enable_seqscan = off",
  "jit = off",
  "default_toast_compression = lz4",
];

/** Returns the statements of a run, and pgbench's figures for each number of clients. */
export async function floor({ folder, postgres }, ours, clientCounts) {
  const { creation, run } = await record(postgres, ours);
  await ours.sql(...SESSION.map((setting) => `ALTER DATABASE ${ours.database} SET ${setting}`));
  const figures = {};
  for (const clients of clientCounts) {
    // A dialog is made before the clock starts, so its share is measured and taken off.
    const whole = await replay(folder, postgres, ours.database, [...creation, ...run], clients);
    const apart = await replay(folder, postgres, ours.database, creation, clients);
    const msPerRun = 1000 / whole - 1000 / apart;
    figures[clients] = { perSecond: 1000 / msPerRun, ms: msPerRun * clients };
  }
  const commits = run.filter(({ sql }) => sql === "COMMIT").length;
  return { statements: run.length, commits, ...figures };
}

async function record(postgres, ours) {
  await ours.sql(`ALTER DATABASE ${ours.database} SET log_statement = 'all'`);
  await ours.start();
  const mark = (name) => ours.sql(`SELECT '${name}'`);
  // The first run prepares its statements and fills the caches.
  await (await ours.dialog(0)).say();
  await mark("creation");
  const dialog = await ours.dialog(0);
  await mark("run");
  await dialog.say();
  await mark("end");
  await ours.stop();
  await ours.sql(`ALTER DATABASE ${ours.database} RESET log_statement`);
  await sleep(200);

  const lines = (await readFile(postgres.logFile, "utf8")).trim().split("\n");
  const all = lines.map((line) => JSON.parse(line)).flatMap(statementOf);
  const at = (name) => all.findLastIndex(({ sql }) => sql === `SELECT '${name}'`);
  const between = (from, to) => transactions(all.slice(at(from) + 1, at(to)), dialog.id);
  return { creation: between("creation", "run"), run: between("run", "end") };
}

function statementOf({ message, detail = "", session_id: session }) {
  const sql = /^(?:statement|execute \S+): (.+)/s.exec(message)?.[1].trim();
  const values = [...detail.matchAll(/\$\d+ = (?:NULL|'((?:[^']|'')*)')/g)];
  // A connection looks up a type only once.
  return sql && !sql.includes("pg_catalog.pg_type")
    ? [{ sql, session, values: values.map(([, text]) => text?.replaceAll("''", "'")) }]
    : [];
}

/** Whole transactions, one after another, without those of upkeep and of empty claims. */
function transactions(statements, dialogId) {
  const [open, whole] = [new Map(), []];
  for (const statement of statements) {
    const { sql, session } = statement;
    const group = [...(open.get(session) ?? []), statement];
    open.set(session, group);
    if (group[0].sql.startsWith("BEGIN") && !/^(COMMIT|ROLLBACK)/.test(sql)) continue;
    open.delete(session);
    whole.push(group);
  }
  const text = (group) => JSON.stringify(group.map(({ values }) => values));
  const ids = new Set(
    whole
      .map(text)
      .filter((all) => all.includes(dialogId))
      .join()
      .match(UUID),
  );
  const isOurs = (group) =>
    group[0].sql.includes("FROM tokens") ||
    text(group)
      .match(UUID)
      ?.some((id) => ids.has(id));
  return whole.filter(isOurs).flat();
}

/** Returns how many times a second pgbench got through `statements`. */
async function replay(folder, postgres, database, statements, clients) {
  const [ids, fresh, constants] = [new Map(), [], []];
  const idOf = (id) => ids.get(id) ?? ids.set(id, `id${ids.size}`).get(id);
  const variable = (value) => {
    if (value === undefined) return "NULL";
    // Each client is a user of its own, with a queue of its own.
    let sql = { "user-0": "'user-' || :client_id", fixed: "'queue-' || :client_id" }[value];
    if (value.startsWith("{fixed,")) sql = "ARRAY['queue-' || :client_id]";
    if (value.replaceAll(UUID, "").match(/^(\{,*\})?$/) && value.match(UUID)) {
      const each = value.match(UUID).map(idOf).join();
      sql = value.startsWith("{") ? `ARRAY[${each}]` : each;
    }
    if (sql) return `:f${(fresh.includes(sql) ? fresh : fresh.push(sql) && fresh).indexOf(sql)}`;
    return `:c${constants.push(value) - 1}`;
  };
  const script = statements.flatMap(({ sql, values }) =>
    sql
      // pgbench sends no types, and here Postgres can infer none.
      .replaceAll(/\$\d+(?= IS )/g, "$&::text")
      .replaceAll(/\$(\d+)/g, (_, number) => variable(values[number - 1]))
      .replace(/(pg_advisory_xact_lock)\([^()]*\)/, "$1(0, :client_id)")
      .split(";")
      .map((part) => `${part};`),
  );
  const columns = (names) => names.map(([sql, name]) => `${sql} AS ${name}`).join();
  const made = columns([...ids.values()].map((name) => [NEW_ID, name]));
  const given = columns(fresh.map((sql, index) => [sql, `f${index}`]));
  const file = join(folder, "floor.sql");
  await writeFile(file, [`SELECT ${given} FROM (SELECT ${made}) ids \\gset`, ...script].join("\n"));
  const flags = ["-n", "-M", "prepared", "-c", String(clients), "-T", SECONDS, "-f", file];
  const defined = constants.flatMap((value, index) => ["-D", `c${index}=${value}`]);
  const report = await output(join(postgres.bin, "pgbench"), [
    ...flags,
    ...defined,
    postgres.url(database),
  ]).catch(({ stderr }) => {
    // The whole error would repeat every constant.
    throw new Error(stderr);
  });
  return Number(/tps = ([\d.]+)/.exec(report)[1]);
}
