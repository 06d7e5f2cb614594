// The user's language, locale and time zone. Nothing here needs a DOM.

import { de } from "./de.js";
import { en, type LabelName, type Labels } from "./en.js";
import { es } from "./es.js";
import { fr } from "./fr.js";
import { ja } from "./ja.js";
import { ru } from "./ru.js";

export type { LabelName, Labels } from "./en.js";
export type { Label } from "./label.js";

const LANGUAGES = new Map<string, Labels>(Object.entries({ en, de, es, fr, ja, ru }));
const RIGHT_TO_LEFT_SCRIPTS = ["Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"];

export interface LocalizationOptions {
  /** A BCP 47 tag, such as `de-CH`. By default, the user's own. */
  locale?: string;
  /** An IANA name, such as `Europe/Berlin`. By default, the user's own. */
  timeZone?: string;
  /** In place of the built-in ones. */
  labels?: Partial<Labels>;
}

/** How to put things for one user. It never changes: other settings make a new one. */
export class Localization {
  readonly locale: string;
  readonly timeZone: string;
  readonly direction: "ltr" | "rtl";
  readonly #own: Partial<Labels>;
  readonly #builtIn: Labels;
  /** A locale with no labels of its own gets the English ones, and so English plurals. */
  readonly #builtInLocale: string;
  /** Making a formatter takes far longer than using it. */
  readonly #formatters = new Map<string, unknown>();

  constructor({ locale, timeZone, labels = {} }: LocalizationOptions = {}) {
    const parsed = parseLocale(locale) ?? parseLocale(globalThis.navigator?.language);
    const chosen = parsed ?? new Intl.Locale(Intl.DateTimeFormat().resolvedOptions().locale);
    this.locale = chosen.toString();
    this.timeZone = parseTimeZone(timeZone || undefined) ?? parseTimeZone() ?? "UTC";
    const { script = "" } = chosen.maximize();
    this.direction = RIGHT_TO_LEFT_SCRIPTS.includes(script) ? "rtl" : "ltr";
    this.#own = labels;
    this.#builtIn = LANGUAGES.get(chosen.language) ?? en;
    this.#builtInLocale = LANGUAGES.has(chosen.language) ? this.locale : "en";
  }

  /** A label with its values filled in. `count` also picks the plural form. */
  text(name: LabelName, values: Record<string, string | number> = {}): string {
    const own = this.#own[name];
    let label = own ?? this.#builtIn[name];
    if (typeof label !== "string") {
      const locale = own ? this.locale : this.#builtInLocale;
      const rules = this.#cached(["plural", locale], () => new Intl.PluralRules(locale));
      label = label[rules.select(Number(values.count))] ?? label.other;
    }
    // Amid right-to-left text, an English label's full stop or number would go to its other end.
    if (!own && this.direction === "rtl" && /[^\p{L} ]/u.test(label))
      label = `\u2066${label}\u2069`;
    return label.replaceAll(/\{(\w+)\}/g, (placeholder, key: string) => {
      const value = Object.hasOwn(values, key) ? values[key] : undefined;
      return typeof value === "number" ? this.numberFormat().format(value) : (value ?? placeholder);
    });
  }

  numberFormat(options: Intl.NumberFormatOptions = {}): Intl.NumberFormat {
    return this.#cached(["number", options], () => new Intl.NumberFormat(this.locale, options));
  }

  /** In the user's time zone. Pass `timeZone: "UTC"` for a date that has no time. */
  dateFormat(options: Intl.DateTimeFormatOptions = {}): Intl.DateTimeFormat {
    const zoned = { ...options, timeZone: options.timeZone ?? this.timeZone };
    return this.#cached(["date", zoned], () => new Intl.DateTimeFormat(this.locale, zoned));
  }

  #cached<Formatter>(key: unknown[], make: () => Formatter): Formatter {
    const name = JSON.stringify(key);
    if (!this.#formatters.has(name)) this.#formatters.set(name, make());
    return this.#formatters.get(name) as Formatter;
  }
}

function parseLocale(tag?: string): Intl.Locale | undefined {
  if (!tag) return undefined;
  try {
    // Systems write `de_CH.UTF-8` and `en-US@posix`.
    return new Intl.Locale(tag.replace(/[.@].*/, "").replaceAll("_", "-"));
  } catch {
    console.warn(`Surfaced: "${tag}" is not a locale, so the user's own is used.`);
    return undefined;
  }
}

function parseTimeZone(timeZone?: string): string | undefined {
  try {
    const resolved = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    // What a browser reports on a system whose zone it cannot tell, and then refuses itself.
    return resolved === "Etc/Unknown" ? undefined : resolved;
  } catch {
    console.warn(`Surfaced: "${timeZone}" is not a time zone, so the user's own is used.`);
    return undefined;
  }
}
