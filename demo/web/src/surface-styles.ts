import { css } from "lit";

/** What the `--a2ui-*` properties in `shop.css` cannot say. The agent's layouts stay its own. */
export const surfaceStyles = css`
  :host {
    container-type: inline-size;
  }
  :host .a2ui-text :is(h1, h2, h3) {
    font-weight: 520;
    letter-spacing: -0.01em;
  }
  :host .a2ui-text em {
    font-style: normal;
  }
  :host .a2ui-text :is(ul, ol) {
    padding-left: 1.1rem;
  }
  :host a2ui-image .a2ui-image.default {
    width: 100%;
    aspect-ratio: 4 / 3;
    background: var(--surfaced-line);
  }
  /* Weighted parts of a row stack when there is no room for them side by side. */
  a2ui-basic-row > :is(a2ui-image, a2ui-basic-column, a2ui-choicepicker, a2ui-slider) {
    min-width: min(100%, 16rem);
  }
  a2ui-basic-row > a2ui-image:has(.smallFeature) {
    min-width: 0;
  }
  a2ui-basic-row:has(> a2ui-image, > a2ui-choicepicker, > a2ui-slider) {
    gap: 1rem 1.75rem;
  }
  :host a2ui-basic-button .a2ui-button {
    min-height: 2.5rem;
  }
  :host a2ui-basic-button .borderless p {
    text-decoration: underline;
    text-underline-offset: 0.25em;
  }
  :host a2ui-basic-button .a2ui-text p {
    font-size: 0.9rem;
  }
  :host a2ui-choicepicker > label {
    margin-bottom: 0.4rem;
  }
  :host a2ui-choicepicker .a2ui-chip {
    font-size: 0.85rem;
  }

  /* A horizontal list is a shelf of equal cards. */
  :host a2ui-list .a2ui-list.horizontal {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(13rem, 46%), 1fr));
    overflow: visible;
  }
  .horizontal a2ui-card {
    --a2ui-card-padding: 0.65rem;
    --a2ui-column-gap: 0.4rem;
    --a2ui-row-gap: 0.3rem 0.5rem;
    display: block;
    height: 100%;
    animation: appear 0.35s ease-out;
  }
  .horizontal :is(.a2ui-card, .a2ui-card > a2ui-basic-column) {
    height: 100%;
  }
  .horizontal .a2ui-card > a2ui-basic-column > :not(a2ui-image, a2ui-basic-text),
  :host .horizontal .a2ui-card > a2ui-basic-column > a2ui-basic-text > .a2ui-text {
    padding-inline: 0.3rem;
  }
  .horizontal .a2ui-card > a2ui-basic-column > :last-child {
    margin-top: auto;
  }
  :host .horizontal a2ui-basic-button .a2ui-button {
    min-height: 2.25rem;
    padding: 0 0.9rem;
  }
  @container (width < 30rem) {
    .horizontal a2ui-basic-row > a2ui-basic-button,
    .horizontal .a2ui-button {
      width: 100%;
    }
  }
  @keyframes appear {
    from {
      opacity: 0;
      translate: 0 0.5rem;
    }
  }
  @media (prefers-reduced-motion: reduce) {
    .horizontal a2ui-card {
      animation: none;
    }
  }
`;
