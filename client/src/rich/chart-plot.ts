// Lays out a bar, line, area or scatter chart, as SVG paths and labels in pixels.

import { area, line } from "d3-shape";

import type { Localization } from "../labels/index.js";
import {
  type Axis,
  bandAxis,
  continuousAxis,
  extent,
  shorten,
  type Tick,
  type ValueAxis,
  valueAxis,
  widthOf,
} from "./chart-axes.js";
import type { Column } from "./columns.js";

export interface Point {
  x: number;
  y: number;
}

export interface Series {
  /** Its place among the chart's series, which picks its colour. */
  index: number;
  column: Column;
}

export interface PlotOptions {
  kind: string;
  stacked: boolean;
  width: number;
  l10n: Localization;
}

export interface Mark {
  series: number;
  shape: "bars" | "area" | "line" | "dots";
  path: string;
}

export interface Label extends Point {
  text: string;
  anchor: "start" | "middle" | "end";
  isSlanted?: boolean;
}

export interface Plot {
  height: number;
  grid: string;
  baseline: string;
  labels: Label[];
  marks: Mark[];
  /** The rows that are drawn, in their order along the x axis. */
  rows: number[];
  /** The row that a pointer at this place is meant for. */
  rowAt(point: Point): number | undefined;
  /** How to point a row out: a band or a rule behind it, its dots, and where its tooltip goes. */
  highlight(row: number): { path: string; dots: (Point & { series: number })[]; at: Point };
}

const HEIGHT = 240;
const GAP = 8;
const AXIS_HEIGHT = 24;
const WIDEST_BAR = 48;
/** More bars than this stay upright, or the chart would grow too tall. */
const MOST_LYING_BARS = 30;

/** Where a series starts and ends in one row. */
type Span = [from: number, to: number] | undefined;

