// The axes of a chart: where a value lies, and which values are labelled.

import { scaleLinear, scaleUtc } from "d3-scale";

import type { Localization } from "../labels/index.js";
import type { Column } from "./columns.js";
import { readMoment, zoneOffset } from "./moments.js";

export interface Tick {
  /** From 0 at the start of the axis to 1 at its end. */
  at: number;
  label: string;
}

export interface Axis {
  /** From 0 to 1, of a value or, on the x axis, of a row. */
  place(of: number): number;
  ticks: Tick[];
}

export interface ValueAxis extends Axis {
  /** How many equal steps it has. */
  steps: number;
}

/** Labels cannot be measured with no DOM. This is generous for text of 12 px. */
export function widthOf(label: string): number {
  return [...label].reduce((width, letter) => width + (letter > "\u2e80" ? 12 : 6.8), 0);
}

export function shorten(label: string, width: number): string {
  if (widthOf(label) <= width) return label;
  const letters = [...label].slice(0, Math.max(1, width / 6));
  while (letters.length > 1 && widthOf(`${letters.join("")}…`) > width) letters.pop();
  return `${letters.join("")}…`;
}

export function extent(sizes: (number | undefined)[]): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (const size of sizes) {
    if (size === undefined) continue;
    least = Math.min(least, size);
    most = Math.max(most, size);
  }
  return least <= most ? [least, most] : [0, 0];
}

/** An axis of amounts that ends on round numbers. Given `steps`, it fits another's grid. */
export function valueAxis(
  column: Column,
  sizes: (number | undefined)[],
  { fromZero, count, steps }: { fromZero: boolean; count: number; steps?: number },
): ValueAxis {
  let [least, most] = extent(fromZero ? [0, ...sizes] : sizes);
  if (least === most) [least, most] = [Math.min(0, least), Math.max(0, most) || (least ? 0 : 1)];
  const ticks = steps
    ? roundSteps(least, most, steps)
    : scaleLinear([least, most], [0, 1]).nice(count).ticks(count);
  const scale = scaleLinear(extent([least, most, ...ticks]), [0, 1]);
  return { place: scale, ticks: numberTicks(column, ticks, scale), steps: ticks.length - 1 };
}

/** The ends of the smallest round steps of which `count` cover a range, if there are any. */
function roundSteps(least: number, most: number, count: number): number[] {
  const power = 10 ** Math.floor(Math.log10((most - least) / count));
  for (const step of [1, 2, 2.5, 4, 5, 10, 20, 50].map((factor) => factor * power)) {
    const start = Math.floor(least / step);
    if ((start + count) * step < most) continue;
    return Array.from({ length: count + 1 }, (_, index) => (start + index) * step);
  }
  return [least, most];
}

function numberTicks(column: Column, all: number[], place: (size: number) => number): Tick[] {
  const isWhole = column.sizes.every((size) => size === undefined || Number.isInteger(size));
  const sizes = isWhole && column.spec.type !== "percent" ? all.filter(Number.isInteger) : all;
  const notation = sizes.some((size) => Math.abs(size) >= 10_000) ? "compact" : "standard";
  const options = { notation, maximumSignificantDigits: 10 } as const;
  return sizes.map((size) => ({ at: place(size), label: column.format(size, options) }));
}

/** Each row has an equal share. Where their labels would collide, only every nth is shown. */
export function bandAxis(column: Column, length: number, labelLength = widthOf): Axis {
  const count = column.values.length;
  const place = (row: number): number => (row + 0.5) / count;
  const sampleEvery = Math.ceil(count / 50);
  const sample = column.values.flatMap((_, row) => (row % sampleEvery ? [] : column.text(row)));
  const longest = Math.min(110, Math.max(0, ...sample.map(labelLength)));
  const step = Math.max(1, Math.ceil(((longest + 3.5) * count) / length));
  const ticks = Array.from({ length: Math.ceil(count / step) }, (_, index) => ({
    at: place(index * step),
    label: column.text(index * step),
  }));
  return { place, ticks };
}

/** Rows lie by their number or their time, so that uneven steps look uneven. */
export function continuousAxis(column: Column, length: number, l10n: Localization): Axis {
  const [least, most] = extent(column.sizes);
  const margin = Math.min(0.1, 10 / length);
  const scale = scaleLinear([least, most], [margin, 1 - margin]);
  const count = Math.max(2, Math.floor(length / 80));
  const ticks =
    column.kind === "moment"
      ? timeTicks(column, count, scale, l10n)
      : numberTicks(column, scale.ticks(count), scale);
  return { place: (row) => scale(column.sizes[row] ?? NaN), ticks: spread(ticks, length) };
}

const DAY = 86_400_000;

function timeTicks(
  column: Column,
  count: number,
  place: (ms: number) => number,
  l10n: Localization,
): Tick[] {
  const { isInstant, precision } = readMoment(column.values.find(readMoment)) ?? {};
  // Ticks fall on the round hours and days of the user's own clock.
  const offsetAt = (ms: number): number => (isInstant ? zoneOffset(ms, l10n) : 0);
  const onClock = (ms: number): number => ms + offsetAt(ms);
  const offClock = (ms: number): number => ms - offsetAt(ms - offsetAt(ms));
  const isMidnight = (date: Date): boolean => date.getTime() % DAY === 0;
  const startsMonth = (date: Date): boolean => isMidnight(date) && date.getUTCDate() === 1;
  const startsYear = (date: Date): boolean => startsMonth(date) && date.getUTCMonth() === 0;
  const isFineEnough = { month: startsMonth, date: isMidnight, time: Boolean, datetime: Boolean };
  const dates = scaleUtc()
    .domain(extent(column.sizes).map(onClock))
    .ticks(count)
    .filter(isFineEnough[precision ?? "date"]);
  const hasSeconds = dates.some((date) => date.getUTCSeconds() > 0);
  const style = (date: Date, index: number): Intl.DateTimeFormatOptions => {
    if (precision === "time" || !isMidnight(date)) {
      return { timeStyle: hasSeconds ? "medium" : "short" };
    }
    if (!dates.every(startsMonth)) return { month: "short", day: "numeric" };
    if (dates.length > 1 && dates.every(startsYear)) return { year: "numeric" };
    return { month: "short", year: index === 0 || startsYear(date) ? "numeric" : undefined };
  };
  return dates.map((date, index) => ({
    at: place(offClock(date.getTime())),
    label: l10n.dateFormat({ ...style(date, index), timeZone: "UTC" }).format(date),
  }));
}

/** Leaves out each label that would touch the one before it. */
function spread(ticks: Tick[], length: number): Tick[] {
  let taken = -Infinity;
  return ticks.filter(({ at, label }) => {
    const half = widthOf(label) / 2 + 3;
    if (at * length - half < taken) return false;
    taken = at * length + half;
    return true;
  });
}
