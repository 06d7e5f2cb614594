/** @jsxRuntime classic */
/** @jsx h */
import { mdiChevronDown } from "@mdi/js";

import { layOutPie, PIE_RADIUS } from "../rich/chart-pie.js";
import { layOutPlot, type Point, type Series } from "../rich/chart-plot.js";
import type { Column } from "../rich/columns.js";
import { queryOf, TableModel } from "../rich/table.js";
import { decimalsOf, listOf, textOf } from "../rich/values.js";
import type { ChartProps, ChartState } from "./chart.js";
import { DataTable } from "./data-table.js";
import { Glyph } from "./glyph.js";
import { classes, h, type ViewElement, type ViewNode } from "./h.js";
import type { Ui } from "./view.js";

interface Drawing {
  props: ChartProps;
  ui: Ui<ChartState>;
  model: TableModel;
  x: Column;
  series: Series[];
  name: string;
}

const COLOURS = 8;

/** Past the palette's end its colours come again, paler. */
function colour(index: number): object {
  const base = `var(--sf-series-${(index % COLOURS) + 1})`;
  const isPale = Math.floor(index / COLOURS) % 2 === 1;
  return { color: isPale ? `color-mix(in srgb, ${base} 50%, var(--sf-panel))` : base };
}

export function drawChart(props: ChartProps, ui: Ui<ChartState>, width: number): ViewNode {
  const { l10n, state } = ui;
  const model = ui.memo("model", [props.rows, props.columns, l10n], () => {
    const rows = listOf(props.rows);
    const untyped = new TableModel(rows, props.columns, l10n);
    // One cell such as "pending" makes a gap in a series, and does not make all of it text.
    const isText = (index: number): boolean => index > 0 && untyped.columns[index]?.kind === "text";
    if (!props.columns.some((_, index) => isText(index))) return untyped;
    const specs = props.columns.map((one, at) => (isText(at) ? { ...one, type: "number" } : one));
    return new TableModel(rows, specs, l10n);
  });
  const [x, ...others] = model.columns;
  if (!x || model.rows.length === 0) return <p className="sf-empty">{l10n.text("noRows")}</p>;
  const series = others.map((column, index) => ({ column, index }));
  const headings = others.flatMap(({ heading }) => heading || []).join(", ");
  const name = textOf(props.title) || headings || x.heading || firstLabels(x);
  const drawing = { props, ui, model, x, series, name };
  const isRound = props.kind === "pie" || props.kind === "donut";
  return [
    isRound ? drawPie(drawing) : drawPlot(drawing, width),
    <button
      type="button"
      className="sf-tool sf-disclosure"
      aria-expanded={state.showsData ?? false}
      onClick={() => ui.set({ showsData: !state.showsData })}
    >
      {l10n.text("chartData")}
      <Glyph path={mdiChevronDown} />
    </button>,
    state.showsData && (
      <DataTable
        id={ui.id}
        l10n={l10n}
        model={model}
        name={name || l10n.text("proseTable")}
        query={state.query ?? queryOf(undefined)}
        onQuery={(query) => ui.set({ query })}
      />
    ),
  ];
}

const NAMING_LABELS = 3;

/** They name a chart that has neither a title nor headings. */
function firstLabels({ values, text }: Drawing["x"]): string {
  const labels = values.slice(0, NAMING_LABELS).map((_, row) => text(row));
  return labels.join(", ") + (values.length > NAMING_LABELS ? "…" : "");
}

