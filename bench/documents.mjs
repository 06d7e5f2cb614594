// Large files of the kinds that people attach. Each ends with `LAST`, which proves that all was read.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { deflateSync } from "node:zlib";

export const LAST = "Zeppelin";
const HEADINGS = ["Nr", "Kunde", "Region", "Datum", "Menge", "Umsatz"];
const REGIONS = ["Süd", "Nord", "Köln", "Ost", "West"];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Each page has 50 lines, in a compressed stream. */
export function pdf(pages) {
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages} /Kids [${times(pages, (page) => `${4 + 2 * page} 0 R`).join(" ")}]
      /MediaBox [0 0 595 842] /Resources << /Font << /F1 3 0 R >> >> >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
  ];
  for (let page = 1; page <= pages; page++) {
    const clause = (line) =>
      `(Clause ${page}.${line}: the supplier keeps every lamp dry until it is delivered.) Tj T*`;
    const lines = [...times(50, clause), page === pages ? `(${LAST}) Tj` : ""];
    const stream = deflateSync(`BT /F1 11 Tf 14 TL 72 790 Td ${lines.join("\n")} ET`).toString(
      "latin1",
    );
    objects.push(
      `<< /Type /Page /Parent 2 0 R /Contents ${objects.length + 2} 0 R >>`,
      `<< /Length ${stream.length} /Filter /FlateDecode >>\nstream\n${stream}\nendstream`,
    );
  }
  let [file, index] = ["%PDF-1.4\n", `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  objects.forEach((object, at) => {
    index += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  });
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + index + trailer, "latin1");
}

const orders = (rows) =>
  times(rows, (n) => ({
    texts: [
      String(n).padStart(8, "0"),
      n === rows - 1 ? LAST : `Müller ${n % 997}`,
      REGIONS[n % 5],
    ],
    day: n % 365,
    count: (n % 40) + 1,
    amount: ((n * 7919) % 1_000_000) / 100,
  }));

/** As German Excel saves it. */
export function csv(rows) {
  const money = new Intl.NumberFormat("de", { minimumFractionDigits: 2 });
  const date = new Intl.DateTimeFormat("de", { dateStyle: "medium", timeZone: "UTC" });
  const lines = orders(rows).map(({ texts, day, count, amount }) =>
    [...texts, date.format(Date.UTC(2026, 0, 1 + day)), count, money.format(amount)].join(";"),
  );
  return Buffer.from(["Umsätze;;;;;", "", HEADINGS.join(";"), ...lines].join("\r\n"), "latin1");
}

export function xlsx(rows) {
  const text = (words) => `<c t="inlineStr"><is><t>${words}</t></is></c>`;
  const cells = orders(rows).map(
    ({ texts, day, count, amount }) =>
      `${texts.map(text).join("")}<c s="1"><v>${46023 + day}</v></c><c><v>${count}</v></c><c><v>${amount}</v></c>`,
  );
  const data = [HEADINGS.map(text).join(""), ...cells].map(
    (row, at) => `<row r="${at + 1}">${row}</row>`,
  );
  const office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const link = (type, target) =>
    `<Relationships><Relationship Id="r1" Type="${office}/${type}" Target="${target}"/></Relationships>`;
  return zip({
    "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": `<workbook xmlns:r="${office}"><sheets><sheet name="Orders" sheetId="1" r:id="r1"/></sheets></workbook>`,
    "xl/styles.xml": `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
    "xl/worksheets/sheet1.xml": `<worksheet><sheetData>${data.join("")}</sheetData></worksheet>`,
  });
}

function zip(parts) {
  const cwd = mkdtempSync(join(tmpdir(), "surfaced-bench-"));
  for (const [path, content] of Object.entries(parts)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  execFileSync("python3", ["-m", "zipfile", "-c", "all.zip", "_rels", "xl"], { cwd });
  const archive = readFileSync(join(cwd, "all.zip"));
  rmSync(cwd, { recursive: true });
  return archive;
}
