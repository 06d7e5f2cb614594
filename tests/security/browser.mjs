// The browser's part of browser.rs. Usage: browser.mjs APP ISSUER

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";

import { chromium } from "@playwright/test";

import { launchOptions } from "../../scripts/chromium.mjs";

const [app, issuer] = process.argv.slice(2);
const browser = await chromium.launch(launchOptions);

async function signIn(name) {
  const page = await (await browser.newContext()).newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(app);
  const { login_url } = (await call(page, "GET", "/v1/me")).json;
  await page.goto(`${login_url}?return_to=${encodeURIComponent("/?tab=2")}`);
  assert.equal(new URL(page.url()).origin, issuer);
  await page.getByRole("textbox").fill(name);
  const callback = page.waitForResponse((response) => response.url().includes("/auth/callback?"));
  await page.keyboard.press("Enter");
  await page.waitForURL((url) => url.origin === app);
  return { page, callback: await callback };
}

const call = (page, method, path) =>
  page.evaluate(
    async ([method, path]) => {
      const response = await fetch(path, { method });
      return { status: response.status, json: await response.json().catch(() => null) };
    },
    [method, path],
  );

async function anUnverifiedAddressIsNotAdmitted() {
  const { page, callback } = await signIn("eve");
  assert.equal(callback.status(), 403);
  assert.equal((await page.goto(`${app}/v1/me`)).status(), 401);
}

async function theSessionIsOutOfThePagesReach(page) {
  assert.equal(page.url(), `${app}/?tab=2`);
  assert.deepEqual((await call(page, "GET", "/v1/me")).json, {
    tenant: "acme",
    user: `${issuer}#ada`,
    roles: ["staff"],
    name: "<b>ada</b>",
  });
  const cookies = await page.context().cookies(app);
  assert.deepEqual(
    cookies.map(({ name, httpOnly, secure, sameSite }) => [name, httpOnly, secure, sameSite]),
    [["__Host-surfaced_session", true, true, "Lax"]],
  );
  assert.equal(await page.title(), "App", "an inline script ran");
}

/** Another port is the same site, so the browser does send the cookie. */
async function aNeighbouringPageCannotUseTheSession(context) {
  const form = `<form method="post" action="${app}/v1/dialogs"><button>Win</button></form>`;
  const neighbour = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end(form),
  );
  await once(neighbour.listen(0, "127.0.0.1").unref(), "listening");
  const page = await context.newPage();
  await page.goto(`http://localhost:${neighbour.address().port}`);

  const read = page.evaluate((url) => fetch(url, { credentials: "include" }), `${app}/v1/me`);
  await assert.rejects(read, /Failed to fetch/);
  const [posted] = await Promise.all([
    page.waitForResponse(`${app}/v1/dialogs`),
    page.getByRole("button").click(),
  ]);
  assert.equal(posted.status(), 403);
}

async function swaggerWorksWithinThePolicy(page) {
  const complaints = [];
  page.on("console", (line) => line.type() === "error" && complaints.push(line.text()));
  await page.goto(`${app}/docs`);
  await page.getByText("Start a dialog").click();
  await page.getByRole("button", { name: "Try it out" }).click();
  await page.locator("textarea").fill("{}");
  const [created] = await Promise.all([
    page.waitForResponse(`${app}/v1/dialogs`),
    page.getByRole("button", { name: "Execute" }).click(),
  ]);
  assert.equal(created.status(), 201);
  await page.getByText("Response headers").waitFor();
  await page.screenshot({ path: "test-results/swagger.png" });
  assert.deepEqual(complaints, []);
  return (await created.json()).id;
}

async function signingOutEndsAnOpenStream(page, dialogId) {
  await page.evaluate(async (path) => {
    const stream = await fetch(path);
    if (!stream.ok) throw new Error(await stream.text());
    await fetch("/auth/logout", { method: "POST" });
    await stream.text();
  }, `/v1/dialogs/${dialogId}/events`);
  assert.equal((await call(page, "GET", "/v1/me")).status, 401);
  assert.deepEqual(await page.context().cookies(app), []);
}

try {
  await anUnverifiedAddressIsNotAdmitted();
  const { page, callback } = await signIn("ada");
  await theSessionIsOutOfThePagesReach(page);
  assert.equal((await page.goto(callback.url())).status(), 401, "a callback was replayed");
  await aNeighbouringPageCannotUseTheSession(page.context());
  await signingOutEndsAnOpenStream(page, await swaggerWorksWithinThePolicy(page));
} finally {
  await browser.close();
}
