// Amounts that came as text, such as "€1,250.00" or "12 %", so that they sort and plot by size.

import { textOf } from "./values.js";

const AMOUNT = /^([-+−]?)(\p{Sc}|[A-Z]{3}\s)?\s?([-+−]?)(\d(?:[\d.,\s'’]*\d)?)\s?(\D{0,12})$/u;
const NO_AMOUNT = /^([-–—]|n\/a)?$/i;

/** The two ways to write a number. A text such as "1,250" fits both, so the first is preferred. */
const NOTATIONS = [
  { pattern: /^(\d{1,3}([,\s'’]\d{3})+|\d+)(\.\d+)?$/, grouping: /[,\s'’]/g },
  { pattern: /^(\d{1,3}([.\s'’]\d{3})+|\d+)(,\d+)?$/, grouping: /[.\s'’]/g },
];

/** The size of each value, if all have one unit and one notation. "5 GB" and "1 TB" do not. */
export function readAmounts(values: unknown[]): (number | undefined)[] | undefined {
  const amounts: ({ sign: number; digits: string } | undefined)[] = [];
  const units = new Set<string>();
  for (const value of values) {
    const text = textOf(value).trim();
    const match = AMOUNT.exec(text);
    if (!match && !NO_AMOUNT.test(text)) return undefined;
    const [, before = "", symbol = "", after = "", digits = "", unit = ""] = match ?? [];
    if (match && units.add(`${symbol}|${unit}`).size > 1) return undefined;
    amounts.push(match ? { sign: /[-−]/.test(before + after) ? -1 : 1, digits } : undefined);
  }
  const notation = NOTATIONS.find(({ pattern }) =>
    amounts.every((amount) => !amount || pattern.test(amount.digits)),
  );
  if (!notation || units.size === 0) return undefined;
  return amounts.map(
    (amount) =>
      amount &&
      amount.sign * Number(amount.digits.replace(notation.grouping, "").replace(",", ".")),
  );
}
