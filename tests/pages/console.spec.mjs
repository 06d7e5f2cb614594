// The console, on a new project and on the team example.

import { join } from "node:path";

import { expect } from "@playwright/test";

import { startModel } from "../../scripts/model.mjs";
import {
  ask,
  button,
  centreOf,
  delayWrites,
  doubleTap,
  lastTurn,
  PHONE,
  picture,
  press,
  recordWrites,
  test,
} from "../../scripts/pages.mjs";
import { DevServer, root } from "../../scripts/programs.mjs";
import { inspect, inspector, open, startNewProject, timeline } from "./console/helpers.mjs";

let server;
test.afterEach(() => server?.remove());

async function openNewProject(page, edit) {
  server = await startNewProject(edit);
  await page.goto(`${server.url}/console/`);
}

function surface(components, data = {}) {
  const catalogId = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
  const message = (kind, body) => ({ version: "v0.9.1", [kind]: { surfaceId: "s", ...body } });
  const messages = [
    message("createSurface", { catalogId }),
    message("updateDataModel", data),
    message("updateComponents", { components }),
  ];
  return `<a2ui-json>${JSON.stringify(messages)}</a2ui-json>`;
}

test("a new project answers by keyboard alone, beside its events and prompt", async ({ page }) => {
  await openNewProject(page);
  const composer = page.getByRole("textbox", { name: "Message" });
  await expect(composer).toBeVisible();
  for (
    let tabs = 0;
    tabs < 16 && !(await composer.evaluate((it) => it.matches(":focus")));
    tabs++
  ) {
    await page.keyboard.press("Tab");
  }
  await page.keyboard.type("Hello there\n");
  await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
  await page.getByLabel("Your name").fill("Ada");
  await press(page, button(page, "Send it to the agent"));

  await inspector(page).getByText("Conversation").click();
  await expect(
    inspector(page)
      .getByText(/"name":"Ada"/)
      .last(),
  ).toBeVisible();
  await inspector(page)
    .getByText(/^\d+ events/)
    .click();
  await expect(inspector(page).getByText(/^\d+ run.completed/)).toBeVisible();
  await inspect(page, "chat");
  await page.reload();
  await expect(page.locator(".turn")).toHaveCount(2);
  await page.setViewportSize({ width: 375, height: 720 });
  await inspect(page, "phone");
});

test("the catalog draws every example, the project's own too", async ({ page }) => {
  await openNewProject(page, (config) => config.replace("# catalogs =", "catalogs ="));
  await ask(page, "Hello");
  await expect(page.getByLabel("Your name")).toBeVisible();
  await open(page, "Catalog");

  await expect(page.getByLabel("Catalog").getByRole("option")).toHaveText(["app", "rich", "basic"]);
  await expect(page.locator("li > h2")).toHaveCount(42);
  await expect(page.locator("app-highlight")).toHaveText("New");
  await expect(page.locator(".problem")).toHaveCount(0);
  const heights = (all) =>
    all.map((one) => [one.closest("li").querySelector("h2").textContent, one.offsetHeight]);
  await expect
    .poll(async () =>
      (await page.locator("figure > surfaced-surface").evaluateAll(heights)).filter(
        ([, height]) => height === 0,
      ),
    )
    .toEqual([]);
  await page.setViewportSize({ width: 1440, height: 2000 });
  await inspect(page, "catalog");
});

