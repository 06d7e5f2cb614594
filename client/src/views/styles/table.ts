import { css } from "./css.js";

/** With no room for its columns, each row becomes a card, and the headings become sort buttons. */
const asCards = css`
  :is(table, thead, tbody, tfoot) {
    display: block;
  }
  :is(th, td) {
    min-width: 0;
    padding: 0;
    border: 0;
    text-align: start;
    white-space: normal;
    overflow-wrap: anywhere;
  }
  thead tr {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    padding-block: 0.25rem;
    padding-inline: 0.375rem 1.5rem;
    background: var(--soft);
    &::before {
      content: "↑↓" / "";
      position: absolute;
      inset-block-start: 0.6rem;
      inset-inline-end: 0.875rem;
      color: var(--muted);
      letter-spacing: -0.2em;
    }
    button {
      flex-direction: row;
      gap: 0.1rem;
      padding: 0.4rem 0.45rem;
    }
    /* Only screen readers need a heading that does not sort. */
    .sf-unsorted {
      position: absolute;
      clip-path: inset(50%);
    }
    :not([aria-sort]) > button > .sf-glyph {
      display: none;
    }
    .sf-tick {
      width: auto;
      padding-inline: 0.5rem 0.25rem;
    }
  }
  :is(tbody, tfoot) tr {
    position: relative;
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(6.5rem, 1fr));
    gap: 0.375rem 0.75rem;
    padding: 0.75rem 0.875rem;
    border-top: 1px solid var(--line);
    &:has(> :nth-child(3 of [data-heading])):not(
        :has(> :nth-child(4 of [data-heading]), > .sf-tick)
      ) {
      grid-template-columns: repeat(3, minmax(0, 1fr));
    }
    &:has(> .sf-tick) {
      padding-inline-start: 2.75rem;
    }
    > .sf-tick {
      position: absolute;
      inset-block-start: 0.5rem;
      inset-inline-start: 0.875rem;
    }
    > th,
    > .sf-row-actions,
    > .sf-long {
      grid-column: 1 / -1;
    }
    > th {
      font-weight: 620;
    }
    /* One button fits beside the row's name. */
    &:has(> th):has(> .sf-row-actions .sf-action:only-child) {
      > th {
        grid-area: 1 / 1 / auto / -2;
        align-self: center;
      }
      > .sf-row-actions {
        grid-area: 1 / -2;
        justify-self: end;
        margin-block: -0.25rem;
      }
    }
    > td:not([data-heading], .sf-tick, .sf-row-actions) {
      display: none;
    }
    > [data-heading]::before {
      content: attr(data-heading) / "";
      display: block;
      color: var(--muted);
      font-size: 0.85em;
      font-weight: 400;
    }
  }
  .sf-row-actions {
    width: auto;
    padding-block: 0.125rem 0;
    > .sf-row {
      flex-wrap: wrap;
      justify-content: start;
    }
  }
`;

export const tableStyles = css`
  .sf-table {
    container-type: inline-size;
    display: flex;
    flex-direction: column;
    gap: 0.5rem;
    width: 100%;
    > .sf-spread {
      flex-wrap: wrap;
    }
    table {
      width: 100%;
      border-collapse: collapse;
      font-size: 0.875em;
    }
    :is(th, td) {
      padding: 0.6rem 0.875rem;
      border-top: 1px solid var(--line);
      text-align: start;
      overflow-wrap: break-word;
    }
    th {
      font-weight: 520;
    }
    :where([data-kind="number"]) {
      font-variant-numeric: tabular-nums;
    }
    td:where([data-kind="number"]),
    th:where([data-kind="number"]:not(.sf-first)) {
      text-align: end;
    }
    :where(tbody, tfoot) :is(td, th):where([data-kind="number"], [data-kind="moment"], .sf-short) {
      white-space: nowrap;
    }
    :where(thead) :is(th, td) {
      border: 0;
      background: var(--soft);
    }
    :where(thead) th {
      padding: 0;
    }
    :where(thead) button {
      display: flex;
      align-items: center;
      width: 100%;
      padding-block: 0.55rem;
      padding-inline: 0.875rem 0;
      border: 0;
      background: none;
      color: var(--muted);
      font: inherit;
      font-size: 0.93em;
      font-weight: 570;
      text-align: inherit;
      outline-offset: -2px;
      cursor: pointer;
      > .sf-glyph {
        margin-inline: 0.15em;
        font-size: 0.8em;
        opacity: 0;
      }
      &:is(:hover, :focus-visible) > .sf-glyph {
        opacity: 0.5;
      }
    }
    :where(thead [data-kind="number"]:not(.sf-first)) button {
      flex-direction: row-reverse;
      padding-inline: 0 0.875rem;
    }
    .sf-unsorted {
      display: block;
      padding: 0.55rem 0.875rem;
      color: var(--muted);
      font-size: 0.93em;
      font-weight: 570;
    }
    thead [aria-sort] > button {
      color: var(--text);
      > .sf-glyph {
        opacity: 1;
      }
    }
    tbody tr {
      scroll-margin-top: 3rem;
    }
    tbody tr:hover,
    tfoot tr {
      background: var(--soft);
    }
    tbody tr.sf-chosen {
      background: color-mix(in srgb, var(--accent) 8%, var(--panel));
    }
    tfoot :is(th, td) {
      font-weight: 620;
    }
    :where(.sf-text, .sf-link) {
      font-size: 1em;
    }
    .sf-badge {
      font-size: 0.9em;
      white-space: nowrap;
    }
    .sf-button {
      min-height: 2rem;
      padding-inline: 0.75rem;
      font-size: 0.95em;
      white-space: nowrap;
    }
    td:where(.sf-tick) {
      width: 1.125rem;
      padding-block: 0;
      padding-inline-end: 0;
    }
    td:where(.sf-row-actions) {
      width: 1px;
      padding-block: 0.3rem;
      text-align: end;
    }
    :where(.sf-row-actions) > .sf-row {
      flex-wrap: nowrap;
      justify-content: end;
    }
    &[data-width="medium"] {
      @container (width < 28rem) {
        ${asCards}
      }
    }
    &[data-width="wide"] {
      @container (width < 40rem) {
        ${asCards}
      }
    }
  }
  .sf-scroller {
    position: relative;
    overflow-x: auto;
    border: 1px solid var(--line);
    border-radius: var(--control-radius);
    background: var(--panel);
    > .sf-empty {
      border-top: 1px solid var(--line);
    }
  }
  .sf-search {
    position: relative;
    flex: 1 1 10rem;
    @container (width > 28rem) {
      max-width: 16rem;
    }
    > .sf-glyph {
      position: absolute;
      inset-block: 0;
      inset-inline-start: 0.6rem;
      margin-block: auto;
      color: var(--muted);
      font-size: 0.9em;
    }
    > input {
      min-height: 2.25rem;
      padding-block: 0;
      padding-inline-start: 2rem;
    }
  }
  .sf-table-foot {
    display: flex;
    align-items: center;
    margin-block: -0.25rem -0.375rem;
    > p {
      flex: 1;
      padding-inline: 0.125rem;
      font-size: 0.8125em;
    }
  }
`;
