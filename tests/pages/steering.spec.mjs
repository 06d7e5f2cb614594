// Writing while the agent answers, in both chats: queue, steer, interrupt, withdraw and Stop.

import { EventEmitter, once } from "node:events";

import { expect } from "@playwright/test";

import {
  ask,
  button,
  centreOf,
  delayWrites,
  doubleTap,
  lastTurn,
  PHONE,
  picture,
  recordWrites,
  runs,
  test,
  type,
} from "../../scripts/pages.mjs";
import { alsoAfterReload, bubbles, composer, inspect, pressEnter } from "./chat/helpers.mjs";
import { CHATS, startProject } from "./chat/project.mjs";

let server;
/** Emits `asked` with a function that lets the model go on. */
const model = new EventEmitter();

function decide({ request, said, results }) {
  if (request.includes("in blue")) return "I have made it blue.";
  if (!said.includes("Think it over") || results.length > 0) return undefined;
  return new Promise((resolve) => model.emit("asked", () => resolve(["next_page", {}])));
}

test.beforeAll(async () => (server = await startProject(decide)));
test.afterAll(() => server?.remove());

const waiting = (page) => page.getByRole("list", { name: "Waiting messages" }).locator("span");

/** Starts a turn, which goes on when the result is called. */
async function startThinking(page) {
  const asked = once(model, "asked");
  await ask(page, "Think it over", "running");
  return (await asked)[0];
}

async function queue(page, ...texts) {
  for (const text of texts) {
    await type(page, text);
    await expect(waiting(page).last()).toHaveText(text);
    await expect(composer(page)).toHaveValue("");
  }
}

async function openInSecondTab(page) {
  const other = await page.context().newPage();
  await other.goto(page.url());
  await expect(bubbles(other)).toHaveCount(1);
  return other;
}

for (const [framework, path] of Object.entries(CHATS)) {
  test.describe(framework, () => {
    test.beforeEach(({ page }) => page.goto(server.url + path));

    test("messages wait in every tab, can be withdrawn, and are answered in order", async ({
      page,
    }) => {
      const goOn = await startThinking(page);
      const other = await openInSecondTab(page);
      await queue(page, "First", "A mistake", "Secnod");
      await alsoAfterReload(other, () =>
        expect(waiting(other)).toHaveText(["First", "A mistake", "Secnod"]),
      );

      await pressEnter(other, button(other, "Withdraw").nth(1));
      await expect(waiting(page)).toHaveText(["First", "Secnod"]);
      await expect(composer(other)).toBeFocused();
      await composer(page).press("ArrowUp");
      await expect(composer(page)).toHaveValue("Secnod");
      await queue(page, "Second");
      await composer(page).fill("And a third, which is still being typed");
      await inspect(page, "waiting");
      goOn();

      for (const tab of [page, other]) {
        await expect(bubbles(tab)).toHaveText(["Think it over", "First", "Second"]);
        await expect(lastTurn(tab)).toHaveAttribute("data-status", "completed");
        await expect(waiting(tab)).toHaveCount(0);
      }
      await expect(composer(page)).toHaveValue("And a third, which is still being typed");
    });

    test("a message joins the running answer", async ({ page }) => {
      const goOn = await startThinking(page);
      await composer(page).fill("Do it in blue");
      await page.keyboard.press("ControlOrMeta+Enter");
      await expect(waiting(page)).toHaveText("Do it in blue");
      goOn();

      await alsoAfterReload(page, async () => {
        await expect(page.locator(".turn .prose")).toHaveText(["I have made it blue."]);
        await expect(bubbles(page)).toHaveText(["Think it over", "Do it in blue"]);
        await expect(waiting(page)).toHaveCount(0);
      });
      await picture(page, "steered");
    });

    test("a message interrupts the answer, by key or by button", async ({ page }) => {
      for (const interrupt of [
        () => page.keyboard.press("ControlOrMeta+Shift+Enter"),
        () => pressEnter(page, button(page, "Interrupt")),
      ]) {
        await startThinking(page);
        await composer(page).fill("Never mind");
        await interrupt();

        await expect(lastTurn(page)).toHaveText(/Never mind\s*Very well/);
        await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
        await expect(page.locator(".turn").nth(-2)).toContainText("Stopped.");
        await expect(composer(page)).toBeFocused();
      }
    });

    test("Stop gives back what waited, before what is being typed, and only once", async ({
      page,
    }) => {
      await startThinking(page);
      const other = await openInSecondTab(page);
      await queue(page, "First", "Second");
      await page.keyboard.type("Thd");
      await page.keyboard.press("ArrowLeft");

      await page.keyboard.press("Escape");

      await expect(composer(page)).toHaveValue("First\n\nSecond\n\nThd");
      await page.keyboard.type("ir");
      await alsoAfterReload(page, async () => {
        await expect(lastTurn(page)).toHaveAttribute("data-status", "cancelled");
        await expect(composer(page)).toHaveValue("First\n\nSecond\n\nThird");
      });
      await expect(waiting(other)).toHaveCount(0);
      await expect(bubbles(other)).toHaveText(["Think it over"]);
      await expect(composer(other)).toHaveValue("");
    });

    test("a message denies an open approval, even if it says yes", async ({ page }) => {
      await ask(page, "Refund it", "waiting_approval");
      await composer(page).fill("yes");
      await expect(button(page, "Deny, and send this")).toBeVisible();
      await picture(page, "deny");
      await page.keyboard.press("Enter");

      await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
      await expect(bubbles(page)).toHaveText(["Refund it", "yes"]);
      expect((await runs(page)).flatMap(({ steps }) => steps)).toMatchObject([
        { status: "denied", detail: expect.stringContaining("yes") },
      ]);
    });
  });
}