function drawPlot({ props, ui, model, x, series, name }: Drawing, width: number): ViewElement {
  const { l10n } = ui;
  const { kind = "bar", stacked = false } = props;
  const { hidden } = ui.state;
  const shown = series.filter(({ index }) => !hidden?.includes(index));
  const plot = ui.memo("plot", [model, kind, stacked, width, hidden], () =>
    layOutPlot(x, shown, { kind, stacked, width, l10n }),
  );
  const place = plot.rows.indexOf(ui.state.active ?? -1);
  const active = plot.rows[place];
  const highlight = active === undefined ? undefined : plot.highlight(active);
  const activate = (row?: number): void => void (row !== active && ui.set({ active: row }));
  const follow = (event: { clientX: number; clientY: number; currentTarget: Element }): void => {
    const { left, top } = event.currentTarget.getBoundingClientRect();
    activate(plot.rowAt({ x: event.clientX - left, y: event.clientY - top }));
  };
  const last = plot.rows.length - 1;
  const [next, previous] = [Math.min(last, place + 1), Math.max(0, place - 1)];
  const moves: Record<string, number> = {
    ArrowRight: next,
    ArrowDown: next,
    ArrowLeft: previous,
    ArrowUp: previous,
    Home: 0,
    End: last,
  };
  const toggle = (index: number): void => {
    const others = hidden?.filter((one) => one !== index) ?? [];
    if (hidden?.includes(index)) ui.set({ hidden: others });
    else if (shown.length > 1) ui.set({ hidden: [...others, index] });
  };
  const hasSecondAxis = shown.some(({ column }) => column.spec.secondAxis);
  const headingsOn = (second: boolean): string => {
    const members = shown.filter(({ column }) => Boolean(column.spec.secondAxis) === second);
    const needsTitle = hasSecondAxis || series.length === 1;
    return needsTitle ? members.map(({ column }) => column.heading).join(", ") : "";
  };
  const isOnlySecond = shown.every(({ column }) => column.spec.secondAxis);
  const y = textOf(props.y) || headingsOn(false);
  const y2 = hasSecondAxis ? textOf(props.y2) || headingsOn(true) : "";
  return (
    <div className="sf-plot-frame" dir="ltr">
      <p className="sf-spread sf-note">
        <bdi>{isOnlySecond ? y2 : y}</bdi>
        <bdi>{isOnlySecond ? "" : y2}</bdi>
      </p>
      <div className="sf-plot">
        <div
          role="img"
          aria-label={l10n.text("chartOf", { name })}
          tabIndex={0}
          onPointerMove={follow}
          onPointerDown={follow}
          onPointerLeave={({ pointerType }) => pointerType === "mouse" && activate()}
          onBlur={() => activate()}
          onKeyDown={(event) => {
            if (event.key === "Escape") activate();
            const to = moves[event.key];
            if (to === undefined) return;
            event.preventDefault();
            activate(plot.rows[to]);
          }}
        >
          <svg width={width} height={plot.height} aria-hidden data-kind={kind}>
            <path className="sf-gridlines" d={plot.grid} />
            {highlight && <path className="sf-highlight" d={highlight.path} />}
            <path className="sf-baseline" d={plot.baseline} />
            {plot.marks.map(({ series: index, shape, path }) => (
              <path className={`sf-${shape}`} style={colour(index)} d={path} />
            ))}
            {highlight?.dots.map((dot) => (
              <circle style={colour(dot.series)} cx={dot.x} cy={dot.y} r={5} />
            ))}
            {plot.labels.map((label) => (
              <text
                x={label.x}
                y={label.y}
                data-anchor={label.anchor}
                transform={label.isSlanted ? `rotate(-45 ${label.x} ${label.y})` : undefined}
              >
                {label.text}
              </text>
            ))}
          </svg>
        </div>
        <div
          className="sf-tooltip-track"
          aria-live="polite"
          style={highlight && trackStyle(highlight.at, width)}
        >
          {active !== undefined && highlight && (
            <div className="sf-tooltip" dir={l10n.direction}>
              <p className="sf-label">{x.text(active)}</p>
              {shown.map(({ column, index }) => (
                <Entry index={index} name={column.heading} value={column.text(active) || "–"} />
              ))}
            </div>
          )}
        </div>
      </div>
      {x.kind === "number" && <p className="sf-note sf-x-title">{x.heading}</p>}
      {series.length > 1 && (
        <div className="sf-legend" dir={l10n.direction}>
          {series.map(({ column, index }) => (
            <button
              type="button"
              className="sf-tool"
              aria-pressed={!hidden?.includes(index)}
              onClick={() => toggle(index)}
            >
              <span className="sf-swatch" style={colour(index)} />
              <bdi>{column.heading}</bdi>
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

/** A tooltip sits beside its row, on the side with more room, and gives way at the chart's edge. */
function trackStyle({ x, y }: Point, width: number): object {
  const flexDirection = x > width / 2 ? "row-reverse" : "row";
  return { top: `${y}px`, flexDirection, "--sf-offset": `${Math.min(x, width - x) + 16}px` };
}

function Entry(props: { index: number; name: string; value: string; share?: string }): ViewElement {
  return (
    <p className="sf-entry">
      <span className="sf-swatch" style={colour(props.index)} />
      <span className="sf-name">
        <bdi>{props.name}</bdi>
      </span>
      <b>{props.value}</b>
      {props.share !== undefined && <span className="sf-note">{props.share}</span>}
    </p>
  );
}

/** The legend says all that a tooltip would, so pointing at a slice picks out its line there. */
function drawPie({ props, ui, model, x, series, name }: Drawing): ViewNode {
  const column = series[0]?.column;
  if (!column) return undefined;
  const hasHole = props.kind === "donut";
  const slices = ui.memo("pie", [model, hasHole], () => layOutPie(column, hasHole));
  const isRound = slices.every(({ share = 0 }) => decimalsOf(share) <= 2);
  const percent = ui.l10n.numberFormat({
    style: "percent",
    minimumFractionDigits: isRound ? 0 : 1,
  });
  const shareOf = (row: number): string => {
    const share = slices[row]?.share;
    return share === undefined ? "–" : percent.format(share);
  };
  const repeatsValue = slices.every(({ row }) => column.text(row).includes("%"));
  const { active } = ui.state;
  const pointable = (row: number): object => ({
    className: classes(row === active && "sf-active"),
    onPointerEnter: () => ui.set({ active: row }),
    onPointerLeave: ({ pointerType }: PointerEvent) =>
      pointerType === "mouse" && ui.set({ active: undefined }),
  });
  const [corner, side] = [-PIE_RADIUS - 6, 2 * PIE_RADIUS + 12];
  return (
    <div className="sf-pie">
      <svg
        viewBox={`${corner} ${corner} ${side} ${side}`}
        role="img"
        aria-label={ui.l10n.text("chartOf", { name })}
      >
        {slices.map(({ row, path }) => (
          <path {...pointable(row)} style={colour(row)} d={path}>
            <title>{`${x.text(row)}: ${column.text(row)}`}</title>
          </path>
        ))}
        {hasHole && active !== undefined && <text>{shareOf(active)}</text>}
      </svg>
      <ul>
        {slices.map(({ row }) => (
          <li {...pointable(row)}>
            <Entry
              index={row}
              name={x.text(row)}
              value={column.text(row)}
              share={repeatsValue ? undefined : shareOf(row)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
