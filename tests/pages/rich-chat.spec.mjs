// From an agent's outline to both chats, and from what the user does there back to the agent.

import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { startModel } from "../../scripts/model.mjs";
import { ask, button, lastTurn, picture, press, test } from "../../scripts/pages.mjs";
import { DevServer, root } from "../../scripts/programs.mjs";
import { CHATS } from "./chat/project.mjs";

const OUTLINE = `<ui invoices>
Data invoices
 id|customer|cents
 I-1|Nordwerk|500
 I-2|Brightside|90000
 I-3|Kite|1200
Chart {invoices}|bar
 Col Customer|{customer}
 Col Amount|{cents:EUR/100}
Table Invoices|{invoices}|select=chosen|key=id
 Col Customer|{customer}
 Col Amount|{cents:EUR/100}
 Button Call|customer={customer}
Form
 Input Code|password
 Input Days|number|min=1|required
 Upload Letter
 Button Remind|primary
</ui>`;

let server, heard;
test.beforeAll(async () => {
  const model = await startModel(({ request }) => {
    heard = request;
    return request.endsWith("Show my invoices") ? OUTLINE : "Very well.";
  });
  server = await DevServer.of({
    "lit.html": await readFile(join(root, "src/cli/project/public/index.html")),
    "surfaced.toml": `api.static_dir = "."
      agents.assistant = { adapter = "openai", model = "double", base_url = "${model}", builtins = ["files"] }`,
  });
  await cp(join(root, "examples/react/dist"), server.project, { recursive: true });
});
test.afterAll(() => server.remove());

for (const [framework, path] of Object.entries(CHATS)) {
  test(`${framework}: the agent is told the order, the selection and the file`, async ({
    page,
  }) => {
    await page.goto(server.url + path);
    await ask(page, "Show my invoices");
    await expect(page.getByRole("img", { name: "Chart: Amount" })).toBeVisible();

    await button(page, "Amount").click();
    await page.getByLabel("Select Kite").check();
    await ask(page, "Tell me about the third one");
    expect(heard).toMatch(/Nordwerk \| €5\.00.*Kite \| €12\.00.*Brightside \| €900\.00/s);
    expect(heard).toMatch(/chosen\W+I-3/);

    await page.reload();
    await expect(page.getByRole("rowheader")).toHaveText(["Nordwerk", "Kite", "Brightside"]);
    await expect(page.getByLabel("Select Kite")).toBeChecked();

    const composer = page.getByRole("textbox", { name: "Message" });
    const stored = () => page.evaluate(() => JSON.stringify(sessionStorage));
    await page.getByLabel("Days").fill("14");
    await page.getByLabel("Code").fill("sesame");
    await composer.fill("Half a thought");
    expect(await stored()).not.toContain("sesame");
    await button(page, "New conversation").click();
    await expect(composer).toBeFocused();
    await expect(composer).toHaveValue("");
    for (const comeBack of [() => page.goBack(), () => page.reload()]) {
      await comeBack();
      await expect(page.getByLabel("Days")).toHaveValue("14");
      await expect(composer).toHaveValue("Half a thought");
    }

    const letter = { name: "letter.txt", mimeType: "text/plain", buffer: Buffer.from("Dear Kite") };
    await page.getByLabel("Letter").setInputFiles(letter);
    await expect(page.getByText("letter.txt", { exact: true })).toBeVisible();
    await picture(page, "invoices");
    await press(page, button(page, "Remind"));
    expect(heard).toMatch(/days"?: ?14\b/i);
    expect(heard).toContain("letter.txt");
    expect(await stored()).not.toContain("surfaced:edits");

    await press(page, button(page, "Call").first());
    await expect(page.locator(".said").last()).toHaveText("Call · Nordwerk");
    await expect(button(page, "Call").first()).not.toBeInViewport();
    await expect(lastTurn(page)).toBeFocused();
    await page.reload();
    await expect(page.locator(".said").last()).toHaveText("Call · Nordwerk");
  });
}
