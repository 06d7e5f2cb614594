import { en, type LabelName } from "../labels/en.js";
import type { Localization } from "../labels/index.js";
import { formatValue } from "./columns.js";

/** The server words the checks that it makes from an outline as these English labels do. */
const NAMES = [
  "checkRequired",
  "checkEmail",
  "checkUrl",
  "checkPhone",
  "checkNumber",
  "checkMinLength",
  "checkMaxLength",
  "checkMin",
  "checkMax",
  "checkMinChoices",
  "checkMaxChoices",
  "checkPattern",
] as const satisfies LabelName[];

/** A failed check's message in the user's language. One that the agent wrote stays as it is. */
export function checkMessage(message: string, l10n: Localization): string {
  const [limit = ""] = /-?\d+(\.\d+)?/.exec(message) ?? [];
  const name = NAMES.find((one) => {
    const label = en[one];
    const wordings = typeof label === "string" ? [label] : Object.values(label);
    return wordings.some((wording) => wording.replace(/\{\w+\}/, limit) === message);
  });
  return name
    ? l10n.text(name, { count: Number(limit), limit: formatValue(Number(limit), l10n) })
    : message;
}
