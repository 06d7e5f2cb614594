/** @jsxRuntime classic */
/** @jsx h */
// A chart's frame. The code that draws in it is loaded when the first chart is shown.

import type { TableQuery } from "../rich/table.js";
import { textOf } from "../rich/values.js";
import type { drawChart } from "./chart-drawing.js";
import { columns } from "./columns-schema.js";
import { h } from "./h.js";
import { defineView, dynamic, flag, type Props, type Ui, word } from "./view.js";

const shape = {
  kind: word,
  stacked: flag,
  rows: dynamic,
  columns,
  title: dynamic,
  y: dynamic,
  y2: dynamic,
};

export type ChartProps = Props<typeof shape>;

export interface ChartState {
  loadError: unknown;
  width: number;
  /** The row that the pointer or the keyboard is on. */
  active: number;
  /** The series that the user has switched off. */
  hidden: number[];
  showsData: boolean;
  query: TableQuery;
}

let draw: typeof drawChart | undefined;

export const Chart = defineView("Chart", shape, (props, ui: Ui<ChartState>) => {
  if (ui.state.loadError) throw ui.state.loadError;
  ui.memo("loading", [], async () => {
    if (draw) return;
    try {
      draw = (await import("./chart-drawing.js")).drawChart;
      ui.set({});
    } catch (loadError) {
      ui.set({ loadError });
    }
  });
  const measure = ui.memo("measure", [], () => {
    const observer = new ResizeObserver(([entry]) => {
      const width = Math.floor(entry?.contentRect.width ?? 0);
      if (width > 0) ui.set({ width });
    });
    return (ruler: Element | null) => (ruler ? observer.observe(ruler) : observer.disconnect());
  });
  const title = textOf(props.title);
  const { width } = ui.state;
  return (
    <div className="sf-chart">
      <div className="sf-ruler" ref={measure} />
      {title && (
        <h2 className="sf-title">
          <bdi>{title}</bdi>
        </h2>
      )}
      {draw && width ? draw(props, ui, width) : <div className="sf-chart-room" aria-busy />}
    </div>
  );
});
