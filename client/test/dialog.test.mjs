// The SDK against a real server, with the official message processor as its renderer.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Catalog, MessageProcessor } from "@a2ui/web_core/v0_9";
import { LiveDialog, SurfacedClient } from "@surfaced/client";

import { DevServer, root } from "../../scripts/programs.mjs";
import { startProxy } from "./proxy.mjs";

let server, direct;

function officialRenderer(catalogId) {
  const processor = new MessageProcessor([new Catalog(catalogId, "0.9")]);
  const contents = ({ id, dataModel, componentsModel }) => [
    id,
    {
      data: dataModel.get("/"),
      components: new Map(
        [...componentsModel.entries].map(([key, { properties }]) => [key, properties]),
      ),
    },
  ];
  return {
    apply: (message) => processor.processMessages([message]),
    reset: () => processor.getSurfaces().forEach(({ id }) => processor.model.deleteSurface(id)),
    contents: () => Object.fromEntries([...processor.getSurfaces().values()].map(contents)),
  };
}

/** Opens a dialog, new unless given, through a network that `meddle` spoils. */
async function open(t, { meddle, stored, renderer, ...options } = {}) {
  stored ??= await direct.createDialog();
  renderer ??= officialRenderer(stored.catalog_id);
  const proxy = await startProxy(server.url, meddle);
  const client = new SurfacedClient({ baseUrl: proxy.url, retryDelayMs: 2, ...options });
  const dialog = new LiveDialog(client, stored.id, { renderer });
  t.after(() => {
    dialog.pause();
    proxy.stop();
  });
  await until(dialog, ({ connection }) => connection === "live");
  return { dialog, renderer, stored, seen: proxy.seen };
}

function until(dialog, holds) {
  return new Promise((resolve, reject) => {
    const check = (state) => (holds(state) ? resolve(state) : state.error && reject(state.error));
    dialog.subscribe(check);
    check(dialog.state);
  });
}

async function ask(dialog, text) {
  await dialog.send(text);
  return (await until(dialog, ({ active }) => !active)).turns.at(-1);
}

const plain = ({ state: { turns, surfaces } }) => JSON.parse(JSON.stringify({ turns, surfaces }));

/** Asserts that a follower holds what someone who opens the dialog now would. */
async function assertEqualsStored(t, { dialog, renderer, stored }) {
  const fresh = await open(t, { stored });
  assert.deepEqual(plain(dialog), plain(fresh.dialog));
  assert.notDeepEqual(renderer.contents(), {});
  assert.deepEqual(renderer.contents(), fresh.renderer.contents());
}

const runCount = async ({ id }) => (await direct.listRuns(id)).items.length;
const isStream = ({ url }) => url.includes("/events");

/** A click on the button of a surface that sends this event. */
function click(renderer, surfaceId, name, context) {
  const components = [...renderer.contents()[surfaceId].components];
  const [sourceComponentId] = components.find(([, { action }]) => action?.event.name === name);
  return { name, surfaceId, sourceComponentId, timestamp: new Date().toISOString(), context };
}

