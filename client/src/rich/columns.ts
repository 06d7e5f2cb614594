// The columns of a Table or a Chart: what each holds, and how its values are shown and ordered.

import type { Localization } from "../labels/index.js";
import { type Amounts, readAmounts } from "./amounts.js";
import { formatMoment, type Precision, readMoment } from "./moments.js";
import { decimalsOf, fieldReader, isBlank, numberOf, textOf } from "./values.js";

export interface ColumnSpec {
  heading?: unknown;
  field: string | string[];
  /** By default it follows the values. */
  type?: string;
  currency?: string;
  divisor?: number;
  total?: string;
  secondAxis?: boolean;
}

export interface Column {
  spec: ColumnSpec;
  heading: string;
  kind: "text" | "number" | "moment";
  /** As the rows have them. */
  values: unknown[];
  /** Each row's number or time. A column of text has none. */
  sizes: (number | undefined)[];
  /** A row's value as the user reads it. */
  text(row: number): string;
  /** Shows a number that is in no row, such as a total. */
  format(size: number, options?: Intl.NumberFormatOptions): string;
}

/** Beyond this, numbers are not padded with zeros to line up. */
const MOST_PADDED_DECIMALS = 3;

/** Headings over numbers that are names: as their last word, or as all of the heading. */
const NAME_WORDS = [
  /(^|[^\p{L}])(id|no|nr|ref|sku|zip|plz|pin|port|version|номер|индекс)\.?$/iu,
  /(code|código|number|nummer|numéro|número|phone|telefon|番号|#)$/iu,
  /^(year|order|invoice|ticket|account|build|booking)$/i,
];

export function readColumn(spec: ColumnSpec, rows: unknown[], l10n: Localization): Column {
  const values = rows.map(valueReader(spec.field));
  const plain: Column = {
    spec,
    heading: textOf(spec.heading),
    kind: "text",
    values,
    sizes: [],
    text: (row) => formatValue(values[row], l10n, textOf(spec.heading)),
    format: (size, options) => l10n.numberFormat(options).format(size),
  };
  switch (spec.type ?? (spec.currency ? "currency" : inferType(plain))) {
    case "number":
    case "currency":
    case "percent":
      return numberColumn(plain, l10n);
    case "date":
    case "time":
    case "datetime":
      return momentColumn(plain, l10n);
    case "text":
    case "badge":
      return { ...plain, text: (row) => textOf(values[row]) };
    default: {
      const amounts = readAmounts(values, l10n);
      return amounts ? amountColumn(plain, amounts, l10n) : plain;
    }
  }
}

/** A value that has no column to give it a format. */
export function formatValue(value: unknown, l10n: Localization, label = ""): string {
  if (typeof value === "boolean") return l10n.text(value ? "yes" : "no");
  if (typeof value !== "number") return textOf(value);
  const options = {
    maximumFractionDigits: decimalsOf(value),
    ...((isYear(value) || isName(label)) && UNGROUPED),
  };
  return l10n.numberFormat(options).format(value);
}

const UNGROUPED = { useGrouping: false };

function isYear(number: number): boolean {
  return Number.isInteger(number) && number >= 1800 && number <= 2200;
}

function valueReader(field: string | string[]): (row: unknown) => unknown {
  if (typeof field === "string") return fieldReader(field);
  const readers = field.map(fieldReader);
  return (row) => readers.flatMap((read) => textOf(read(row)) || []).join(" ");
}

/** Whether the numbers of a column are names, such as postcodes, and so get no separators. */
function holdsNames({ heading, spec }: Column): boolean {
  return isName(heading) || isName(String(spec.field));
}

function isName(label: string): boolean {
  const words = label.replaceAll(/(?<=[a-z])(?=[A-Z])/g, " ");
  return NAME_WORDS.some((pattern) => pattern.test(words));
}

function inferType(column: Column): string | undefined {
  const { values, spec } = column;
  const present = values.filter((value) => !isBlank(value));
  if (present.length === 0) return "text";
  if (present.every((value) => typeof value === "number")) return "number";
  // Rows that an agent wrote out are all text, and their first cell is usually a name.
  if (spec.field !== "0" && !holdsNames(column) && present.every(isPlainNumber)) return "number";
  // "03:45" may be a duration and "2010-11" a season, so only whole dates are guessed.
  const isDate = (value: unknown): boolean =>
    readMoment(value)?.precision.startsWith("date") ?? false;
  return [...new Set(present)].every(isDate) ? "datetime" : undefined;
}

/** Not "007", too long for a float, or "1.250", which is over a thousand in half the world. */
export function isPlainNumber(value: unknown): boolean {
  return /^(?![-.\d]{16}|-?[1-9]\d{0,2}\.\d{3}$)-?(0|[1-9]\d*)(\.\d+)?$/.test(textOf(value));
}

function numberColumn(plain: Column, l10n: Localization): Column {
  const { spec, values } = plain;
  const sizes = values.map((value) => {
    const number = numberOf(value);
    return number === undefined ? undefined : number / (spec.divisor ?? 1);
  });
  const unit: Intl.NumberFormatOptions = spec.currency
    ? { style: "currency", currency: spec.currency }
    : { style: spec.type === "percent" ? "percent" : "decimal" };
  const present = sizes.filter((size) => size !== undefined);

  const namesThings = holdsNames(plain) || present.every(isYear);
  const grouping = !spec.type && !spec.currency && namesThings ? UNGROUPED : {};
  const formatter = l10n.numberFormat({ ...unit, ...grouping, ...digits(spec, present, l10n) });
  return {
    ...plain,
    kind: "number",
    sizes,
    text: (row) => (sizes[row] === undefined ? textOf(values[row]) : formatter.format(sizes[row])),
    format: (size, options) =>
      (options ? l10n.numberFormat({ ...unit, ...grouping, ...options }) : formatter).format(size),
  };
}

/** Cells stay as they were written, and a total or a tick gets their unit. */
function amountColumn(
  plain: Column,
  { sizes, prefix, suffix }: Amounts,
  l10n: Localization,
): Column {
  const present = sizes.filter((size) => size !== undefined);
  const grouping = !prefix && !suffix && present.every(isYear) ? UNGROUPED : {};
  const format: Column["format"] = (size, options = digits({}, present, l10n)) => {
    const number = l10n.numberFormat({ ...grouping, ...options }).format(Math.abs(size));
    return `${size < 0 ? "-" : ""}${prefix}${number}${suffix}`;
  };
  return { ...plain, kind: "number", sizes, format };
}

function digits(
  { currency, type }: Partial<ColumnSpec>,
  sizes: number[],
  l10n: Localization,
): Intl.NumberFormatOptions {
  /** More decimals than usual, if a value would otherwise read as zero. */
  const widened = (usual: number, scale: number): number => {
    const least =
      scale * sizes.reduce((min, size) => Math.min(min, Math.abs(size) || min), Infinity);
    return least < 10 ** -usual / 2 ? Math.min(20, Math.ceil(-Math.log10(least)) + 1) : usual;
  };
  if (currency) {
    const usual = l10n.numberFormat({ style: "currency", currency }).resolvedOptions();
    return { maximumFractionDigits: widened(usual.maximumFractionDigits ?? 2, 1) };
  }
  const decimals = sizes.reduce((most, size) => Math.max(most, decimalsOf(size)), 0);
  const shown =
    type === "percent" ? widened(Math.min(2, Math.max(0, decimals - 2)), 100) : decimals;
  const least = shown <= MOST_PADDED_DECIMALS ? shown : 0;
  return { minimumFractionDigits: least, maximumFractionDigits: shown };
}

function momentColumn(plain: Column, l10n: Localization): Column {
  const moments = plain.values.map(readMoment);
  const precision = plain.spec.type as Precision | undefined;
  // Formatting a date is slow, and a search formats every row, of which many share a date.
  const texts = new Map<unknown, string>();
  const text = (row: number): string => {
    const [value, moment] = [plain.values[row], moments[row]];
    const known = texts.get(value) ?? (moment && formatMoment(moment, l10n, precision));
    if (known) texts.set(value, known);
    return known ?? textOf(value);
  };
  return { ...plain, kind: "moment", sizes: moments.map((moment) => moment?.ms), text };
}
