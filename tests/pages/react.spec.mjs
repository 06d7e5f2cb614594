import { join } from "node:path";

import { expect } from "@playwright/test";

import {
  button,
  centreOf,
  delayWrites,
  doubleTap,
  PHONE,
  picture,
  recordWrites,
  runs,
  test,
  type,
} from "../../scripts/pages.mjs";
import { DevServer, root } from "../../scripts/programs.mjs";

let server;
test.beforeAll(async () => {
  server = await DevServer.start("surfaced", join(root, "examples/react/surfaced.toml"));
});
test.afterAll(() => server.remove());

for (const name of ["index.html", "own-layout.html"]) {
  test(`the React example's ${name} draws its own component, sends a click and restores`, async ({
    page,
  }) => {
    await page.goto(`${server.url}/${name}`);
    await expect(button(page, "Send")).toBeEnabled();
    await type(page, "Hi");
    await expect(page.locator("mark")).toHaveText("Drawn by React");
    await expect(button(page, "Send")).toBeEnabled();

    await page.getByLabel("City").fill("Tartu");
    await button(page, "Go").click();
    await expect(page.getByText("Here is a form.")).toHaveCount(2);
    await page.reload();

    await expect(page.locator("mark")).toHaveText("Drawn by React");
    await picture(page, "react");
    const [, clicked] = (
      await (
        await page.request.get(`${server.url}/v1/dialogs/${page.url().slice(-36)}/messages`)
      ).json()
    ).items;
    expect(clicked.action.context).toEqual({ city: "Tartu" });
    expect(await runs(page)).toHaveLength(2);
  });
}

test.describe("on a phone", () => {
  test.use(PHONE);

  test("two taps on a surface's button send one click", async ({ page }) => {
    await page.goto(server.url);
    await expect(button(page, "Send")).toBeEnabled();
    await type(page, "Hi");
    const go = await centreOf(button(page, "Go"));
    const writes = recordWrites(page);
    const release = await delayWrites(page);
    await doubleTap(page, go, 200);
    release();
    await expect(page.getByText("Here is a form.")).toHaveCount(2);
    await picture(page, "react-phone");
    expect(writes).toEqual(["POST commands"]);
  });
});
