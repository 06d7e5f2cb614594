import { type Column, isPlainNumber } from "./columns.js";
import { numberOf, textOf } from "./values.js";

/** A spreadsheet runs a cell that starts with one of these, also in their wide forms. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;

/** Some rows of a table as RFC 4180 CSV. Numbers are plain, and dates stay ISO 8601. */
export function toCsv(columns: Column[], rows: number[]): string {
  const headings = columns.map(({ heading }) => textCell(heading));
  const lines = [headings, ...rows.map((row) => columns.map((column) => cell(column, row)))];
  // Without the byte order mark, Excel does not read the file as UTF-8.
  return `\uFEFF${lines.map((cells) => `${cells.join(",")}\r\n`).join("")}`;
}

function cell({ spec, kind, values, sizes }: Column, row: number): string {
  const value = values[row];
  // Digits in a column that no one has called a number may be an id, such as "00123".
  const isTyped = kind === "number" && (spec.type ?? spec.currency) !== undefined;
  const number =
    isTyped || typeof value === "number" || (kind === "number" && isPlainNumber(value))
      ? (sizes[row] ?? numberOf(value))
      : undefined;
  return number === undefined ? textCell(textOf(value)) : String(number);
}

function textCell(text: string): string {
  // Where a spreadsheet splits lines at semicolons, it sees no quotes around what follows one.
  const parts = text.split(/(?<=[;\t\n])/).map((part) => (FORMULA.test(part) ? `'${part}` : part));
  return `"${parts.join("").replaceAll('"', '""')}"`;
}
