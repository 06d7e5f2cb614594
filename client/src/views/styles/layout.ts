import { css } from "./css.js";

export const layoutStyles = css`
  .sf-column,
  .sf-card,
  .sf-form,
  .sf-tabs > [role="tabpanel"] {
    display: flex;
    flex-direction: column;
    gap: var(--gap);
    min-width: 0;
  }
  .sf-form {
    max-width: 40rem;
  }
  /* It holds the place of a line that is still to come. */
  .sf-column:empty:not(.sf-weighted) {
    display: none;
  }
  /* A field's error appears in the gap below it, so that nothing moves under the pointer. */
  :is(.sf-form, .sf-column, .sf-card):has(> .sf-field),
  .sf-row:has(> .sf-field) {
    row-gap: 2rem;
  }
  .sf-row {
    display: flex;
    flex-wrap: wrap;
    gap: 0.75rem;
    min-width: 0;
    &:not(:has(> :is(.sf-card, .sf-metric, .sf-column, .sf-callout, .sf-chart, .sf-table))) {
      align-items: center;
    }
    &:has(> .sf-card, > .sf-chart, > .sf-table) {
      gap: var(--gap);
    }
    &:has(> .sf-facts, > .sf-steps):not(#_) {
      align-items: start;
      gap: var(--gap) 2rem;
    }
    &:has(> .sf-field) {
      align-items: start;
    }
    /* A button or a tick box has no label above it, so it lines up with the inputs' feet. */
    &:has(> .sf-field):has(> .sf-action, > .sf-modal, > .sf-field > .sf-option) {
      align-items: end;
    }
    &:not(:has(> :not(.sf-action, .sf-modal))) {
      gap: 0.5rem;
    }
    /* Parts share a line equally, and go to the next one before they get too narrow to read. */
    > :is(.sf-card, .sf-metric, .sf-field, .sf-callout, .sf-chart, .sf-table, .sf-form),
    > :is(.sf-gallery, .sf-facts, .sf-steps, .sf-progress, .sf-tabs, .sf-code, .sf-weighted) {
      flex: 1 1 0;
      min-width: min(100%, var(--narrowest, 14rem));
    }
    > .sf-column:not(.sf-weighted) {
      flex: 1 1 auto;
    }
    &[data-justify] > .sf-column:not(.sf-weighted) {
      flex-grow: 0;
    }
    > .sf-weighted:is(.sf-row, .sf-text, .sf-icon, .sf-action, .sf-badge) {
      min-width: min-content;
      overflow-wrap: break-word;
    }
    > :is(.sf-icon, .sf-badge) {
      align-self: center;
    }
  }
  .sf-row > *,
  .sf-grid {
    --narrowest: 14rem;
  }
  .sf-row > :is(.sf-metric, .sf-field:has(input.sf-control, select)),
  .sf-row > :is(.sf-card, .sf-column):not(:has(.sf-field, .sf-action, .sf-callout, .sf-facts, li)),
  .sf-grid:not(:has(> :not(.sf-metric))) {
    --narrowest: 9rem;
  }
  .sf-card .sf-row > .sf-metric {
    min-width: min-content;
    overflow-wrap: break-word;
  }
  .sf-row > .sf-metric + .sf-icon {
    flex: 1 1 0;
    justify-content: center;
    + .sf-metric:last-child {
      align-items: end;
      text-align: end;
    }
  }
  .sf-row > .sf-card:not(.sf-weighted):has(.sf-chart) {
    flex-grow: 1.5;
  }
  .sf-surface > .sf-column > * + .sf-text:has(> :is(h1, h2, h3):first-child) {
    margin-top: 0.5rem;
  }
  .sf-text + .sf-text:has(> :is(ul, ol):first-child) {
    margin-top: -0.5rem;
    .sf-row > & {
      margin-top: 0;
    }
  }
  /* In the basic catalog, a subtitle, a figure's label and an input's hint are captions. */
  .sf-column > .sf-text:has(> :is(h1, h2, h3, h4, h5):only-child) + .sf-caption,
  .sf-column
    > .sf-caption:first-child
    + .sf-text:has(> :is(h1, h2, h3):only-child):not(.sf-surface > * > *) {
    margin-top: calc(0.2rem - var(--gap));
  }
  .sf-column > .sf-field:has(> .sf-error:empty) + .sf-caption:nth-child(2):last-child {
    margin-top: -1.6rem;
  }
  .sf-card > .sf-icon {
    font-size: 1.75em;
  }
  .sf-row > :is(.sf-chart, .sf-table),
  .sf-row
    > :is(.sf-card, .sf-column):has(.sf-chart, .sf-table, .sf-gallery, .sf-body, .sf-image):not(#_),
  .sf-grid:has(.sf-chart, .sf-table):not(#_) {
    --narrowest: 14rem;
    &:is(.sf-chart, .sf-table, :has(.sf-chart, .sf-table)) {
      --narrowest: 19rem;
    }
  }
  .sf-grid {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(100%, var(--narrowest)), 1fr));
    gap: var(--gap);
    /* A shelf of products has two across on a phone, and one product does not fill a screen. */
    &:has(> * .sf-image) {
      grid-template-columns: repeat(auto-fill, minmax(min(12rem, 46%), 1fr));
      gap: 0.75rem;
    }
    > * {
      min-width: 0;
    }
  }
  .sf-card {
    --gap: 0.875rem;
    padding: 1.125rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--panel);
    box-shadow: 0 1px 2px rgb(0 0 0 / 4%);
    .sf-card {
      border-radius: var(--control-radius);
      box-shadow: none;
    }
    .sf-grid > &:has(.sf-image) {
      --gap: 0.625rem;
      padding: 0.75rem;
    }
    /* Cards side by side have their last buttons in line. */
    :is(.sf-row, .sf-grid) > & > .sf-column:only-child {
      flex: 1;
    }
    :is(.sf-row, .sf-grid) > & > .sf-action:last-child,
    :is(.sf-row, .sf-grid) > & > .sf-column > .sf-action:last-child {
      margin-top: auto;
    }
  }
  .sf-card-head {
    display: grid;
    gap: 0.125rem;
  }
  :is(.sf-column, .sf-card, .sf-form, .sf-surface, [role="tabpanel"]):not([data-align])
    > :is(.sf-badge, .sf-link, .sf-icon) {
    align-self: start;
  }
  :is(.sf-row, .sf-column, .sf-grid):not(#_) {
    &[data-align="start"] {
      align-items: start;
    }
    &[data-align="center"] {
      align-items: center;
    }
    &[data-align="end"] {
      align-items: end;
    }
    &[data-align="stretch"] {
      align-items: stretch;
    }
    &[data-justify="center"] {
      justify-content: center;
    }
    &[data-justify="end"] {
      justify-content: end;
    }
    &[data-justify="spaceBetween"] {
      justify-content: space-between;
    }
    &[data-justify="spaceAround"] {
      justify-content: space-around;
    }
    &[data-justify="spaceEvenly"] {
      justify-content: space-evenly;
    }
    &[data-justify="stretch"] > * {
      flex-grow: 1;
    }
  }
  .sf-divider {
    align-self: stretch;
    margin: 0;
    border: 0;
    border-top: 1px solid var(--line);
    &[aria-orientation="vertical"] {
      border-inline-start: 1px solid var(--line);
    }
  }
  .sf-tabs {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    align-content: start;
    gap: var(--gap);
    > [role="tablist"] {
      display: flex;
      overflow-x: auto;
      box-shadow: inset 0 -1px var(--line);
      scrollbar-width: thin;
      > button {
        flex: none;
        min-height: 2.6rem;
        padding: 0 0.875rem;
        border: 0;
        border-bottom: 2px solid transparent;
        background: none;
        color: var(--muted);
        font: inherit;
        font-size: 0.9375em;
        font-weight: 550;
        outline-offset: -2px;
        cursor: pointer;
        &:hover,
        &[aria-selected="true"] {
          color: var(--text);
        }
        &[aria-selected="true"] {
          border-color: var(--accent);
        }
      }
    }
  }
  .sf-accordion {
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--panel);
    > details + details {
      border-top: 1px solid var(--line);
    }
    > details > summary {
      display: flex;
      align-items: center;
      justify-content: space-between;
      gap: 1rem;
      padding: 0.8rem 1.125rem;
      border-radius: var(--radius);
      font-size: 0.9375em;
      font-weight: 570;
      outline-offset: -2px;
      cursor: pointer;
      &::-webkit-details-marker {
        display: none;
      }
      > .sf-glyph {
        color: var(--muted);
      }
    }
    > [open] > summary > .sf-glyph {
      rotate: 180deg;
    }
    > details > .sf-column {
      padding: 0 1.125rem 1rem;
    }
  }
  .sf-trigger {
    width: fit-content;
    cursor: pointer;
  }
  .sf-modal > dialog {
    width: min(32rem, 100vw - 2rem);
    max-width: none;
    margin: auto;
    padding: 0;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--panel);
    color: var(--text);
    box-shadow: 0 1.5rem 4rem rgb(0 0 0 / 25%);
    &::backdrop {
      background: rgb(10 14 20 / 50%);
    }
    > .sf-column {
      padding: 1.5rem;
    }
    .sf-close {
      align-self: end;
      margin-block: -0.875rem -1.25rem;
      margin-inline-end: -0.875rem;
    }
  }
`;
