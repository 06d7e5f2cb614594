// What the chat says of a write: before it is approved, and after its turn was stopped or failed.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { expect } from "@playwright/test";
import { LiveDialog, SurfacedClient } from "@surfaced/client";

import { startModel } from "../../scripts/model.mjs";
import { ask, button, lastTurn, picture, runs, test } from "../../scripts/pages.mjs";
import { DevServer } from "../../scripts/programs.mjs";

const TITLE = "Refund €800.00 on invoice INV-7";
const INTENT = "Refund €80.00 to Nordwerk";

test.use({ viewport: { width: 390, height: 720 } });

let server;
/** A billing service that emits `call` with the response, so that a test decides when it answers. */
let billing;

function decide({ model, request, results }) {
  if (model === "desk" && request.includes("Ask the clerk")) {
    return ["delegate", { agent: "clerk", task: "Refund it" }];
  }
  // An empty reply fails the run.
  if (results.length > 0 || request.includes('"outcome"')) return "";
  if (request.includes("Tell the team")) return ["post_message", { content: "It is paid." }];
  const note = request.includes("with a note") ? { note: "to \u202ekrewdroN" } : {};
  return ["refund", { invoice_id: "INV-7", amount_cents: 80000, ...note, intent: INTENT }];
}

test.beforeAll(async () => {
  billing = createServer(async (request, response) => {
    await json(request);
    billing.emit("call", response);
  });
  await once(billing.listen(0, "127.0.0.1"), "listening");
  const modelUrl = await startModel(decide);
  const agent = (name) =>
    `[agents.${name}]\nadapter = "openai"\nmodel = "${name}"\nbase_url = "${modelUrl}"\ntools = ["refund"]`;
  server = await DevServer.of({
    "surfaced.toml": `
      ${agent("desk")}
      delegates = ["clerk"]
      builtins = ["spaces"]
      ${agent("clerk")}
      delegate_only = true
      [tools.refund]
      title = "Refund {amount_cents:EUR/100} on invoice {invoice_id}"
      description = "Pays money back."
      url = "http://127.0.0.1:${billing.address().port}/refund"
      effect = "write"
      input_schema = { type = "object" }
      verify.result_schema = { type = "object", required = ["id"] }`,
  });
});

test.afterAll(async () => {
  billing.closeAllConnections();
  billing.close();
  await server?.remove();
});

test.beforeEach(({ page }) => page.goto(server.url));

const client = () => new SurfacedClient({ baseUrl: server.url });
const dialogIdOf = (page) => page.url().slice(-36);
const writes = (page) => lastTurn(page).getByRole("list", { name: "Changes" });

/** Returns the billing service's response, which is still open. */
async function approve(page) {
  const called = once(billing, "call");
  await button(page, "Approve").click();
  return (await called)[0];
}

async function stop(page) {
  await button(page, "Stop").click();
  await expect(lastTurn(page)).toHaveAttribute("data-status", "cancelled");
}

/** Also after a reload. */
async function expectWriteAndNoRetry(page, result) {
  for (const isReloaded of [false, true]) {
    if (isReloaded) await page.reload();
    await expect(writes(page)).toContainText(TITLE);
    await expect(writes(page)).toContainText(result);
    await expect(button(page, "Try again")).toHaveCount(0);
  }
}

test("an approval's headline has the real amount, and the intent is only a remark", async ({
  page,
}) => {
  await ask(page, "Refund it, with a note", "waiting_approval");

  const approval = page.getByRole("group", { name: "Approval" });
  await expect(approval.getByRole("heading")).toHaveText(TITLE);
  await expect(approval).toContainText(`The agent says: ${INTENT}`);
  await expect(approval.getByRole("definition").last()).toHaveText("to \\u{202e}krewdroN");
  await picture(page, "approval");
  await lastTurn(page).locator("summary").click();
  await expect(lastTurn(page).locator(".step strong")).toHaveText(TITLE);
  await expect(lastTurn(page).locator(".step")).toContainText(`The agent says: ${INTENT}`);
});

test("an approval whose event was stored without a title is named after its tool", async ({
  page,
}) => {
  await page.addInitScript(() => {
    const { parse } = JSON;
    JSON.parse = (text) => parse(text, (_, value) => (value?.tool && delete value.title, value));
  });
  await page.reload();
  await ask(page, "Refund it", "waiting_approval");

  const approval = page.getByRole("group", { name: "Approval" });
  await expect(approval.getByRole("heading")).toHaveText("Refund");
  await expect(approval.getByRole("definition")).toHaveText(["INV-7", "€800.00"]);
});

for (const words of ["Refund it", "Ask the clerk"]) {
  test(`"${words}", stopped during its write, tells the late answer`, async ({ page }) => {
    await ask(page, words, "waiting_approval");
    const response = await approve(page);

    await stop(page);
    await expectWriteAndNoRetry(page, "may have taken effect");
    await picture(page, "unknown");

    response.end('{"id": 1}');
    await expectWriteAndNoRetry(page, "Done, and verified.");
    await picture(page, "done");
  });

  test(`"${words}" is not sent again after its write, unless the caller confirms`, async ({
    page,
  }) => {
    await ask(page, words, "waiting_approval");
    const response = await approve(page);
    await stop(page);
    response.end('{"id": 1}');
    const dialog = new LiveDialog(client(), dialogIdOf(page));
    try {
      await new Promise((resolve) => dialog.subscribe(({ turns }) => turns.length && resolve()));

      await expect(dialog.retry()).rejects.toMatchObject({ code: "already_written" });
      expect(await runs(page)).toHaveLength(1);
      await dialog.retry({ repeatWrites: true });
      expect(await runs(page)).toHaveLength(2);
    } finally {
      dialog.pause();
    }
  });

  test(`"${words}", stopped before its write, can be tried again`, async ({ page }) => {
    await ask(page, words, "waiting_approval");

    await stop(page);

    await expect(button(page, "Try again")).toBeVisible();
    await expect(writes(page)).toHaveCount(0);
  });
}

test("a turn that fails after its write says what was done", async ({ page }) => {
  await ask(page, "Refund it", "waiting_approval");

  (await approve(page)).end('{"id": 2}');

  await expect(lastTurn(page)).toHaveAttribute("data-status", "failed");
  await expectWriteAndNoRetry(page, "Done, and verified.");
});

test("a write that answers 503 is said to be in doubt", async ({ page }) => {
  await ask(page, "Refund it", "waiting_approval");

  (await approve(page)).writeHead(503).end();

  await expectWriteAndNoRetry(page, "may have taken effect");
  await expect(lastTurn(page).getByRole("alert")).toContainText("503");
  await picture(page, "failed");
});

test("a turn that fails after posting to a space does not offer to post again", async ({
  page,
}) => {
  await ask(page, "Refund it", "waiting_approval");
  await stop(page);
  const space = await client().createSpace("Team");
  await client().addNode(space.id, { kind: "agent", name: "desk", dialog_id: dialogIdOf(page) });

  await ask(page, "Tell the team", "failed");

  await expect(writes(page)).toContainText("It is paid.");
  await expect(button(page, "Try again")).toHaveCount(0);
  await picture(page, "posted");
});