export function layOutPlot(x: Column, series: Series[], options: PlotOptions): Plot {
  const { kind, stacked, width, l10n } = options;
  const hasBoth = new Set(series.map(({ column }) => Boolean(column.spec.secondAxis))).size > 1;
  const isSecond = ({ column }: Series): boolean => hasBoth && Boolean(column.spec.secondAxis);
  // Bars of two scales could not be compared, so those of the second axis become a line.
  const shapeOf = (one: Series): string => (isSecond(one) && kind !== "scatter" ? "line" : kind);
  const first = series.filter((one) => !isSecond(one));
  const spans = new Map([
    ...spansOf(first, stacked && kind !== "scatter"),
    ...spansOf(series.filter(isSecond), false),
  ]);
  // Numbers that were written as names, such as the weeks 51, 52 and 1, keep their order.
  const areNames =
    x.kind === "number" && !x.spec.type && x.values.some((value) => typeof value === "string");
  const isContinuous = kind !== "bar" && x.kind !== "text" && (kind === "scatter" || !areNames);
  const rows = x.values.map((_, row) => row).filter((row) => !isContinuous || x.sizes[row] != null);
  if (isContinuous) rows.sort((a, b) => (x.sizes[a] ?? 0) - (x.sizes[b] ?? 0));

  const mayLie = kind === "bar" && !hasBoth && x.kind === "text" && rows.length <= MOST_LYING_BARS;
  const longestName = mayLie ? Math.max(...rows.map((row) => widthOf(x.text(row)))) : 0;
  const isLying = longestName > 40 && longestName + GAP > (width - 48) / rows.length;
  // Short names are slanted before any is left out.
  const band = (width - 48) / rows.length;
  const isSlanted = mayLie && !isLying && longestName + 4 > band && band > 15;
  const lanes = stacked ? 1 : Math.max(1, first.length);
  const height = isLying ? rows.length * (14 + lanes * 16) + AXIS_HEIGHT + GAP : HEIGHT;

  const axisOf = (members: Series[], steps?: number): ValueAxis => {
    const ends = members.flatMap((one) => spans.get(one)?.map((span) => span?.[1]) ?? []);
    const [least, most] = extent(ends);
    // A line that stays far from zero would look flat beside it.
    const fromZero = kind === "bar" || kind === "area" || (least > 0 && least < most / 3);
    const count = isLying ? Math.max(3, Math.floor(width / 130)) : 4;
    return valueAxis(members[0]?.column ?? x, [least, most], { fromZero, count, steps });
  };
  const values = axisOf(first);
  const secondValues = hasBoth ? axisOf(series.filter(isSecond), values.steps) : undefined;
  const roomFor = ({ ticks }: Axis): number =>
    Math.max(0, ...ticks.map(({ label }) => widthOf(label))) + GAP;
  const left = isLying ? Math.min(longestName + GAP, width * 0.4) : roomFor(values);
  const right = width - (secondValues ? roomFor(secondValues) : isLying ? roomFor(values) / 2 : 2);
  const [top, bottom] = [GAP, height - AXIS_HEIGHT - (isSlanted ? longestName / 3 : 0)];
  const length = Math.max(1, isLying ? bottom - top : right - left);
  const names = isContinuous
    ? continuousAxis(x, length, l10n)
    : bandAxis(x, length, isLying || isSlanted ? () => 0 : widthOf);

  /** From shares of the two axes to pixels. */
  const point = (along: number, up: number): Point =>
    isLying
      ? { x: round(left + up * (right - left)), y: round(top + along * length) }
      : { x: round(left + along * length), y: round(bottom - up * (bottom - top)) };
  const across = (up: number): string => `M${xy(point(0, up))}L${xy(point(1, up))}`;
  const scaleOf = (one: Series): Axis => (isSecond(one) && secondValues) || values;
  const pointOf = (one: Series, row: number, end: 0 | 1 = 1): Point | undefined => {
    const span = spans.get(one)?.[row];
    return span && point(names.place(row), scaleOf(one).place(span[end]));
  };

  const barsOf = (one: Series): string => {
    const lane = Math.min(WIDEST_BAR / length, 0.72 / rows.length / lanes);
    const shift = ((stacked ? 0 : first.indexOf(one)) - lanes / 2) * lane;
    const gap = lanes > 1 ? Math.min(lane / 4, 1 / length) : 0;
    const bar = (row: number): string => {
      const span = spans.get(one)?.[row];
      if (!span) return "";
      const start = names.place(row) + shift;
      const from = point(start + gap, values.place(span[0]));
      const to = point(start + lane - gap, values.place(span[1]));
      return rectangle(from, to, stacked ? 0 : 3);
    };
    return rows.map(bar).join("");
  };

  const marksOf = (one: Series): Mark[] => {
    const shape = shapeOf(one);
    const mark = (drawn: Mark["shape"], path: string | null): Mark => ({
      series: one.index,
      shape: drawn,
      path: path ?? "",
    });
    if (shape === "bar") return [mark("bars", barsOf(one))];
    const points = rows.map((row) => pointOf(one, row));
    // A value between two gaps has no line, so it needs a dot.
    const needsDot = (index: number): boolean =>
      shape === "scatter" || length / rows.length > 36 || !(points[index - 1] ?? points[index + 1]);
    const dots = points.map((at, index) => (at && needsDot(index) ? `M${xy(at)}h0` : "")).join("");
    if (shape === "scatter") return [mark("dots", dots)];
    const stroke = line<Point | undefined>(xOf, yOf).defined(Boolean);
    const fill = area<Point | undefined>(xOf, 0, yOf)
      .y0((_, index) => yOf(pointOf(one, rows[index] ?? 0, 0)))
      .defined(Boolean);
    const outline = [mark("line", stroke(points)), mark("dots", dots)];
    return shape === "area" ? [mark("area", fill(points)), ...outline] : outline;
  };

  const beside = (at: Point, text: string): Label => ({
    ...at,
    x: left - GAP,
    text,
    anchor: "end",
  });
  const beneath = (at: Point, text: string): Label => {
    const half = widthOf(text) / 2;
    const centre = Math.max(half, Math.min(width - half, at.x));
    return { x: centre, y: bottom + AXIS_HEIGHT / 2 + 3, text, anchor: "middle" };
  };
  const nameLabel = ({ at, label }: Tick): Label => {
    const foot = point(at, 0);
    if (isLying) return beside(foot, shorten(label, left - GAP));
    if (isSlanted) return { x: foot.x + 3, y: bottom + GAP, text: label, anchor: "end", isSlanted };
    return beneath(foot, shorten(label, Math.max(110, length / rows.length - GAP)));
  };
  const labels: Label[] = [
    ...values.ticks.map(({ at, label }) => (isLying ? beneath : beside)(point(0, at), label)),
    ...names.ticks.map(nameLabel),
    ...(secondValues?.ticks ?? []).map(({ at, label }): Label => ({
      ...point(1, at),
      x: right + GAP,
      text: label,
      anchor: "start",
    })),
  ];

  const distance = (row: number, to: Point): number => {
    const at = point(names.place(row), 0);
    if (kind !== "scatter") return Math.abs(isLying ? at.y - to.y : at.x - to.x);
    const dots = series.flatMap((one) => pointOf(one, row) ?? []);
    return Math.min(...dots.map((dot) => Math.hypot(dot.x - to.x, dot.y - to.y)));
  };

  return {
    height,
    grid: values.ticks.map(({ at }) => across(at)).join(""),
    baseline: across(Math.max(0, Math.min(1, values.place(0)))),
    labels,
    marks: [...first, ...series.filter(isSecond)].flatMap(marksOf),
    rows,
    rowAt(to) {
      const distances = rows.map((row) => distance(row, to));
      return rows[distances.indexOf(extent(distances)[0])];
    },
    highlight(row) {
      const along = names.place(row);
      const half = kind === "bar" ? 0.5 / rows.length : 1 / length;
      const dots = series.flatMap((one) => {
        const at = shapeOf(one) === "bar" ? undefined : pointOf(one, row);
        return at ? { ...at, series: one.index } : [];
      });
      const path = rectangle(point(along - half, 0), point(along + half, 1), 0);
      return { path, dots, at: point(along, isLying ? 0 : 1) };
    },
  };
}

