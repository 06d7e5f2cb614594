// Lays out a pie or a donut, around the origin.

import { arc, pie } from "d3-shape";

import type { Column } from "./columns.js";

export const PIE_RADIUS = 100;

export interface Slice {
  row: number;
  /** Of the whole, from 0 to 1. A value that is missing or below zero has none, and no path. */
  share?: number;
  path: string;
}

export function layOutPie({ sizes, values }: Column, hasHole: boolean): Slice[] {
  const parts = values.map((_, row) => Math.max(0, sizes[row] ?? 0));
  const whole = parts.reduce((a, b) => a + b, 0);
  const radii = { innerRadius: hasHole ? PIE_RADIUS * 0.62 : 0, outerRadius: PIE_RADIUS };
  const draw = arc();
  return pie<number>()
    .sortValues(null)(parts)
    .map((angles, row) => ({
      row,
      share: whole > 0 && (sizes[row] ?? -1) >= 0 ? angles.value / whole : undefined,
      path: angles.value > 0 ? (draw({ ...angles, ...radii }) ?? "") : "",
    }));
}