test("an uploaded CSV becomes a computed table", async ({ page }) => {
  test.skip(process.platform !== "linux", "the sandbox needs Linux");
  const code = `
import collections, csv, json
totals = collections.Counter()
for row in csv.DictReader(open("sales.csv", encoding="utf-8-sig")):
    totals[row["lamp"]] += int(row["sold"])
print(json.dumps([{"lamp": lamp, "sold": str(sold)} for lamp, sold in totals.items()]))
open("totals.txt", "w").write(str(totals))`;
  const cell = (id) => ({ id, component: "Text", text: { path: id }, weight: 1 });
  const table = (list) => [
    { id: "root", component: list, children: { componentId: "row", path: "/rows" } },
    { id: "row", component: "Row", children: ["lamp", "sold"] },
    cell("lamp"),
    cell("sold"),
  ];
  const url = await startModel(({ request, results }) => {
    if (results.length === 0) return ["run_python", { code }];
    // Its first table is of a component that does not exist.
    const components = table(request.includes("Spreadsheet") ? "Column" : "Spreadsheet");
    return `Here are the totals.${surface(components, { value: { rows: results[0].data.json } })}`;
  });
  server = await DevServer.of({
    "surfaced.toml": `[agents.analyst]\nadapter = 'openai'\nmodel = 'm'\nbase_url = '${url}'\nbuiltins = ['python']`,
  });
  await page.goto(server.url);

  const buffer = Buffer.from("\ufefflamp,sold\r\nWren,2\r\nBell,5\r\nWren,40\r\n");
  await page
    .getByLabel("Attach files")
    .setInputFiles({ name: "sales.csv", mimeType: "text/csv", buffer });
  await expect(page.getByText("Attached: sales.csv")).toBeVisible();
  await ask(page, "Total the sales");

  await expect(page.locator(".sf-row")).toHaveText([/Wren\s*42/, /Bell\s*5/]);
  await expect(inspector(page).getByRole("link")).toHaveText(["sales.csv", "totals.txt"]);
  await expect(inspector(page).locator(".problem")).toContainText("Spreadsheet");
  await expect(inspector(page).locator(".facts")).toContainText("3,600");
  await inspect(page, "table");
});

test("the team example shows its delegation, its memories and its space", async ({ page }) => {
  const url = await startModel(({ system, request, results }) => {
    if (system.includes("lighting specialist")) return /Aim for (\d+ lux)/.exec(request)[1];
    if (results.length === 0) return ["delegate", { agent: "lighting", task: "Light for a desk?" }];
    return `You need ${results[0].data.text}.`;
  });
  server = await DevServer.start("surfaced", join(root, "examples/team/surfaced.toml"), {
    SURFACED_AGENTS__SHOP__BASE_URL: url,
    SURFACED_AGENTS__LIGHTING__BASE_URL: url,
  });
  await page.goto(server.url);

  await ask(page, "What does my desk need?");
  await expect(lastTurn(page)).toContainText("You need 500 lux.");
  await expect(timeline(page)).toContainText("lighting completed, with 1,200 tokens in");
  const delegated = page.getByRole("list", { name: "Timeline of lighting" });
  await delegated.getByText("Rules and instructions").click();
  await expect(delegated).toContainText("lighting specialist");
  await inspect(page, "delegation");

  await open(page, "Memory");
  await expect(page.getByRole("list", { name: "Memories" })).toContainText(
    "What does my desk need?",
  );
  await inspect(page, "memory");
  page.once("dialog", (question) => question.accept());
  await button(page, "Delete").click();
  await expect(page.getByText("Nothing is remembered.")).toBeVisible();

  await open(page, "Spaces");
  await page.getByLabel("A new space's name").fill("Office");
  await button(page, "Create").click();
  await button(page, "Add shop").click();
  await expect(page.getByRole("list", { name: "Nodes" }).getByRole("listitem")).toHaveCount(2);
  await page.getByLabel("Message to all").fill("<b>Light</b> my desk");
  await button(page, "Post").click();
  await expect(page.getByRole("list", { name: "Messages" }).getByRole("listitem")).toContainText([
    /delegation_result · on #2[^]*completed/,
    "delegation · on #1",
    "<b>Light</b> my desk",
  ]);
  // The answer is the owner's, and other members read the space.
  await expect(page.getByRole("list", { name: "Messages" })).not.toContainText("500 lux");
  await page.setViewportSize({ width: 375, height: 720 });
  await inspect(page, "space");
});