// What follows is in the logic that both share.
test("messages that are typed faster than the network are each sent once", async ({ page }) => {
  await page.goto(server.url + CHATS.Lit);
  const release = await delayWrites(page);
  await composer(page).focus();

  await page.keyboard.type("One\n\nTwo\nThree\n\nFour");
  release();

  await expect(bubbles(page)).toHaveText(["One", "Two", "Three"]);
  await expect(composer(page)).toHaveValue("Four");
});

test("what was stopped while no tab was open comes back in the next one", async ({ page }) => {
  await page.goto(server.url + CHATS.Lit);
  await startThinking(page);
  await queue(page, "Do not lose me");
  const [url, running] = [page.url(), (await runs(page)).find((run) => run.status === "running")];
  await page.goto(server.url + CHATS.React);

  await page.request.post(`${server.url}/v1/runs/${running.id}/cancel`);
  await page.goto(url);

  await expect(composer(page)).toHaveValue("Do not lose me");
});

test.describe("on a phone, in Russian", () => {
  test.use({ ...PHONE, locale: "ru" });

  test("two taps queue one message, and withdraw one", async ({ page }) => {
    await page.goto(server.url + CHATS.Lit);
    await composer(page).fill("Think it over");
    await page.keyboard.press("Enter");
    await expect(lastTurn(page)).toHaveAttribute("data-status", "running");
    const writes = recordWrites(page);

    for (const text of ["Первое", "Второе"]) {
      await composer(page).fill(text);
      const centre = await centreOf(button(page, "Отправить следом"));
      // Only now, since a picture ends the animation by which the guard holds a new button.
      await picture(page, "ways");
      await doubleTap(page, centre, 200);
      await expect(composer(page)).toHaveValue("");
    }
    await doubleTap(page, await centreOf(button(page, "Отозвать").last()), 200);

    await centreOf(button(page, "Отозвать"));
    await expect(page.locator(".pending span")).toHaveText(["Первое"]);
    expect(writes).toEqual(["POST commands", "POST commands", "POST cancel"]);
  });
});
