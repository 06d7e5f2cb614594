// Surfaced as in production: separate `api` and `worker` processes, and bearer tokens.

import { randomUUID } from "node:crypto";
import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { freePort } from "../scripts/programs.mjs";
import { inParallel, json, send, timeStream, withRetries } from "./load.mjs";
import { BINARY, scaled } from "./options.mjs";
import { Child, metersOf, output } from "./processes.mjs";
import { PROOF, REPLY } from "./shop.mjs";
import { typeWords } from "./words.mjs";

const USERS = scaled(64);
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
  static async install({ folder, postgres, redis, shop, model }, database, settings = "") {
    const cwd = join(folder, database);
    await cp(new URL("project", import.meta.url), cwd, { recursive: true });
    const config = await readFile(join(cwd, "surfaced.toml"), "utf8");
    const urls = { shop: shop.url, model: model.url };
    const filled = (config + settings).replace(/{{(shop|model)}}/g, (_, name) => urls[name]);
    await writeFile(join(cwd, "surfaced.toml"), filled);
    await writeFile(join(cwd, "reply.txt"), REPLY);
    const env = { DATABASE_URL: await postgres.create(database), REDIS_URL: redis.url };
    const ours = Object.assign(new Surfaced(), {
      postgres,
      redis,
      model,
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
  /** What its clients say that they can draw. */
  catalogIds = undefined;

  command(...args) {
    return output(BINARY, args, this.options);
  }

  sql(...statements) {
    return this.postgres.sql(this.database, ...statements);
  }

  /** Starts one more process, and gives it its `url`. */
  async launch(role, ...flags) {
    const address = `127.0.0.1:${await freePort()}`;
    const url = `http://${address}`;
    const isReady = async () => (await send(`${url}/readyz`)).resume();
    const args = [role, "--listen", address, ...flags];
    return Object.assign(await Child.start(BINARY, args, this.options, isReady), { url });
  }

  async start(workers = 1) {
    const roles = ["api", ...Array(workers).fill("worker")];
    this.processes = await Promise.all(roles.map((role) => this.launch(role)));
    this.url = this.processes[0].url;
    return this;
  }

  /** Starts one more process, which is stopped with the others. */
  async add(role, ...flags) {
    const child = await this.launch(role, ...flags);
    this.processes.push(child);
    return child;
  }

  async stop() {
    await Promise.all(this.processes.map((child) => child.stop()));
  }

  get meters() {
    return metersOf(this);
  }

  /** A new dialog of the user with this index, or of whoever has `token`. */
  async dialog(index, agent = "fixed", token = this.tokens[index % USERS]) {
    const headers = { authorization: `Bearer ${token}` };
    const body = { agent, supported_catalog_ids: this.catalogIds };
    const { id } = await json(`${this.url}/v1/dialogs`, { headers, body });
    const url = (path = "") => `${this.url}/v1/dialogs/${id}${path}`;
    const keyed = () => ({ ...headers, "idempotency-key": randomUUID() });
    const run = (command) =>
      timeStream(url("/commands"), {
        headers: keyed(),
        body: command,
        proof: PROOF,
        last: "run.completed",
      });
    return {
      id,
      url,
      headers,
      keyed,
      run,
      say: () => run(MESSAGE),
      click: () => run(CLICK),
      post: (more, command = MESSAGE) =>
        json(url("/commands"), { headers: { ...headers, ...more }, body: command }),
      follow: () => send(url("/events"), { headers, agent: false }),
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

  /** For an installation with the agent `typist`, of the model double. */
  get typing() {
    return {
      meters: this.meters,
      text: { event: "text.delta", of: (data) => data.text },
      last: "run.completed",
      prepare: async (index) => {
        const { url, keyed } = await this.dialog(index, "typist");
        return (answer) => {
          const headers = { ...keyed(), accept: "text/event-stream" };
          const body = this.model.messageFor((reply) => typeWords(reply, answer));
          return withRetries(() => send(url("/commands"), { headers, body }));
        };
      },
    };
  }

  /** Returns a function that opens one more idle stream. Each has a dialog of its own. */
  async idleStreams() {
    return async (index) => (await this.dialog(index)).follow();
  }
}
