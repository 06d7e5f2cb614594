// Surfaced as in production: separate `api` and `worker` processes, and bearer tokens.

import { randomUUID } from "node:crypto";
import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { freePort, program } from "../scripts/programs.mjs";
import { inParallel, json, send, timeStream } from "./load.mjs";
import { Child, output } from "./processes.mjs";
import { PROOF, REPLY } from "./shop.mjs";

const BINARY = program("surfaced", "release");
const USERS = 64;
const MESSAGE = { type: "message", text: "Show desk lamps with warm light" };
const CLICK = {
  type: "action",
  action: {
    name: "details",
    surfaceId: "lamps",
    sourceComponentId: "details",
    timestamp: "2026-01-01T00:00:00Z",
    context: { id: "lamp-9" },
  },
};

export class Surfaced {
  /** An installation with an empty database of this name, and `settings` added to its config. */
  static async install({ folder, postgres, redis, shop }, database, settings = "") {
    const cwd = join(folder, database);
    await cp(new URL("project", import.meta.url), cwd, { recursive: true });
    const config = await readFile(join(cwd, "surfaced.toml"), "utf8");
    await writeFile(join(cwd, "surfaced.toml"), config.replaceAll("{{shop}}", shop.url) + settings);
    await writeFile(join(cwd, "reply.txt"), REPLY);
    const env = { DATABASE_URL: await postgres.create(database), REDIS_URL: redis.url };
    const ours = Object.assign(new Surfaced(), {
      postgres,
      redis,
      database,
      options: { cwd, env },
    });
    await ours.command("migrate");
    ours.tokens = await inParallel(2, USERS, (user) =>
      ours.command("token", "create", "--user", `user-${user}`),
    );
    return ours;
  }

  processes = [];

  command(...args) {
    return output(BINARY, args, this.options);
  }

  sql(...statements) {
    return this.postgres.sql(this.database, ...statements);
  }

  async start(workers = 1) {
    const launch = async (role) => {
      const address = `127.0.0.1:${await freePort()}`;
      if (role === "api") this.url = `http://${address}`;
      const isReady = async () => (await send(`http://${address}/readyz`)).resume();
      return Child.start(BINARY, [role, "--listen", address], this.options, isReady);
    };
    this.processes = await Promise.all(["api", ...Array(workers).fill("worker")].map(launch));
    return this;
  }

  async stop() {
    await Promise.all(this.processes.map((child) => child.stop()));
  }

  get meters() {
    return {
      server: this.processes,
      postgres: [this.postgres.process],
      redis: [this.redis.process],
    };
  }

  async dialog(index, agent = "fixed") {
    const headers = { authorization: `Bearer ${this.tokens[index % USERS]}` };
    const { id } = await json(`${this.url}/v1/dialogs`, { headers, body: { agent } });
    const at = (path) => `${this.url}/v1/dialogs/${id}/${path}`;
    const run = (body) =>
      timeStream(at("commands"), {
        headers: { ...headers, "idempotency-key": randomUUID() },
        body,
        proof: PROOF,
        last: "run.completed",
      });
    return {
      id,
      say: () => run(MESSAGE),
      click: () => run(CLICK),
      post: (more) => json(at("commands"), { headers: { ...headers, ...more }, body: MESSAGE }),
      follow: () => send(at("events"), { headers, agent: false }),
    };
  }

  /** A contestant whose runs are what `prepare` returns for a fresh dialog. */
  doing(prepare, agent) {
    return {
      meters: this.meters,
      prepare: async (index) => prepare(await this.dialog(index, agent)),
    };
  }

  get scripted() {
    return this.doing((dialog) => dialog.say);
  }

  /** Returns a function that opens one more idle stream. Each has a dialog of its own. */
  async idleStreams() {
    return async (index) => (await this.dialog(index)).follow();
  }
}
