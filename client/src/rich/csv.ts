import type { Localization } from "../labels/index.js";
import { type Column, isPlainNumber } from "./columns.js";
import { numberOf, textOf } from "./values.js";

/** A spreadsheet runs a cell that starts with one of these, also in their wide forms. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;

interface Dialect {
  separator: string;
  point: string;
  /** Where a spreadsheet of the other dialect splits a text, since it sees no quotes around it. */
  splits: RegExp;
}

const COMMAS: Dialect = { separator: ",", point: ".", splits: /(?<=[;\t\n])/ };
const SEMICOLONS: Dialect = { separator: ";", point: ",", splits: /(?<=[,;\t\n])/ };

/** Some rows of a table, as the locale's spreadsheets read them. Dates stay ISO 8601. */
export function toCsv(columns: Column[], rows: number[], l10n: Localization): string {
  const hasComma = l10n.numberFormat({ numberingSystem: "latn" }).format(0.5).includes(",");
  const dialect = hasComma ? SEMICOLONS : COMMAS;
  const headings = columns.map(({ heading }) => textCell(heading, dialect));
  const lines = [
    headings,
    ...rows.map((row) => columns.map((column) => cell(column, row, dialect))),
  ];
  // Without the byte order mark, Excel does not read the file as UTF-8.
  return `\uFEFF${lines.map((cells) => `${cells.join(dialect.separator)}\r\n`).join("")}`;
}

function cell({ spec, kind, values, sizes }: Column, row: number, dialect: Dialect): string {
  const value = values[row];
  // Digits in a column that no one has called a number may be an id, such as "00123".
  const isTyped = kind === "number" && (spec.type ?? spec.currency) !== undefined;
  const number =
    isTyped || typeof value === "number" || (kind === "number" && isPlainNumber(value))
      ? (sizes[row] ?? numberOf(value))
      : undefined;
  return number === undefined
    ? textCell(textOf(value), dialect)
    : String(number).replace(".", dialect.point);
}

function textCell(text: string, { splits }: Dialect): string {
  const parts = text.split(splits).map((part) => (FORMULA.test(part) ? `'${part}` : part));
  return `"${parts.join("").replaceAll('"', '""')}"`;
}
