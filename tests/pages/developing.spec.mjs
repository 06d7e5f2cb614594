// What a developer does in the console: finds causes, tries outlines, and edits the project.

import { expect } from "@playwright/test";

import { startModel } from "../../scripts/model.mjs";
import { ask, button, lastTurn, test, type } from "../../scripts/pages.mjs";
import { DevServer } from "../../scripts/programs.mjs";
import { inspect, inspector, open, startNewProject, timeline } from "./console/helpers.mjs";

let server;
test.afterEach(() => server?.remove());

const REFUSALS = {
  Name: [404, "model_not_found", "The model `gpt-55` does not exist."],
  Window: [400, "context_length_exceeded", "This model's maximum context length is 512 tokens."],
  Quota: [429, "insufficient_quota", "You exceeded your current quota."],
};

function decide({ request }) {
  const [status, code, message] = REFUSALS[request.match(/(?<=Refuse )\w+/g)?.at(-1)] ?? [];
  if (status) return { status, error: { code, message } };
  if (request.includes("Buton")) return "<ui a edit>\n2: Button Go|primary\n</ui>";
  return `Here.\n<ui a>\n# Hello\n${request.endsWith("Blunder") ? "Buton Go|primary\n" : ""}</ui>`;
}

async function start(page, more = "") {
  const url = await startModel(decide);
  server = await DevServer.of({
    "surfaced.toml": `[agents.a]\nadapter = 'openai'\nmodel = 'gpt-55'\nbase_url = '${url}'\n${more}`,
  });
  await page.goto(server.url);
}

const post = async (page, path, data) =>
  (await page.request.post(`${server.url}/v1${path}`, { data })).json();

test("the inspector names the cause of each failure", async ({ page }) => {
  await start(page, "price = { input = 1.0, output = 10.0 }");

  await ask(page, "Blunder");
  const faults = timeline(page).getByRole("list", { name: "Faults" });
  await expect(faults).toContainText(/2: Buton Go\|primary.*did you mean Button/);
  await expect(timeline(page)).toContainText(/Model request 1.*Reply refused.*Model request 2/s);
  await expect(inspector(page).locator(".facts")).toContainText(/Cost\s*0.00308/);
  await timeline(page)
    .getByText(/^Sent to/)
    .first()
    .click();
  await expect(timeline(page)).toContainText('"model": "gpt-55"');

  const dialog = /\/v1\/dialogs\/[^/]+$/;
  await page.route(dialog, async (route) => {
    const body = await (await route.fetch()).text();
    await route.fulfill({ body: body.replaceAll('"catalogId":"', '"catalogId":"unknown:') });
  });
  await page.reload();
  await expect(timeline(page)).toContainText(/The page could not draw.*Catalog not found/s);
  await inspect(page, "faults");
  await page.unroute(dialog);

  for (const name of ["Name", "Quota", "Window"]) {
    const [status, , message] = REFUSALS[name];
    await ask(page, `Refuse ${name}`, "failed");
    await expect(timeline(page)).toContainText(`The provider answered ${status}`);
    await expect(timeline(page)).toContainText(message);
  }
  await page.setViewportSize({ width: 375, height: 720 });
  await timeline(page).scrollIntoViewIfNeeded();
  await inspect(page, "failure-on-a-phone");
});

test("a spent quota of the server's own is named in the chat", async ({ page, watchdog }) => {
  watchdog.allow(429);
  await start(page, "[limits]\ntokens_per_day = 100");
  await ask(page, "Hello");

  await type(page, "Again");

  await expect(page.locator("surfaced-chat")).toContainText(/100 .*tokens/);
});

test("the playground draws an outline as it is typed, with its faults", async ({ page }) => {
  server = await startNewProject();
  await page.goto(`${server.url}/console/#playground`);
  const [rich, basic] = ["Rich", "Basic"].map((name) => page.getByRole("region", { name }));
  await expect(rich.getByText("€12,400")).toBeVisible();
  await inspect(page, "playground");

  await page.getByLabel("Outline").clear();
  await page.keyboard.type("Tip Save often\nButon Go|primary\nTable\n Lamp|Price\n Wren|89");

  await expect(rich.getByRole("table")).toContainText("89");
  await expect(basic.locator(".canvas")).toContainText("Save often");
  await expect(basic.getByRole("table")).toHaveCount(0);
  await expect(page.getByRole("list", { name: "Faults" })).toHaveText(/2: Buton.*mean Button/);
  await expect(page.getByRole("heading", { name: /^Outline/ })).toHaveText(/about \d\d tokens/);
  await rich.getByText(/^A2UI, about/).click();
  await expect(rich.locator("pre")).toContainText('"component": "Table"');
  await page.setViewportSize({ width: 375, height: 720 });
  await inspect(page, "playground-on-a-phone");
  await page.reload();
  await expect(page.getByLabel("Outline")).toHaveValue(/^Tip Save often/);
});

