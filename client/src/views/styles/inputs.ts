import { alignedAsThePage } from "../../prose/styles.js";
import { css } from "./css.js";

export const inputStyles = css`
  .sf-button {
    display: inline-flex;
    align-items: center;
    justify-content: center;
    max-width: 100%;
    min-height: 2.5rem;
    padding: 0.25rem 1rem;
    border: 1px solid color-mix(in srgb, var(--text) 22%, var(--panel));
    border-radius: var(--control-radius);
    background: var(--fill);
    color: var(--text);
    font: inherit;
    font-size: 0.9em;
    font-weight: 570;
    line-height: 1.25;
    cursor: pointer;
    --fill: var(--panel);
    &[data-variant="primary"] {
      --fill: var(--accent);
      border-color: transparent;
      color: var(--on-accent);
    }
    &[data-variant="danger"] {
      border-color: color-mix(in srgb, var(--bad) 45%, var(--panel));
      color: var(--bad);
    }
    &[data-variant="quiet"] {
      --fill: transparent;
      padding-inline: 0.625rem;
      border-color: transparent;
      color: var(--accent);
    }
    &:hover {
      background: color-mix(in srgb, var(--text) 6%, var(--fill));
    }
    &[aria-disabled="true"] {
      background: var(--fill);
      opacity: 0.5;
      cursor: default;
    }
  }
  .sf-field {
    display: flex;
    flex-direction: column;
    gap: 0.3rem;
    min-width: 0;
    scroll-margin-block: 1rem 2rem;
    /* Room for its label and its error, when the focus brings it into view. */
    :is(input, select, textarea) {
      scroll-margin-block: 2.75rem 2rem;
    }
    > audio {
      width: 100%;
    }
  }
  .sf-required::after {
    content: " *";
    color: var(--muted);
  }
  .sf-error {
    color: var(--bad);
    font-size: 0.8125em;
    line-height: 1rem;
    .sf-field > & {
      min-height: 1rem;
      margin-block: -0.1rem -1.2rem;
      pointer-events: none;
    }
    .sf-action > & {
      margin-top: 0.3rem;
    }
  }
  .sf-control {
    width: 100%;
    min-width: 0;
    min-height: 2.5rem;
    margin: 0;
    padding: 0.4rem 0.75rem;
    border: 1px solid var(--edge);
    border-radius: var(--control-radius);
    background: var(--panel);
    color: var(--text);
    font: inherit;
    font-size: 0.9375em;
    &::placeholder,
    &.sf-unchosen {
      color: var(--muted);
    }
    &:not(select) {
      unicode-bidi: plaintext;
      ${alignedAsThePage}
    }
    &:focus-visible {
      outline-offset: -1px;
    }
    &[aria-invalid="true"] {
      border-color: var(--bad);
      outline-color: var(--bad);
    }
    &:is(textarea) {
      min-height: 5.5rem;
      max-height: 20rem;
      resize: vertical;
      field-sizing: content;
    }
    /* Safari on a phone zooms in on an input with smaller text. */
    @media (pointer: coarse) {
      font-size: max(1em, 16px);
    }
  }
  .sf-select {
    position: relative;
    > select {
      padding-inline-end: 2.25rem;
      text-overflow: ellipsis;
      appearance: none;
    }
    option {
      color: var(--text);
    }
    > .sf-glyph {
      position: absolute;
      inset-block: 0;
      inset-inline-end: 0.6rem;
      margin-block: auto;
      color: var(--muted);
      pointer-events: none;
    }
  }
  .sf-options {
    display: grid;
    gap: 0.125rem;
  }
  .sf-option {
    display: flex;
    gap: 0.625rem;
    padding-block: 0.2rem;
    font-size: 0.9375em;
    cursor: pointer;
    > input {
      flex: none;
      width: 1.125rem;
      height: 1.125rem;
      margin: calc((1.5em - 1.125rem) / 2) 0 0;
      font: inherit;
      cursor: inherit;
    }
    > input:not([role="switch"]) {
      display: grid;
      place-items: center;
      border: 1px solid var(--edge);
      border-radius: min(0.3rem, var(--control-radius));
      background: var(--panel);
      appearance: none;
      &[aria-invalid="true"] {
        border-color: var(--bad);
      }
      &:checked,
      &[type="checkbox"]:indeterminate {
        border-color: var(--accent);
        background: var(--accent);
        &::before {
          content: "";
          width: 0.7rem;
          height: 0.7rem;
          background: var(--on-accent);
          clip-path: polygon(14% 45%, 0 60%, 37% 94%, 100% 23%, 85% 9%, 36% 65%);
        }
      }
      &[type="checkbox"]:indeterminate::before {
        clip-path: inset(41% 5%);
      }
      &[type="radio"] {
        border-radius: 50%;
        &:checked::before {
          clip-path: circle(32%);
        }
      }
      @media (forced-colors: active) {
        appearance: auto;
      }
    }
    > span {
      display: grid;
    }
    .sf-note {
      font-size: 0.9em;
    }
    @media (pointer: coarse) {
      padding-block: 0.45rem;
    }
  }
  .sf-field:has(> .sf-option) + .sf-field:has(> .sf-option) {
    margin-top: -0.75rem;
    .sf-row > & {
      margin-top: 0;
    }
  }
  .sf-switch {
    flex-direction: row-reverse;
    align-items: center;
    justify-content: space-between;
    gap: 1rem;
    font-weight: 520;
    > input {
      width: 2.5rem;
      height: 1.5rem;
      margin: 0;
      padding: 3px;
      border-radius: 1rem;
      background: var(--edge);
      appearance: none;
      forced-color-adjust: none;
      &::before {
        content: "";
        display: block;
        height: 100%;
        aspect-ratio: 1;
        border-radius: 50%;
        background: var(--panel);
      }
      &:checked {
        background: var(--accent);
      }
      &:checked::before {
        margin-inline-start: 1rem;
        background: var(--on-accent);
      }
      @media (prefers-reduced-motion: no-preference) {
        &::before {
          transition: margin 0.12s;
        }
      }
    }
  }
  .sf-chips {
    display: flex;
    flex-wrap: wrap;
    gap: 0.375rem;
    > .sf-option {
      position: relative;
      padding: 0.35rem 0.875rem;
      border: 1px solid var(--edge);
      border-radius: calc(var(--radius) * 1.5);
      background: var(--panel);
      font-size: 0.875em;
      &:has(:checked) {
        border-color: var(--accent);
        background: var(--accent);
        color: var(--on-accent);
        forced-color-adjust: none;
      }
      .sf-note {
        color: inherit;
      }
    }
  }
  .sf-upload {
    position: relative;
    display: flex;
    align-items: center;
    justify-content: center;
    gap: 0.5rem;
    padding: 1rem;
    border: 1px dashed var(--edge);
    border-radius: var(--control-radius);
    background: var(--soft);
    font-size: 0.9em;
    &:has([aria-invalid="true"]) {
      border-color: var(--bad);
    }
    > .sf-glyph {
      color: var(--accent);
    }
  }
  /* The real input lies unseen over what is drawn for it. */
  .sf-chips > .sf-option,
  .sf-upload {
    > input {
      position: absolute;
      inset: 0;
      width: 100%;
      height: 100%;
      margin: 0;
      opacity: 0;
      cursor: pointer;
    }
    &:has(:focus-visible) {
      outline: 2px solid var(--accent);
      outline-offset: 2px;
    }
  }
  .sf-slider {
    --towards: right;
    width: 100%;
    height: 1.5rem;
    margin: 0;
    border-radius: 1rem;
    background: linear-gradient(to var(--towards), var(--accent) var(--filled), var(--line) 0)
      center / 100% 0.375rem no-repeat;
    appearance: none;
    cursor: pointer;
    forced-color-adjust: none;
    &:dir(rtl) {
      --towards: left;
    }
    ${["-webkit-slider-thumb", "-moz-range-thumb"].map(thumb).join("")}
  }
`;

/** A browser drops a whole rule that names another browser's part, so each has its own. */
function thumb(part: string): string {
  return `&::${part} {
    box-sizing: border-box;
    width: 1.25rem;
    height: 1.25rem;
    border: 2px solid var(--accent);
    border-radius: 50%;
    background: var(--panel);
    appearance: none;
  }`;
}
