// Dates and times in ISO 8601.

import type { Localization } from "../labels/index.js";

export type Precision = "month" | "date" | "time" | "datetime";

export interface Moment {
  /** Since 1970. A moment with no offset is counted as if it were in UTC. */
  ms: number;
  /** Whether it has an offset. One without is the same day and hour for every user. */
  isInstant: boolean;
  precision: Precision;
}

const DATE = /^\d{4}-\d\d(-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?)?$/;
const TIME = /^\d\d:\d\d(:\d\d(\.\d+)?)?$/;

const STYLES: Record<Precision, Intl.DateTimeFormatOptions> = {
  month: { year: "numeric", month: "short" },
  date: { dateStyle: "medium" },
  time: { timeStyle: "short" },
  datetime: { dateStyle: "medium", timeStyle: "short" },
};

export function readMoment(value: unknown): Moment | undefined {
  if (typeof value !== "string") return undefined;
  const isTime = TIME.test(value);
  const match = DATE.exec(isTime ? `1970-01-01T${value}` : value);
  if (!match) return undefined;
  const [text, day, time, offset] = match;
  const ms = Date.parse(time && !offset ? `${text.replace(" ", "T")}Z` : text.replace(" ", "T"));
  const precision = isTime ? "time" : time ? "datetime" : day ? "date" : "month";
  return Number.isNaN(ms) ? undefined : { ms, isInstant: offset !== undefined, precision };
}

/** Shows no more than the moment has: a date never gains a time of midnight. */
export function formatMoment(moment: Moment, l10n: Localization, wanted?: Precision): string {
  const style = STYLES[moment.precision === "datetime" ? (wanted ?? "datetime") : moment.precision];
  return l10n
    .dateFormat(moment.isInstant ? style : { ...style, timeZone: "UTC" })
    .format(moment.ms);
}

/** How far the user's clocks are ahead of UTC at an instant, in milliseconds. */
export function zoneOffset(ms: number, l10n: Localization): number {
  const parts = l10n
    .dateFormat({ timeZoneName: "longOffset", numberingSystem: "latn" })
    .formatToParts(ms);
  const offset = parts.find(({ type }) => type === "timeZoneName")?.value ?? "";
  const [, sign, hours = 0, minutes = 0] = /([-+−])\D*(\d+)(?:\D(\d+))?/.exec(offset) ?? [];
  return (sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}
