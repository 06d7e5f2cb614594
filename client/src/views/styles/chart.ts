import { css } from "./css.js";

export const chartStyles = css`
  .sf-chart {
    position: relative;
    display: flex;
    flex-direction: column;
    gap: 0.375rem;
    width: 100%;
    /* Its drawing follows its width, and must not hold that width open. */
    contain: inline-size;
    svg:not(.sf-glyph) {
      display: block;
      overflow: visible;
      forced-color-adjust: none;
    }
  }
  .sf-ruler {
    position: absolute;
    inset-inline: 0;
  }
  .sf-chart-room {
    height: 18.5rem;
  }
  .sf-plot-frame {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.375rem;
    > .sf-note {
      font-size: 0.75em;
    }
  }
  .sf-x-title {
    margin-top: -0.25rem;
    text-align: center;
  }
  .sf-plot {
    position: relative;
    > [role="img"] {
      border-radius: 4px;
      touch-action: pan-y pinch-zoom;
    }
    text {
      fill: var(--muted);
      font-size: 11.5px;
      dominant-baseline: central;
      &[data-anchor="middle"] {
        text-anchor: middle;
      }
      &[data-anchor="end"] {
        text-anchor: end;
      }
    }
    circle {
      fill: currentColor;
      stroke: var(--panel);
      stroke-width: 2;
    }
  }
  .sf-gridlines,
  .sf-baseline {
    stroke: color-mix(in srgb, var(--line) 70%, transparent);
    shape-rendering: crispEdges;
  }
  .sf-baseline {
    stroke: color-mix(in srgb, var(--muted) 45%, transparent);
  }
  .sf-highlight {
    fill: color-mix(in srgb, var(--text) 22%, transparent);
    [data-kind="bar"] > & {
      opacity: 0.3;
    }
  }
  .sf-bars {
    fill: currentColor;
  }
  .sf-area {
    fill: currentColor;
    opacity: 0.18;
  }
  .sf-line,
  .sf-dots {
    fill: none;
    stroke: currentColor;
    stroke-width: 2;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .sf-dots {
    stroke-width: 6;
    [data-kind="scatter"] > & {
      stroke-width: 8;
      opacity: 0.8;
    }
  }
  .sf-tooltip-track {
    position: absolute;
    z-index: 1;
    inset-inline: 0;
    display: flex;
    pointer-events: none;
    &::before {
      content: "";
      flex: 0 1 var(--offset);
    }
  }
  .sf-tooltip {
    flex: none;
    max-width: 100%;
    display: grid;
    gap: 0.125rem;
    padding: 0.5rem 0.7rem;
    border: 1px solid var(--line);
    border-radius: var(--control-radius);
    background: var(--panel);
    box-shadow: 0 0.25rem 1rem rgb(0 0 0 / 14%);
    font-size: 0.92em;
  }
  .sf-entry {
    display: flex;
    align-items: center;
    gap: 0.5em;
    font-size: 0.875em;
    > .sf-name {
      flex: 1;
    }
    > b,
    > .sf-note {
      flex: none;
      padding-inline-start: 0.5em;
      font-variant-numeric: tabular-nums;
    }
    > b {
      font-weight: 600;
    }
    > .sf-note {
      min-width: 3.75em;
      font-size: 1em;
      text-align: end;
    }
  }
  .sf-swatch {
    flex: none;
    width: 0.7em;
    height: 0.7em;
    border: 2px solid;
    border-radius: 3px;
    background: currentColor;
    forced-color-adjust: none;
  }
  .sf-legend {
    display: flex;
    flex-wrap: wrap;
    justify-content: center;
    > button {
      flex: 0 1 auto;
      color: var(--text);
    }
    > [aria-pressed="false"] {
      color: var(--muted);
      text-decoration: line-through;
      > .sf-swatch {
        background: none;
      }
    }
  }
  .sf-disclosure {
    align-self: end;
    margin-block: -0.25rem -0.375rem;
    margin-inline-end: -0.375rem;
    &[aria-expanded="true"] {
      margin-bottom: 0;
      > .sf-glyph {
        rotate: 180deg;
      }
    }
  }
  .sf-pie {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: center;
    gap: 0.75rem 1.5rem;
    padding-block: 0.25rem;
    > svg {
      flex: 0 1 11.5rem;
      min-width: 0;
    }
    path {
      fill: currentColor;
      stroke: var(--panel);
      stroke-width: 2;
      stroke-linejoin: round;
      &.sf-active {
        scale: 1.05;
      }
    }
    text {
      fill: var(--text);
      font-size: 26px;
      font-weight: 640;
      text-anchor: middle;
      dominant-baseline: central;
    }
    > ul {
      flex: 1 1 13rem;
      max-width: 22rem;
    }
    li {
      padding: 0.2rem 0.4rem;
      border-radius: 6px;
      &.sf-active {
        background: var(--soft);
      }
    }
  }
`;
