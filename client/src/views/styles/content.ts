import { markdownStyles } from "../../prose/styles.js";
import { css } from "./css.js";

export const contentStyles = css`
  .sf-text {
    min-width: 0;
    font-size: 0.9375em;
    ${markdownStyles}
    > * {
      margin-block: 0;
    }
    > * + * {
      margin-top: 0.6em;
    }
    > p + :is(ul, ol) {
      margin-top: 0.3em;
    }
    :is(h1, h2, h3, h4, h5, h6) {
      font-family: var(--surfaced-title-font, inherit);
      font-size: 1em;
      font-weight: 640;
      line-height: 1.25;
      letter-spacing: -0.015em;
    }
    h1 {
      font-size: 1.6em;
    }
    h2 {
      font-size: 1.33em;
    }
    h3 {
      font-size: 1.13em;
    }

    li + li {
      margin-top: 0.2em;
    }
    li::marker {
      color: var(--muted);
    }
    strong {
      font-weight: 620;
    }
    &.sf-caption {
      color: var(--muted);
      font-size: 0.8125em;
    }
    &:empty {
      display: none;
    }
    .sf-button & {
      color: inherit;
      font-size: inherit;
    }
  }
  .sf-metric {
    display: flex;
    flex-direction: column;
    gap: 0.125rem;
    padding: 0.875rem 1.125rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--panel);
    box-shadow: 0 1px 2px rgb(0 0 0 / 4%);
    :is(.sf-card, dialog) & {
      padding: 0;
      border: 0;
      background: none;
      box-shadow: none;
    }
  }
  .sf-figure {
    font-family: var(--surfaced-title-font, inherit);
    font-size: 1.5em;
    font-weight: 640;
    line-height: 1.25;
    letter-spacing: -0.02em;
  }
  /* A number's type shrinks to the room that it has. */
  .sf-fitted {
    container-type: inline-size;
    contain-intrinsic-inline-size: calc(var(--ems) * 1em);
    max-width: 100%;
    > bdi {
      font-size: min(1em, 100cqi / var(--ems));
    }
  }
  .sf-whole {
    white-space: nowrap;
  }
  .sf-trend {
    display: flex;
    gap: 0.2em;
    color: var(--tone);
    font-size: 0.8125em;
    &:not([data-tone="neutral"]) {
      font-weight: 520;
    }
  }
  .sf-badge {
    display: inline-block;
    max-width: 100%;
    padding: 0.1em 0.65em;
    border-radius: calc(var(--radius) * 1.2);
    background: color-mix(in srgb, var(--tone) 12%, var(--panel));
    color: color-mix(in srgb, var(--tone) 85%, var(--text));
    font-size: 0.8125em;
    font-weight: 570;
  }
  .sf-tags {
    display: flex;
    flex-wrap: wrap;
    gap: 0.375rem;
    > li {
      padding: 0.15em 0.7em;
      border: 1px solid var(--line);
      border-radius: calc(var(--radius) * 1.2);
      background: var(--soft);
      font-size: 0.8125em;
    }
  }
  .sf-callout {
    display: flex;
    gap: 0.625rem;
    padding: 0.75rem 0.875rem;
    border: 1px solid color-mix(in srgb, var(--tone) 25%, var(--panel));
    border-radius: var(--control-radius);
    background: color-mix(in srgb, var(--tone) 8%, var(--panel));
    > .sf-glyph {
      color: var(--tone);
    }
    > div {
      min-width: 0;
    }
    .sf-text {
      font-size: 0.875em;
    }
  }
  .sf-progress {
    display: grid;
    align-content: start;
    gap: 0.375rem;
    > div {
      height: 0.5rem;
      overflow: hidden;
      border-radius: var(--radius);
      background: var(--line);
    }
    > div > div {
      height: 100%;
      border-radius: inherit;
      background: var(--tone);
      forced-color-adjust: none;
    }
  }
  .sf-facts {
    display: grid;
    grid-template-columns: fit-content(45%) minmax(0, 1fr);
    align-content: start;
    column-gap: 2rem;
    font-size: 0.9375em;
    > div {
      display: grid;
      grid-column: 1 / -1;
      grid-template-columns: subgrid;
    }
    > div + div {
      margin-top: 0.5rem;
      padding-top: 0.5rem;
      border-top: 1px solid var(--line);
    }
    dt {
      color: var(--muted);
    }
    dd {
      font-weight: 520;
    }
  }
  .sf-steps > li {
    position: relative;
    display: flex;
    gap: 0.75rem;
    &:not(:last-child) {
      padding-bottom: 1.125rem;
    }
    &:not(:last-child)::before {
      content: "";
      position: absolute;
      inset-block: 2rem 0.25rem;
      inset-inline-start: calc(0.875rem - 1px);
      border-inline-start: 2px solid var(--line);
    }
    > div {
      padding-top: 0.15rem;
      font-size: 1.04em;
    }
  }
  .sf-step {
    display: grid;
    flex: none;
    place-items: center;
    width: 1.75rem;
    height: 1.75rem;
    border: 1px solid var(--line);
    border-radius: 50%;
    background: var(--soft);
    font-size: 0.8125em;
    font-weight: 620;
    &.sf-done {
      border-color: transparent;
      background: color-mix(in srgb, var(--good) 15%, var(--panel));
      color: var(--good);
    }
    [aria-current] > & {
      border-color: transparent;
      background: var(--accent);
      color: var(--on-accent);
    }
  }
  .sf-code {
    min-width: 0;
    border: 1px solid var(--line);
    border-radius: var(--control-radius);
    background: var(--soft);
    > div {
      padding-block: 0.125rem;
      padding-inline: 0.875rem 0.25rem;
      border-bottom: 1px solid var(--line);
    }
    > pre {
      margin: 0;
      padding: 0.75rem 0.875rem;
      overflow: auto;
      font:
        0.8125em/1.6 ui-monospace,
        monospace;
    }
    code {
      font: inherit;
    }
  }
  .sf-link {
    color: var(--accent);
    font-size: 0.9375em;
    text-decoration: none;
    > :first-child {
      font-weight: 520;
      text-decoration: underline;
      text-underline-offset: 0.2em;
    }
    > .sf-glyph {
      margin-inline-start: 0.3em;
      font-size: 0.75em;
    }
  }
  .sf-icon {
    display: inline-flex;
    color: var(--accent);
    font-size: 1.3em;
    .sf-button & {
      color: inherit;
      font-size: 1em;
    }
  }
  .sf-image {
    width: 100%;
    max-width: 26rem;
    > img {
      display: block;
      width: 100%;
      height: 100%;
      aspect-ratio: auto 4 / 3;
      border-radius: var(--control-radius);
      background: var(--soft);
      color: var(--muted);
      object-fit: cover;
    }
    .sf-grid & > img {
      aspect-ratio: 4 / 3;
    }
    .sf-row > & {
      align-self: start;
    }
    .sf-row > &[data-variant="mediumFeature"]:not(.sf-weighted) {
      flex: 1 1 12rem;
    }
    &[data-fit="contain"] > img {
      object-fit: contain;
    }
    &[data-fit="fill"] > img {
      object-fit: fill;
    }
    &[data-fit="none"] > img {
      object-fit: none;
    }
    &[data-fit="scaleDown"] > img {
      object-fit: scale-down;
    }
    &[data-variant="icon"] {
      width: 1.5rem;
      height: 1.5rem;
    }
    &[data-variant="avatar"] {
      --control-radius: 50%;
      width: 2.75rem;
      height: 2.75rem;
    }
    &[data-variant="smallFeature"] {
      width: 7rem;
    }
    &[data-variant="largeFeature"],
    &[data-variant="header"] {
      max-width: none;
    }
    &[data-variant="header"] {
      height: 12.5rem;
    }
    .sf-table & {
      max-width: 4rem;
    }
  }
  .sf-gallery {
    display: grid;
    align-content: start;
    gap: 0.625rem;
    width: 100%;
    max-width: 40rem;
    img {
      display: block;
      width: 100%;
      aspect-ratio: 4 / 3;
      border-radius: var(--control-radius);
      background: var(--soft);
      object-fit: cover;
    }
    figcaption {
      min-height: 1lh;
      margin-top: 0.375rem;
    }
  }
  .sf-thumbnails {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(4rem, 1fr));
    gap: 0.375rem;
    > button {
      padding: 2px;
      overflow: hidden;
      border: 2px solid transparent;
      border-radius: calc(var(--radius) * 0.95);
      background: none;
      cursor: pointer;
    }
    > [aria-pressed="true"] {
      border-color: var(--accent);
    }
  }
  .sf-video {
    width: 100%;
    border-radius: var(--control-radius);
  }
`;
