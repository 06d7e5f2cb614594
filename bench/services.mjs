// The one Postgres and the one Redis that both servers use, on loopback, with default durability.

import { chownSync, existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { freePort } from "../scripts/programs.mjs";
import { Child, output } from "./processes.mjs";

export class Postgres {
  static async start(folder) {
    const [bin, port, data] = [await programs(), await freePort(), join(folder, "postgres")];
    const postgres = Object.assign(new Postgres(), {
      bin,
      port,
      logFile: join(data, "log/log.json"),
    });
    mkdirSync(data);
    const as = { cwd: "/", ...(await unprivileged()) };
    if (as.uid) chownSync(data, as.uid, as.gid);
    await output(join(bin, "initdb"), ["-U", "bench", "-A", "trust", "-E", "UTF8", data], as);
    const settings = {
      port,
      listen_addresses: "127.0.0.1",
      unix_socket_directories: data,
      max_connections: 300,
      logging_collector: "on",
      log_destination: "jsonlog",
      log_filename: "log",
    };
    const flags = Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    const answers = () => postgres.sql("postgres", "SELECT 1");
    postgres.process = await Child.start(
      join(bin, "postgres"),
      ["-D", data, ...flags],
      as,
      answers,
    );
    return postgres;
  }

  url(database) {
    return `postgresql://bench@127.0.0.1:${this.port}/${database}`;
  }

  /** Runs each statement in a transaction of its own, and returns the output. */
  sql(database, ...statements) {
    const flags = ["-XAtq", "-v", "ON_ERROR_STOP=1", ...statements.flatMap((sql) => ["-c", sql])];
    return output(join(this.bin, "psql"), [...flags, this.url(database)]);
  }

  async create(database) {
    await this.sql("postgres", `CREATE DATABASE ${database}`);
    return this.url(database);
  }
}

export async function startRedis(folder) {
  const port = String(await freePort());
  const flags = [
    "--port",
    port,
    "--bind",
    "127.0.0.1",
    "--dir",
    folder,
    "--save",
    "",
    "--maxclients",
    "15000",
  ];
  const answers = () => output("redis-cli", ["-p", port, "ping"]);
  const process = await Child.start("redis-server", flags, {}, answers);
  return { url: `redis://127.0.0.1:${port}`, process };
}

async function programs() {
  const debian = "/usr/lib/postgresql";
  if (existsSync(debian)) return join(debian, readdirSync(debian).toSorted().at(-1), "bin");
  return dirname(realpathSync(await output("which", ["initdb"])));
}

/** Postgres refuses root. */
async function unprivileged() {
  if (process.getuid() !== 0) return {};
  const id = async (flag) => Number(await output("id", [flag, "nobody"]));
  return { uid: await id("-u"), gid: await id("-g") };
}