/** In a stack, positive values pile upwards and negative ones downwards. */
function spansOf(series: Series[], stacked: boolean): [Series, Span[]][] {
  const above: number[] = [];
  const below: number[] = [];
  const span = (size: number | undefined, row: number): Span => {
    if (size === undefined) return undefined;
    if (!stacked) return [0, size];
    const pile = size < 0 ? below : above;
    const from = pile[row] ?? 0;
    pile[row] = from + size;
    return [from, from + size];
  };
  return series.map((one) => [one, one.column.sizes.map(span)]);
}

function rectangle(from: Point, to: Point, rounding: number): string {
  const [x, y] = [Math.min(from.x, to.x), Math.min(from.y, to.y)];
  const [width, height] = [Math.abs(to.x - from.x) || 0.1, Math.abs(to.y - from.y)];
  const r = Math.floor(Math.min(rounding, width / 3, height / 2));
  const [w, h] = [round(width - 2 * r), round(height - 2 * r)];
  if (r === 0) return `M${x},${y}h${w}v${h}h${-w}z`;
  const corner = (dx: number, dy: number): string => `a${r},${r} 0 0 1 ${dx},${dy}`;
  const upper = `M${x + r},${y}h${w}${corner(r, r)}v${h}${corner(-r, r)}`;
  return `${upper}h${-w}${corner(-r, -r)}v${-h}${corner(r, -r)}z`;
}

const round = (pixels: number): number => Math.round(pixels * 10) / 10;
const xy = ({ x, y }: Point): string => `${x},${y}`;
const xOf = (point?: Point): number => point?.x ?? 0;
const yOf = (point?: Point): number => point?.y ?? 0;
