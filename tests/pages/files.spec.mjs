// A user drops a German Excel CSV and a PDF, gets a chart and an answer, and downloads a workbook.

import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { startModel } from "../../scripts/model.mjs";
import { ask, lastTurn, picture, test } from "../../scripts/pages.mjs";
import { DevServer, root } from "../../scripts/programs.mjs";

const SCREEN = `<ui sales>
Chart {$1/rows}|bar
 Col Region|{Region}
 Col Revenue|{Umsatz in €:EUR}
Table {$0/file1/rows}
 Col No.|{Nr}
 Col Customer|{Kunde}
 Col Day|{Datum:date}
 Col Revenue|{Umsatz in €:EUR}|total
</ui>`;

/** It knows nothing of the files but their columns' names, so each figure comes from the server. */
function decide({ request, results }) {
  if (request.endsWith("Give me the table for Excel")) {
    const source = { name: "Umsätze.xlsx", surface: "sales", table: 2 };
    return results.length ? "Here it is." : ["export_table", source];
  }
  const byRegion = { name: "umsatz.csv", group_by: ["Region"], sum: ["Umsatz in €"] };
  if (!results.length) return ["read_sheet", byRegion];
  const [, page, months] = /\[page (\d+)\]\\nThe warranty lasts (\d+)/.exec(request) ?? [];
  return `Page ${page} gives ${months} months of warranty.\n${SCREEN}`;
}

async function drop(page, names) {
  const files = [];
  for (const name of names) {
    files.push({ name, bytes: [...(await readFile(join(root, "tests/documents/samples", name)))] });
  }
  const dataTransfer = await page.evaluateHandle((dropped) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of dropped)
      transfer.items.add(new File([Uint8Array.from(bytes)], name));
    return transfer;
  }, files);
  await page.getByRole("textbox", { name: "Message" }).dispatchEvent("drop", { dataTransfer });
}

function unpacked(workbook, part) {
  const code =
    "import sys, zipfile; sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read(sys.argv[2]))";
  return execFileSync("python3", ["-c", code, workbook, `xl/${part}.xml`], { encoding: "utf8" });
}

let server;
test.beforeAll(async () => {
  const model = await startModel(decide);
  const html = await readFile(join(root, "src/cli/project/public/index.html"), "utf8");
  server = await DevServer.of({
    "index.html": html.replace("<surfaced-chat ", "<surfaced-chat attachments "),
    "surfaced.toml": `api.static_dir = "."
      agents.assistant = { adapter = "openai", model = "double", base_url = "${model}", builtins = ["files"] }`,
  });
});
test.afterAll(() => server.remove());

test("a dropped CSV is charted, a PDF is read, and the table downloads as XLSX", async ({
  page,
}) => {
  await page.goto(server.url);
  await expect(page.getByRole("textbox", { name: "Message" })).toBeEditable();
  await drop(page, ["umsatz.csv", "terms.pdf"]);
  await ask(page, "Chart the sales by region. How long is the warranty?");

  await expect(lastTurn(page)).toContainText("Page 2 gives 36 months of warranty.");
  await expect(lastTurn(page).getByRole("link", { name: "terms.pdf" })).toBeVisible();
  const chart = page.getByRole("img", { name: "Chart: Revenue" });
  await expect(chart).toContainText(/Süd.*Nord.*Köln/s);
  await expect(page.getByRole("row", { name: /00123 Müller & Söhne/ })).toContainText("€1,234.56");
  await expect(lastTurn(page)).toContainText("€4,194.06");

  await ask(page, "Give me the table for Excel");
  await page.reload();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    lastTurn(page).getByRole("link", { name: "Umsätze.xlsx" }).click(),
  ]);
  await picture(page, "files");

  expect(download.suggestedFilename()).toBe("Umsätze.xlsx");
  const cells = unpacked(await download.path(), "worksheets/sheet1");
  const strings = unpacked(await download.path(), "sharedStrings");
  for (const text of ["Customer", "00123", "Café Öztürk", "=1+1"]) {
    expect(strings).toContain(`<t>${text}</t>`);
  }
  expect(cells).toContain("<v>1234.56</v>");
  expect(cells).not.toContain("<f>");
});