test("a saved mistake shows in the project's page, which goes on working", async ({ page }) => {
  server = await startNewProject();
  await page.goto(server.url);
  const banner = page.getByRole("alert").filter({ hasText: "last good version" });

  server.save("surfaced.toml", (config) => config.replace("instructions_file", "instructions"));
  await expect(banner).toContainText(/surfaced.toml.*instructions/s);
  await ask(page, "Hello");

  const inConsole = await page.context().newPage();
  await inConsole.goto(`${server.url}/console/`);
  await expect(button(inConsole, "Hide")).toBeVisible();
  await inspect(inConsole, "mistake");
  await button(inConsole, "Hide").click();
  await open(inConsole, "Playground");
  await inConsole.close();

  server.save("reply.txt", () => "A new reply.");
  server.save("surfaced.toml", (config) => config.replace("instructions =", "instructions_file ="));
  await expect(banner).toHaveCount(0);
  await ask(page, "Hello");
  await expect(lastTurn(page)).toContainText("A new reply.");
});

test("a broken components.js is named, and mending it needs no reload", async ({ page }) => {
  server = await startNewProject((config) => config.replace("# catalogs =", "catalogs ="));
  server.save("components.js", (code) => `}${code}`);
  await page.goto(`${server.url}/console/#catalog`);

  await expect(page.locator(".problem")).toContainText(/components.js.*SyntaxError/);
  await expect(page.getByRole("heading", { name: "Highlight" })).toBeVisible();

  server.save("components.js", (code) => code.slice(1));
  await expect(page.locator("mark")).toHaveText("New");
  server.save("components.js", (code) => code.replace("<mark>", "<mark>Very "));
  await expect(page.locator("mark")).toHaveText("Very New");
  await expect(page.locator(".problem")).toHaveCount(0);
});

test("a dialog gets the chosen catalog, stays open, and can be found again", async ({ page }) => {
  await start(page);
  await page.getByLabel("Catalog").selectOption({ label: "basic" });
  await ask(page, "About lamps");
  const [{ catalog_id }] = (await (await page.request.get(`${server.url}/v1/dialogs`)).json())
    .items;
  expect(catalog_id).toContain("basic");

  await open(page, "Catalog");
  await open(page, "Chat");
  await expect(lastTurn(page)).toContainText("About lamps");

  await button(page, "New").click();
  for (let more = 0; more < 30; more++) await post(page, "/dialogs", { title: `Other ${more}` });
  await button(page, "Dialogs").click();
  const found = page.getByRole("list", { name: "Dialogs" }).getByRole("link");
  await button(page, "Show more").click();
  await expect(found).toHaveCount(31);
  await page.getByLabel("Search dialogs").fill("lamps");
  await expect(found).toHaveText([/About lamps\s+a · .*\d{4}/]);
  await inspect(page, "dialogs");
  await found.click();
  await expect(lastTurn(page)).toContainText("About lamps");
});

test("a busy space opens at its newest message, and shows an agent's failure", async ({ page }) => {
  await start(page, "builtins = ['spaces']");
  const { id } = await post(page, "/spaces", { name: "Busy" });
  for (let seq = 1; seq <= 51; seq++) await post(page, `/spaces/${id}/messages`, { content: "Hi" });
  await page.goto(`${server.url}/#spaces/${id}`);
  const messages = page.getByRole("list", { name: "Messages" }).getByRole("listitem");

  await expect(messages.first()).toContainText("#51");
  await expect(messages.first()).toBeInViewport();
  await button(page, "Show older").click();
  await expect(messages).toHaveCount(51);

  await button(page, "Add a").click();
  await expect(page.getByRole("list", { name: "Nodes" }).getByRole("link")).toHaveText("a");
  await post(page, `/spaces/${id}/messages`, { content: "Refuse Name" });
  await expect(page.locator(".problem")).toContainText("a could not answer");
});

test("a refused delete says why", async ({ page, watchdog }) => {
  watchdog.allow(403);
  await start(page, "builtins = ['files']");
  const file = { name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("12345") };
  await page.getByLabel("Attach files").setInputFiles(file);
  const json = { status: 403, code: "forbidden", detail: "Not today." };
  await page.route("**/files/a.txt", (route) => route.fulfill({ status: 403, json }));
  page.once("dialog", (question) => question.accept());

  await button(inspector(page), "Delete a.txt").click();

  await expect(inspector(page).getByRole("alert")).toHaveText("Not today.");
});
