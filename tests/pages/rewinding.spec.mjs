// Going back in both chats: edit, regenerate, versions, fork and a fresh context; rating and search.

import { expect } from "@playwright/test";
import { SurfacedClient } from "@surfaced/client";

import {
  ask,
  button,
  centreOf,
  doubleTap,
  lastTurn,
  PHONE,
  picture,
  recordWrites,
  runs,
  test,
} from "../../scripts/pages.mjs";
import {
  alsoAfterReload,
  bubbles,
  composer,
  inspect,
  pressEnter,
  titles,
} from "./chat/helpers.mjs";
import { CHATS, startProject } from "./chat/project.mjs";

let server;
let throws;

function decide({ prompt, said }) {
  if (said.includes("Throw the die")) {
    throws++;
    return `Throw ${throws}.\n<ui die>\nText It shows ${throws}\n</ui>`;
  }
  if (said.includes("Which fruit")) return prompt.includes("quince") ? "Quince." : "No idea.";
  return undefined;
}

test.beforeAll(async () => (server = await startProject(decide)));
test.afterAll(() => server?.remove());
test.beforeEach(async () => {
  throws = 0;
  const client = new SurfacedClient({ baseUrl: server.url });
  for (const { id } of (await client.listDialogs()).items) await client.deleteDialog(id);
});

const editor = (page) => page.getByRole("textbox", { name: "New text" });
const surfaces = (page) => page.locator("[data-surface]");

for (const [framework, path] of Object.entries(CHATS)) {
  test.describe(framework, () => {
    test.beforeEach(({ page }) => page.goto(server.url + path));

    test("an edit takes later turns away and puts the screen back, in every tab", async ({
      page,
      context,
    }) => {
      for (const text of ["Throw the die", "Helo", "Throw the die again"]) await ask(page, text);
      const other = await context.newPage();
      await other.goto(page.url());
      await expect(surfaces(other)).toHaveText(["It shows 2"]);

      await pressEnter(page, button(page, "Edit").nth(1));
      await page.keyboard.press("Escape");
      await expect(button(page, "Edit").nth(1)).toBeFocused();
      await page.keyboard.press("Enter");
      await expect(editor(page)).toHaveValue("Helo");
      await expect(page.getByText("This also removes 1 later message")).toBeVisible();
      await inspect(page, "editor");
      await editor(page).fill("Hello");
      await page.keyboard.press("Enter");

      await expect(lastTurn(page)).toBeFocused();
      const check = async (tab) => {
        await expect(bubbles(tab)).toHaveText(["Throw the die", "Hello"]);
        await expect(lastTurn(tab)).toContainText(/2 of 2\s*Very well/);
        await expect(tab.locator(".turn").first().locator("[data-surface]")).toHaveText(
          "It shows 1",
        );
      };
      await check(other);
      await alsoAfterReload(page, () => check(page));
    });

    test("an answer is regenerated, and its earlier versions can be read", async ({ page }) => {
      await ask(page, "Throw the die");
      for (const number of [2, 3]) {
        await pressEnter(page, button(page, "Answer again"));
        await expect(lastTurn(page)).toContainText(`It shows ${number}`);
      }

      await alsoAfterReload(page, async () => {
        for (const [arrow, number] of [
          ["Earlier", 2],
          ["Earlier", 1],
          ["Earlier", 1],
          ["Later", 2],
          ["Later", 3],
        ]) {
          await pressEnter(page, button(page, `${arrow} version`));
          await expect(page.locator(".turn")).toHaveText(
            new RegExp(`${number} of 3\\s*Throw ${number}\\.\\s*It shows ${number}`),
          );
          await expect(surfaces(page)).toHaveJSProperty("inert", number < 3);
          await expect(button(page, `${arrow} version`)).toBeFocused();
        }
      });
      await inspect(page, "versions");

      await pressEnter(page, button(page, "Earlier version"));
      await expect(page.locator(".turn")).toContainText("2 of 3");
      await expect(page.locator(".surface")).toHaveCSS("opacity", "0.6");
      await ask(page, "Go on");
      await expect(page.locator(".turn").first()).toContainText("3 of 3");
    });

    test("going back over a write lists it first, and a second Enter confirms nothing", async ({
      page,
      watchdog,
    }) => {
      watchdog.allow(409);
      await ask(page, "Refund it", "waiting_approval");
      await button(page, "Approve").click();
      const question = page.getByRole("alertdialog");

      await pressEnter(page, button(page, "Answer again"));
      await expect(question).toContainText("Refund €80.00 on invoice INV-7");
      await page.keyboard.press("Enter");
      await expect(button(page, "Answer again")).toBeFocused();
      expect(await runs(page)).toHaveLength(1);

      await composer(page).press("ArrowUp");
      await editor(page).fill("Only say hello");
      await page.keyboard.press("Enter");
      await expect(question).toContainText("Refund €80.00 on invoice INV-7");
      await inspect(page, "writes");
      await pressEnter(page, button(page, "Go back anyway"));
      await expect(bubbles(page)).toHaveText(["Only say hello"]);
      await expect(question).toHaveCount(0);
    });

    test("a fork ends at its turn, with the screen as it was then", async ({ page }) => {
      for (const text of ["Throw the die", "Throw the die again"]) await ask(page, text);
      const original = page.url();

      await pressEnter(page, button(page, "Continue from here in a copy").first());

      await expect(page.getByRole("status")).toContainText("You are now in a copy");
      await expect(surfaces(page)).toHaveText(["It shows 1"]);
      await expect(titles(page)).toHaveCount(2);
      await expect(page.locator(".composer textarea:focus, .turn:focus")).toHaveCount(1);
      await ask(page, "Hello");
      await expect(bubbles(page)).toHaveText(["Throw the die", "Hello"]);
      await page.goto(original);
      await expect(bubbles(page)).toHaveText(["Throw the die", "Throw the die again"]);
    });

    test("after a new topic, the agent sees nothing earlier", async ({ page }) => {
      await ask(page, "I like quince");
      await pressEnter(page, button(page, "Start a new topic"));
      await pressEnter(page, button(page, "Stay on this topic"));
      await ask(page, "Which fruit?");
      await pressEnter(page, button(page, "Start a new topic"));
      await expect(composer(page)).toBeFocused();
      await inspect(page, "new-topic");

      await ask(page, "Which fruit?");

      await alsoAfterReload(page, async () => {
        await expect(page.locator(".prose")).toHaveText(["Very well.", "Quince.", "No idea."]);
        await expect(page.locator(".divider")).toHaveCount(1);
        await expect(lastTurn(page)).toContainText("New topic");
        await expect(button(page, "Stay on this topic")).toHaveCount(0);
      });
    });

    test("an answer is rated with a comment, and the rating is taken back", async ({ page }) => {
      await ask(page, "Hello");
      const feedback = async () => (await runs(page))[0].feedback;

      await pressEnter(page, button(page, "Bad answer"));
      await expect(page.getByLabel("Say why")).toBeFocused();
      await page.keyboard.type("Too short");
      await inspect(page, "comment");
      await page.getByLabel("Say why").press("Enter");

      await expect(button(page, "Bad answer")).toBeFocused();
      expect(await feedback()).toMatchObject({ rating: "down", comment: "Too short" });
      await page.reload();
      await expect(button(page, "Bad answer")).toHaveAttribute("aria-pressed", "true");
      await pressEnter(page, button(page, "Bad answer"));
      await expect(button(page, "Bad answer")).toHaveAttribute("aria-pressed", "false");
      expect(await feedback()).toBeUndefined();
    });

    test("dialogs are found by what was said in them", async ({ page }) => {
      await ask(page, "Breakfast");
      await ask(page, "Is there any quince jam left?");
      await button(page, "New conversation").click();
      await ask(page, "Lunch");
      const search = page.getByRole("searchbox", { name: "Search conversations" });

      await search.pressSequentially("QUINC");
      await expect(titles(page)).toHaveText([/Breakfast.*quince jam/s]);
      await expect(search).toBeFocused();
      await picture(page, "search");
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await expect(bubbles(page).first()).toHaveText("Breakfast");

      await search.fill("marmalade");
      await expect(page.getByText("Nothing matches your search.")).toBeVisible();
      await search.clear();
      await expect(titles(page)).toHaveText(["Lunch", "Breakfast"]);
    });
  });
}