test.describe("on a phone", () => {
  test.use(PHONE);

  /** Starts an agent that remembers a cat when it is told of one. */
  async function start(page) {
    const url = await startModel(({ request, results }) =>
      request.includes("Remember") && results.length === 0
        ? ["remember", { text: "Her cat is Whisk." }]
        : "Fine.",
    );
    server = await DevServer.of({
      "surfaced.toml": `[agents.a]\nadapter = 'openai'\nmodel = 'm'\nbase_url = '${url}'\nbuiltins = ['files', 'memory', 'spaces']`,
    });
    await page.goto(server.url);
  }

  /** Records the page's questions. It declines the first, and accepts all later ones. */
  function declineOnce(page) {
    const questions = [];
    page.on("dialog", (question) =>
      questions.push(question.message()) === 1 ? question.dismiss() : question.accept(),
    );
    return questions;
  }

  test("deleting a file asks first, and two taps delete one", async ({ page }) => {
    await start(page);
    const file = (name) => ({ name, mimeType: "text/plain", buffer: Buffer.from("12345") });
    await page.getByLabel("Attach files").setInputFiles(["a.txt", "b.txt", "c.txt"].map(file));
    const files = page.getByRole("list", { name: "Files" }).getByRole("link");
    await expect(files).toHaveCount(3);
    const [questions, writes] = [declineOnce(page), recordWrites(page)];

    await button(page, "Delete a.txt").tap();
    await expect
      .poll(() => questions)
      .toEqual(["Delete “a.txt” (5 bytes)? This cannot be undone."]);
    expect(writes).toEqual([]);
    await doubleTap(page, await centreOf(button(page, "Delete a.txt")), 300);
    await centreOf(button(page, "Delete c.txt"));
    await expect(files).toHaveText(["b.txt", "c.txt"]);
    expect(writes).toEqual(["DELETE a.txt"]);
  });

  test("deleting a fact says how many episodes go, and two taps delete once", async ({ page }) => {
    await start(page);
    for (const text of ["Hello", "Good day", "Remember my cat", "Thanks", "Bye"]) {
      await ask(page, text);
    }
    await open(page, "Memory");
    const memories = page.getByRole("list", { name: "Memories" }).getByRole("listitem");
    await expect(memories).toHaveCount(6);
    const [questions, writes] = [declineOnce(page), recordWrites(page)];
    const remove = button(memories.filter({ hasText: "fact ·" }), "Delete");

    await remove.tap();
    await expect
      .poll(() => questions)
      .toEqual([
        "Delete this fact, and 3 episodes that could repeat it? This cannot be undone.\n\nHer cat is Whisk.",
      ]);
    await picture(page, "memories");
    await remove.tap();
    await expect(memories).toHaveCount(2);

    await doubleTap(page, await centreOf(button(memories.first(), "Delete")), 300);
    await expect(memories).toHaveText([/Hello/]);
    await centreOf(button(memories, "Delete"));
    expect(questions.slice(2)).toEqual([
      "Delete this episode? This cannot be undone.\n\nGood day → Fine.",
    ]);
    expect(writes).toEqual(["DELETE memories", "DELETE memories"]);
  });

  test("a second press of Create, Add or Post does nothing while it works", async ({ page }) => {
    await start(page);
    await open(page, "Spaces");
    const writes = recordWrites(page);
    const pressAgainAndAgain = async (name) => {
      const release = await delayWrites(page);
      await doubleTap(page, await centreOf(button(page, name)), 120);
      await page.keyboard.press("Enter");
      release();
    };

    await page.getByLabel("A new space's name").fill("Office");
    await pressAgainAndAgain("Create");
    await page.getByLabel("Message to all").fill("Hello");
    await pressAgainAndAgain("Post");
    await expect(page.getByRole("list", { name: "Messages" })).toContainText("Hello");
    await pressAgainAndAgain("Add a");
    await expect(page.getByRole("list", { name: "Nodes" }).getByRole("link")).toHaveText(["a"]);
    expect(writes).toEqual(["POST spaces", "POST messages", "POST dialogs", "POST nodes"]);
  });
});
