// Numbers that came as text, such as "€1,250.00" or "12 %", so that they sort and plot by size.

import type { Localization } from "../labels/index.js";
import { textOf } from "./values.js";

const AMOUNT = /^([-+−]?)((?:\p{Sc}|[A-Z]{3}\s)?\s?)([-+−]?)(\d(?:[\d.,\s'’]*\d)?)(\s?\D{0,12})$/u;
const NO_AMOUNT = /^([-–—]|n\/a)?$/i;

/** The two ways to write a number, by their decimal sign. A text such as "1,250" fits both. */
const NOTATIONS = [
  { point: ".", pattern: /^([1-9]\d{0,2}([,\s'’]\d{3})+|\d+)(\.\d+)?$/ },
  { point: ",", pattern: /^([1-9]\d{0,2}([.\s'’]\d{3})+|\d+)(,\d+)?$/ },
];

export interface Amounts {
  /** A text such as "Free" has none. */
  sizes: (number | undefined)[];
  /** The unit, as it stands before and after the digits. */
  prefix: string;
  suffix: string;
}

/** The sizes of values of which most are amounts in one unit. "5 GB" and "1 TB" have two. */
export function readAmounts(values: unknown[], l10n: Localization): Amounts | undefined {
  const amounts: ({ sign: number; digits: string } | undefined)[] = [];
  let unit: { prefix: string; suffix: string } | undefined;
  let [found, others] = [0, 0];
  for (const value of values) {
    const text = textOf(value).trim();
    const [, before = "", prefix = "", after = "", digits, suffix = ""] = AMOUNT.exec(text) ?? [];
    amounts.push(digits ? { sign: /[-−]/.test(before + after) ? -1 : 1, digits } : undefined);
    if (digits) {
      found++;
      unit ??= { prefix, suffix };
      if (unit.prefix.trim() !== prefix.trim() || unit.suffix.trim() !== suffix.trim())
        return undefined;
    } else if (!NO_AMOUNT.test(text) && ++others * 2 >= values.length) {
      return undefined;
    }
  }
  const fitting = NOTATIONS.filter(({ pattern }) =>
    amounts.every((amount) => !amount || pattern.test(amount.digits)),
  );
  if (!unit || found <= others || !fitting[0]) return undefined;
  // Where both fit, money has no three decimals, and anything else is as the user would write it.
  const isMoney = /\p{Sc}|\b[A-Z]{3}\b/u.test(`${unit.prefix} ${unit.suffix}`);
  const isLikely = ({ point }: { point: string }): boolean =>
    isMoney
      ? !amounts.some((amount) => amount?.digits.includes(point))
      : l10n.numberFormat({ numberingSystem: "latn" }).format(0.5).includes(point);
  const { point } = fitting.find(isLikely) ?? fitting[0];
  const size = (digits: string): number =>
    Number(digits.replaceAll(/\D/g, (sign) => (sign === point ? "." : "")));
  return { ...unit, sizes: amounts.map((amount) => amount && amount.sign * size(amount.digits)) };
}

/** What a user has typed in a number field, if it is a number. */
export function readTypedNumber(typed: string, l10n: Localization): number | undefined {
  const text = typed
    .normalize("NFKC")
    .trim()
    .replaceAll(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace("٫", ".")
    .replace(/(?<=^[-+]?)(?=[.,]\d)/, "0")
    .replace(/(?<=\d)[.,]$/, "");
  const amounts = readAmounts([text], l10n);
  return amounts?.prefix || amounts?.suffix ? undefined : amounts?.sizes[0];
}