// What follows is in the logic that both share.
test("a message is edited during its answer", async ({ page }) => {
  await page.goto(server.url + CHATS.Lit);
  await ask(page, "Answer slowly", "running");
  await expect(page.getByText("A draft")).toBeVisible();

  await page.keyboard.press("ArrowUp");
  await editor(page).fill("Answer now");
  await page.keyboard.press("Enter");

  await expect(page.locator(".turn")).toHaveText([/Answer now.*Very well/s]);
  await expect(surfaces(page)).toHaveCount(0);
});

test("an edit that another tab overtakes moves to the composer", async ({ page, context }) => {
  await page.goto(server.url + CHATS.Lit);
  await ask(page, "Hello");
  await page.keyboard.press("ArrowUp");
  await editor(page).fill("Words that took long to find");

  const other = await context.newPage();
  await other.goto(page.url());
  await button(other, "Answer again").click();

  await expect(composer(page)).toHaveValue("Words that took long to find");
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("two taps rate once, regenerate once and fork once", async ({ page }) => {
    await page.goto(server.url + CHATS.Lit);
    await ask(page, "Throw the die");
    const writes = recordWrites(page);

    await doubleTap(page, await centreOf(button(page, "Good answer")), 200);
    await expect(button(page, "Good answer")).toHaveAttribute("aria-pressed", "true");
    await picture(page, "rated");
    await doubleTap(page, await centreOf(button(page, "Answer again")), 200);
    await expect(lastTurn(page)).toContainText("It shows 2");
    await doubleTap(page, await centreOf(button(page, "Continue from here in a copy")), 200);

    await expect(page.getByRole("status")).toContainText("You are now in a copy");
    await centreOf(button(page, "Answer again"));
    expect(writes).toEqual(["PUT feedback", "POST commands", "POST forks"]);
  });
});
