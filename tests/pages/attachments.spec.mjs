// Files in both chats: attachments, downloads, pictures and citations.

import { execFileSync } from "node:child_process";
import { text as readText } from "node:stream/consumers";

import { expect } from "@playwright/test";

import { ask, button, lastTurn, picture, recordWrites, test, type } from "../../scripts/pages.mjs";
import { program } from "../../scripts/programs.mjs";
import { alsoAfterReload, composer, inspect, pressEnter } from "./chat/helpers.mjs";
import { block, CHATS, startProject } from "./chat/project.mjs";

let server;

function decide({ prompt, said, results }) {
  if (said.includes("How long is the warranty")) return "Three years [rules.md: Warranty].";
  if (said.includes("Show my picture")) {
    const [first, second] = [
      ...new Set(prompt.match(/\/v1\/dialogs\/[^"\s]+\.png\?v=\w+/g)),
    ].toSorted();
    const action = { functionCall: { call: "openUrl", args: { url: second } } };
    return `Here is [the original](${first}).\n${block("photo", [
      { id: "root", component: "Column", children: ["image", "open"] },
      { id: "image", component: "Image", url: second, description: "Yours" },
      { id: "open", component: "Button", child: "label", action },
      { id: "label", component: "Text", text: "Open" },
    ])}`;
  }
  if (!said.includes("Write a report") || results.length > 0) return undefined;
  return ["write_file", { name: "Bericht für Mai.txt", text: "All is well." }];
}

test.beforeAll(async () => (server = await startProject(decide)));
test.afterAll(() => server?.remove());

const file = (name, bytes = 1) => ({
  name,
  mimeType: "text/plain",
  buffer: Buffer.alloc(bytes, "a"),
});
const choose = (page, ...files) => page.getByLabel("Attach files").last().setInputFiles(files);
const unsent = (page) => page.locator(".composer .file bdi");
const sent = (turn) => turn.getByRole("list", { name: "Attachments" }).locator("bdi");

async function open(page, path = CHATS.Lit) {
  // The page that `init` writes has no attachments.
  await page.addInitScript(() =>
    addEventListener("DOMContentLoaded", () =>
      document.querySelector("surfaced-chat")?.setAttribute("attachments", ""),
    ),
  );
  await page.goto(server.url + path);
}

/** Pastes or drops a picture that is `width` pixels wide, with any other kinds of data. */
function transfer(target, how, width, others = {}) {
  const send = async (element, given) => {
    const canvas = new OffscreenCanvas(given.width, 30);
    Object.assign(canvas.getContext("2d"), { fillStyle: "teal" }).fillRect(0, 0, given.width, 30);
    const data = new DataTransfer();
    data.items.add(new File([await canvas.convertToBlob()], "image.png", { type: "image/png" }));
    for (const [kind, value] of Object.entries(given.others)) data.setData(kind, value);
    const init = { bubbles: true, composed: true, cancelable: true };
    element.dispatchEvent(
      given.how === "paste"
        ? new ClipboardEvent("paste", { ...init, clipboardData: data })
        : new DragEvent("drop", { ...init, dataTransfer: data }),
    );
  };
  return target.evaluate(send, { how, width, others });
}

async function download(page, control) {
  const started = page.waitForEvent("download");
  await pressEnter(page, control);
  const saved = await started;
  return { name: saved.suggestedFilename(), text: await readText(await saved.createReadStream()) };
}

async function storedNames(page) {
  const response = await page.request.get(
    `${server.url}/v1/dialogs/${page.url().slice(-36)}/files`,
  );
  return (await response.json()).items.map(({ name }) => name).toSorted();
}

for (const [framework, path] of Object.entries(CHATS)) {
  test.describe(framework, () => {
    test.beforeEach(({ page }) => open(page, path));

    test("files come by button, paste and drop, and stay with their message", async ({ page }) => {
      await choose(page, file("notes.txt", 2500), file("wrong.txt"));
      await transfer(composer(page), "paste", 40);
      await transfer(composer(page), "paste", 41, { "text/plain": "1\t2", "text/html": "<table>" });
      await expect(page.getByRole("status")).toHaveText(
        "Attached: notes.txt, wrong.txt, image.png",
      );
      await pressEnter(page, button(page, "Remove “wrong.txt”"));
      await expect(composer(page)).toBeFocused();
      await alsoAfterReload(page, () =>
        expect(unsent(page)).toHaveText(["notes.txt", "image.png"]),
      );
      await ask(page, "Look at these");

      await transfer(page.locator(".log"), "drop", 50);
      await ask(page, "");

      await alsoAfterReload(page, async () => {
        await expect(sent(page.locator(".turn").first())).toHaveText(["notes.txt", "image.png"]);
        await expect(sent(lastTurn(page))).toHaveText(["image (2).png"]);
        await expect(lastTurn(page).locator("img")).toHaveJSProperty("naturalWidth", 50);
        await expect(unsent(page)).toHaveCount(0);
      });
      expect(await storedNames(page)).toEqual(["image (2).png", "image.png", "notes.txt"]);
      await inspect(page, "attachments");
    });

    test("each file that is refused says why, and the message does not go without it", async ({
      page,
      watchdog,
    }) => {
      for (const status of [413, 422]) watchdog.allow(status);
      const tooLong = `${"x".repeat(300)}.txt`;

      await choose(page, file(tooLong), file("film.txt", 21 * 2 ** 20), file("b.txt"));
      await type(page, "Read them");

      await expect(page.getByRole("alert")).toHaveText([
        /A file could not be attached/,
        `“${tooLong}” could not be attached. This file was not accepted.`,
        "“film.txt” could not be attached. That is too large to send.",
      ]);
      await inspect(page, "refused");
      for (const name of [tooLong, "film.txt"]) await button(page, `Remove “${name}”`).click();
      await expect(page.getByRole("alert")).toHaveCount(0);
      await ask(page, "Read it");
      await expect(sent(lastTurn(page))).toHaveText(["b.txt"]);
    });

    test("an answer offers the files that it made, and names its sources", async ({ page }) => {
      await ask(page, "Write a report");
      await ask(page, "How long is the warranty of a lantern?");

      await alsoAfterReload(page, async () => {
        await expect(page.getByRole("list", { name: "Sources" })).toHaveText("rules.md: Warranty");
        const link = page.getByRole("list", { name: "Downloads" }).getByRole("link");
        expect(await download(page, link)).toEqual({
          name: "Bericht für Mai.txt",
          text: "All is well.",
        });
      });
      await inspect(page, "downloads");
    });
  });
}

// What follows is in the logic that both share.
test("an upload shows its progress, and a message waits for it", async ({ page, context }) => {
  await open(page);
  const network = await context.newCDPSession(page);
  const limitUploads = (uploadThroughput) =>
    network.send("Network.emulateNetworkConditions", {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    });
  await network.send("Network.enable");
  await limitUploads(200_000);
  const writes = recordWrites(page);

  await choose(page, file("a.txt", 3_000_000));
  await type(page, "Read it");

  await expect(page.getByRole("progressbar")).toHaveAttribute("aria-valuenow", /^[1-9]\d?$/);
  await expect(page.getByRole("status")).toHaveText("Uploading “a.txt”…");
  await picture(page, "progress");
  await limitUploads(-1);
  await expect(sent(lastTurn(page))).toHaveText(["a.txt"]);
  expect(writes).toEqual(["POST dialogs", "PUT a.txt", "POST commands"]);
});

test("an upload is cancelled, and one that was cut off is tried again", async ({ page }) => {
  await open(page);
  await ask(page, "Hello");
  // It stays on its way, since Playwright could still pass on a request that the page has given up.
  await page.route("**/files/unwanted*", () => {});
  await Promise.all([
    page.waitForRequest("**/files/unwanted*"),
    choose(page, file("unwanted.txt")),
  ]);
  const givenUp = page.waitForEvent("requestfailed", (request) => request.method() === "PUT");
  await button(page, "Remove “unwanted.txt”").click();
  await givenUp;
  await page.route("**/files/*", (route) => route.abort());

  await choose(page, file("a.txt"));
  await expect(page.getByRole("alert")).toContainText("The server cannot be reached.");
  await page.unrouteAll();
  await button(page, "Attach “a.txt” again").click();

  await expect(page.getByRole("status")).toHaveText("Attached: a.txt");
  expect(await storedNames(page)).toEqual(["a.txt"]);
});

test("a message keeps its files when Stop gives it back, and when it is edited", async ({
  page,
}) => {
  await open(page);
  await ask(page, "Answer slowly", "running");
  await choose(page, file("a.txt"));
  await type(page, "Raed it");
  await expect(page.locator(".pending")).toContainText("Raed it · a.txt");

  await button(page, "Stop").click();
  await expect(unsent(page)).toHaveText(["a.txt"]);
  await ask(page, "Raed it");
  await page.keyboard.press("ArrowUp");
  await page.getByLabel("New text").fill("Read it");
  await page.keyboard.press("Enter");

  await expect(lastTurn(page)).toContainText(/Read it.*Very well/s);
  await expect(sent(lastTurn(page))).toHaveText(["a.txt"]);
});

test("pictures and downloads work with a bearer token", async ({ page, watchdog }) => {
  const env = { ...process.env, DATABASE_URL: server.databaseUrl };
  const flags = ["--user", "ada", "--config", server.config];
  const token = execFileSync(program("surfaced"), ["token", "create", ...flags], { env });
  await open(page);
  await page.locator("surfaced-chat").evaluate(async (chat, given) => {
    const { SurfacedClient } = await import("/surfaced/chat.js");
    chat.client = new SurfacedClient({ token: given });
  }, String(token).trim());

  for (const width of [40, 50]) await transfer(composer(page), "paste", width);
  await ask(page, "Show my picture");

  const link = page.getByRole("link", { name: "image.png" });
  const address = server.url + (await link.getAttribute("href"));
  expect((await page.request.get(address)).status()).toBe(404);
  for (const image of [link.locator("img"), page.getByRole("img", { name: "Yours" })]) {
    await expect(image).toHaveJSProperty("naturalWidth", 40);
  }
  const original = page.getByRole("link", { name: "the original" });
  expect((await download(page, original)).name).toBe("image (2).png");
  expect((await download(page, button(page, "Open"))).name).toBe("image.png");

  watchdog.allow(404);
  await ask(page, "Write a report");
  const report = page.getByRole("link", { name: "Bericht" });
  await page.request.delete(server.url + (await report.getAttribute("href")), {
    headers: { authorization: `Bearer ${String(token).trim()}` },
  });
  await report.click();
  await expect(page.getByRole("alert")).toHaveText("That file has been deleted.");
});