describe("a dialog", { timeout: 180_000 }, () => {
  before(async () => {
    const env = { LAMP_SHOP_PAUSE_MS: "5" };
    server = await DevServer.start("lamp-shop", join(root, "demo/surfaced.toml"), env);
    direct = new SurfacedClient({ baseUrl: server.url });
  });
  after(() => server?.remove());

  test("ends with the stored state and one run per command on a network that keeps failing", async (t) => {
    let seed = 7;
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const meddle = (request) => {
      if (isStream(request)) return { cutAfter: 1 + Math.floor(random() * 6000) };
      return [{ status: 502 }, { cutAfter: 0 }, { cutAfter: 9 }, {}, {}][Math.floor(random() * 5)];
    };
    const follower = await open(t, { meddle, retries: 50 });
    const texts = ["desk lamps", "about Morel", "smaller", "help", "floor lamps under €300"];
    for (const text of texts) assert.equal((await ask(follower.dialog, text)).status, "completed");

    assert.equal(await runCount(follower.stored), texts.length);
    assert.ok(follower.seen.filter(isStream).length > 2);
    await assertEqualsStored(t, follower);
  });

  test("queues, withdraws and edits once each, when the first answer to each is lost", async (t) => {
    const keys = new Set();
    const meddle = ({ headers: { "idempotency-key": key } }) =>
      key && !keys.has(key) && keys.add(key) ? { cutAfter: 0 } : undefined;
    const follower = await open(t, { meddle });
    const { dialog } = follower;
    await dialog.send("Reserve Heron");
    const { active } = await until(dialog, (state) => state.active?.approval);
    for (const text of ["floor lamps", "a mistake", "pendants"]) {
      await dialog.send(text, { whenBusy: "queue" });
    }

    assert.equal(await dialog.withdraw(dialog.state.pending[1].runId), true);
    await dialog.decide(active.approval.id, "deny");
    const { turns } = await until(dialog, (state) => state.turns.length === 3 && !state.active);
    await dialog.edit(turns[2].runId, "desk lamps");
    await until(dialog, (state) => state.turns.at(-1).version === 2 && !state.active);

    const texts = dialog.state.turns.slice(1).map(({ input }) => input.text);
    assert.deepEqual(texts, ["floor lamps", "desk lamps"]);
    assert.deepEqual([dialog.state.pending, dialog.state.withdrawn], [[], []]);
    const earlier = await dialog.versions(dialog.state.turns[2].runId);
    assert.deepEqual(
      earlier.map(({ turn }) => turn.input.text),
      ["pendants"],
    );
    await assertEqualsStored(t, follower);
  });

  test("a tab that is behind withdraws no run, and its Stop loses no waiting text", async (t) => {
    const { dialog, stored } = await open(t);
    await dialog.send("Reserve Heron");
    const { active: first } = await until(dialog, (state) => state.active?.approval);
    await dialog.send("Reserve Heron now", { whenBusy: "queue" });
    const [{ runId: second }] = dialog.state.pending;
    dialog.pause();
    const { dialog: other } = await open(t, { stored });
    const passTo = async (runId) => {
      const { active } = await until(other, (state) => state.active?.approval);
      await other.decide(active.approval.id, "deny");
      await until(other, (state) => state.active?.runId === runId && state.active.approval);
    };
    await other.send("Reserve Heron again", { whenBusy: "queue" });
    await other.send("pendants", { whenBusy: "queue" });
    const [, third, fourth] = other.state.pending.map(({ runId }) => runId);

    await passTo(second);
    assert.equal(await dialog.withdraw(second), false);
    await passTo(third);
    assert.equal(dialog.state.active.runId, first.runId);
    await dialog.cancel();

    assert.equal((await direct.getRun(third)).status, "cancelled");
    assert.equal((await direct.getRun(fourth)).withdrawal.code, "stopped");
  });

  test("runs a message once when the first two answers to it are lost", async (t) => {
    let posts = 0;
    const meddle = ({ method }) => (method === "POST" && ++posts <= 2 ? { cutAfter: 0 } : {});
    const { dialog, stored } = await open(t, { meddle });
    await ask(dialog, "pendants");
    assert.equal(posts, 3);
    assert.equal(await runCount(stored), 1);
  });

  test("runs a message once when every answer is lost and the user sends it again", async (t) => {
    let losing = true;
    const meddle = ({ method }) => (losing && method === "POST" ? { cutAfter: 0 } : {});
    const { dialog, stored } = await open(t, { meddle, retries: 0 });
    await assert.rejects(dialog.send("pendants"), { code: "unreachable" });
    await until(dialog, ({ turns }) => turns[0]?.status === "completed");

    losing = false;
    await ask(dialog, "pendants");
    assert.equal(await runCount(stored), 1);
    await ask(dialog, "pendants");
    assert.equal(await runCount(stored), 2);
  });

  test("takes the same words as new once their lost answer is in the past", async (t) => {
    let losing = true;
    const meddle = ({ method }) => (losing && method === "POST" ? { cutAfter: 0 } : {});
    const { dialog, stored } = await open(t, { meddle, retries: 0 });
    await assert.rejects(dialog.send("pendants"), { code: "unreachable" });
    await until(dialog, ({ turns }) => turns[0]?.status === "completed");
    await ask((await open(t, { stored })).dialog, "help");
    await until(dialog, ({ turns }) => turns[1]?.status === "completed");

    losing = false;
    await ask(dialog, "pendants");
    assert.equal(await runCount(stored), 3);
  });

  test("runs a message once when its repeat is turned away", async (t) => {
    const fates = [{ cutAfter: 0 }, { status: 401 }, { status: 429 }];
    const meddle = ({ method }) => (method === "POST" && fates.shift()) || {};
    const { dialog, stored } = await open(t, { meddle });
    await assert.rejects(dialog.send("pendants"), { status: 401 });
    await until(dialog, ({ turns }) => turns[0]?.status === "completed");
    await assert.rejects(dialog.send("pendants"), { status: 429 });

    await ask(dialog, "pendants");
    assert.equal(await runCount(stored), 1);
  });

  test("puts a turn that it missed before its own, and outlasts a failed refresh", async (t) => {
    let failures = 0;
    const token = () => (failures-- > 0 ? Promise.reject(new Error("offline")) : "");
    const follower = await open(t, { token });
    follower.dialog.pause();
    await ask((await open(t, { stored: follower.stored })).dialog, "help");
    await follower.dialog.send("Reserve Heron");

    failures = 2;
    follower.dialog.resume();
    const { turns } = await until(follower.dialog, ({ active }) => active?.approval);
    assert.deepEqual(
      turns.map(({ input }) => input.text),
      ["help", "Reserve Heron"],
    );
  });

  test("starts over from a snapshot when the server refuses its cursor", async (t) => {
    let spoil = false;
    const meddle = (request) => {
      if (!spoil || !isStream(request)) return {};
      spoil = false;
      return { url: request.url.replace(/after=\d+/, "after=999999") };
    };
    const follower = await open(t, { meddle });
    await ask(follower.dialog, "pendants");
    follower.dialog.pause();
    await ask((await open(t, { stored: follower.stored })).dialog, "floor lamps");

    spoil = true;
    follower.dialog.resume();
    await until(follower.dialog, ({ connection }) => connection === "live");
    assert.ok(follower.seen.some(({ status }) => status === 410));
    await assertEqualsStored(t, follower);
  });

  test("replaces a stream that has gone silent", async (t) => {
    let streams = 0;
    const meddle = (request) => ({ stall: isStream(request) && ++streams === 1 });
    const { dialog } = await open(t, { meddle, silenceMs: 1000 });
    assert.equal((await ask(dialog, "pendants")).status, "completed");
    assert.ok(streams > 1);
  });

  test("has a click refused when another device has changed the surface since", async (t) => {
    const { dialog, renderer, stored } = await open(t);
    await ask(dialog, "floor lamps");
    dialog.pause();
    await ask((await open(t, { stored })).dialog, "floor lamps under 300");

    const { renderer: fresh } = await open(t, { stored });
    const [{ filters, page }] = Object.values(fresh.contents().lamps.data).filter((it) => it.lamps);
    const context = { id: "willow", name: "Willow", filters, page };
    const action = click(fresh, "lamps", "details", context);
    await assert.rejects(dialog.act(action), { code: "stale_action", status: 409 });
    dialog.resume();
    await until(dialog, ({ turns }) => turns[1]?.status === "completed");
    await dialog.act(action);
    await until(dialog, ({ active }) => !active);
    assert.match(JSON.stringify(renderer.contents().lamps.data), /"name":"Willow"/);
    assert.doesNotMatch(JSON.stringify(renderer.contents().lamps.data), /Stilt/);
  });

  test("carries what the user typed to another device", async (t) => {
    const { dialog, renderer, stored } = await open(t);
    await ask(dialog, "help");
    const other = await open(t, { stored });
    renderer.dataModels = () => ({ filters: { max_price_eur: 55 } });
    await dialog.send("hello");
    await until(other.dialog, ({ turns }) => turns.length === 2);
    assert.equal(other.renderer.contents().filters.data.max_price_eur, 55);
  });

  test("reports a renderer's fault once, and goes on", async (t) => {
    const apply = () => {
      throw new Error("no such element");
    };
    const { dialog, seen } = await open(t, { renderer: { apply, reset() {} } });
    assert.equal((await ask(dialog, "floor lamps")).status, "completed");

    const reports = () => seen.filter(({ url }) => url.endsWith("/errors"));
    while (reports().length === 0) await sleep(10, undefined, { signal: t.signal });
    const error = { code: "RENDER_FAILED", surfaceId: "lamps", message: "no such element" };
    assert.deepEqual(
      reports().map(({ status, body }) => [status, JSON.parse(body)]),
      [[204, { error }]],
    );
  });

  test("gives a long history page by page, with no turn lost or split", async (t) => {
    const { dialog, stored } = await open(t);
    for (let turn = 0; turn < 22; turn++) await ask(dialog, `about nothing${turn}`);
    // A cancelled run has no reply, so a page of messages ends in the middle of a turn.
    await dialog.send("Reserve Heron");
    await until(dialog, ({ active }) => active?.approval);
    await dialog.cancel();
    await until(dialog, ({ active }) => !active);

    const { dialog: fresh } = await open(t, { stored });
    assert.ok(fresh.state.hasEarlier);
    await Promise.all([fresh.loadEarlier(), fresh.loadEarlier()]);
    assert.equal(fresh.state.hasEarlier, false);
    assert.deepEqual(plain(fresh), plain(dialog));
  });

  test("closes with not_found when it is deleted elsewhere", async (t) => {
    const { dialog, stored } = await open(t);
    await direct.deleteDialog(stored.id);
    const { error } = await until(dialog, ({ connection }) => connection === "closed");
    assert.equal(error.code, "not_found");
  });

  test("is not needed for a generation, whose stream ends with its run", async () => {
    const { id } = await direct.generate({ text: "pendants" });
    let last;
    for await (const event of direct.runEvents(id)) last = event;
    assert.equal(last.type, "run.completed");
    assert.equal(last.text, (await direct.getRun(id)).result.text);
  });

  test("asks for another token when one is refused", async () => {
    const asked = [];
    // `dev` takes a request with no token as its own user's.
    const token = (refused) => (asked.push(refused), refused ? "" : "expired");
    await new SurfacedClient({ baseUrl: server.url, token }).createDialog();
    assert.deepEqual(asked, [undefined, "expired"]);
  });

  test("needs none of the globals that React Native lacks", async (t) => {
    const absent = () => assert.fail("React Native lacks this");
    t.mock.method(AbortSignal, "any", absent);
    t.mock.method(AbortSignal, "timeout", absent);
    t.mock.method(AbortSignal.prototype, "throwIfAborted", absent);
    t.mock.method(ReadableStream.prototype, "pipeThrough", absent);
    t.mock.method(crypto, "getRandomValues", absent);
    const streaming = t.mock.fn(fetch);
    const { dialog } = await open(t, { fetch: streaming });
    assert.equal((await ask(dialog, "pendants")).status, "completed");
    assert.ok(streaming.mock.callCount() > 0);
  });

  test("is refused at once with a wrong token", async (t) => {
    const proxy = await startProxy(server.url);
    t.after(proxy.stop);
    const client = new SurfacedClient({ baseUrl: proxy.url, token: async () => "wrong" });
    await assert.rejects(client.createDialog(), { code: "unauthenticated", status: 401 });
    assert.equal(proxy.seen.length, 1);
  });
});
