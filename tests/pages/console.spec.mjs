// The console, on a new project and on the team example.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";

import { startModel } from "../../scripts/model.mjs";
import { ask, button, lastTurn, picture, press, test } from "../../scripts/pages.mjs";
import { DevServer, program, root } from "../../scripts/programs.mjs";

let server;
test.afterEach(() => server?.remove());

const inspector = (page) => page.getByRole("region", { name: "Inspector" });
const open = (page, name) => page.getByRole("link", { name, exact: true }).click();

/** In light and in dark, it fits the width and has no serious fault. */
async function inspect(page, name) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await picture(page, `${name}-${colorScheme}`);
    const { violations } = await new AxeBuilder({ page }).options({ preload: false }).analyze();
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual(
      [],
    );
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
}

async function startNewProject(page) {
  const folder = test.info().outputPath("app");
  execFileSync(program("surfaced"), ["init", folder]);
  server = await DevServer.start("surfaced", join(folder, "surfaced.toml"));
  await page.goto(server.url);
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
  await startNewProject(page);
  const composer = page.getByRole("textbox", { name: "Message" });
  await expect(composer).toBeVisible();
  for (
    let tabs = 0;
    tabs < 12 && !(await composer.evaluate((it) => it.matches(":focus")));
    tabs++
  ) {
    await page.keyboard.press("Tab");
  }
  await page.keyboard.type("Hello there\n");
  await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
  await page.getByLabel("Your name").fill("Ada");
  await press(page, button(page, "Send it to the agent"));

  await inspector(page)
    .getByText(/^Request 1/)
    .click();
  await expect(
    inspector(page)
      .getByText(/"name":"Ada"/)
      .last(),
  ).toBeVisible();
  await expect(inspector(page).getByText(/^\d+ run.completed/)).toBeVisible();
  await inspect(page, "chat");
  await page.reload();
  await expect(page.locator(".turn")).toHaveCount(2);
  await page.setViewportSize({ width: 375, height: 720 });
  await inspect(page, "phone");
});

test("the catalog draws every example, the project's own too", async ({ page }) => {
  await startNewProject(page);
  await open(page, "Catalog");
  await page.getByLabel("Catalog").selectOption({ index: 1 });

  await expect(page.getByRole("heading", { level: 2, name: /^[A-Z]\w+$/ })).toHaveCount(19);
  await expect(page.locator("app-badge")).toHaveText("New");
  await expect(page.locator(".problem")).toHaveCount(0);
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
    const components = table(request.includes("Table") ? "Column" : "Table");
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

  await expect(page.locator("a2ui-basic-row")).toHaveText([/Wren\s*42/, /Bell\s*5/]);
  await expect(inspector(page).getByRole("link")).toHaveText(["sales.csv", "totals.txt"]);
  await expect(inspector(page).locator(".problem")).toContainText("Table");
  await expect(inspector(page).locator(".facts")).toContainText("3600");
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
  await expect(page.getByRole("list", { name: "Delegations" })).toContainText(
    /lighting\s+completed/,
  );
  await inspect(page, "delegation");

  await open(page, "Memory");
  await expect(page.getByRole("list", { name: "Memories" })).toContainText(
    "What does my desk need?",
  );
  await inspect(page, "memory");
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
    "<b>Light</b> my desk",
    "delegation · on #1",
    /delegation_result · on #2[^]*completed/,
  ]);
  // The answer is the owner's, and other members read the space.
  await expect(page.getByRole("list", { name: "Messages" })).not.toContainText("500 lux");
  await page.setViewportSize({ width: 375, height: 720 });
  await inspect(page, "space");
});
