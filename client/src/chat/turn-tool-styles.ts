import { css } from "../views/styles/css.js";

/** For the quiet controls of a turn, and the small forms that they open. */
export const turnToolStyles = css`
  button.tool {
    flex: none;
    justify-content: center;
    width: 2.25rem;
    min-height: 2.25rem;
    padding: 0;
    color: var(--muted);
    font-size: 0.9rem;
    &[aria-pressed="true"] {
      color: var(--accent);
      path {
        fill: color-mix(in srgb, currentColor 25%, transparent);
      }
    }
    &[aria-disabled="true"] {
      color: color-mix(in srgb, var(--muted) 40%, transparent);
      cursor: default;
    }
    &.points:dir(rtl) {
      scale: -1 1;
    }
    @media (pointer: coarse) {
      width: 2.5rem;
      min-height: 2.5rem;
    }
  }
  @media (hover: hover) {
    button.tool:hover:not([aria-disabled="true"], [aria-pressed="true"]) {
      background: color-mix(in srgb, var(--text) 8%, transparent);
      color: var(--text);
    }
    /* With a mouse, only the last answer shows its tools unasked. */
    .turn:not(:hover, :focus-within) .edit,
    .turn:not(:hover, :focus-within, :last-of-type) .tools > :not([aria-pressed="true"]) {
      opacity: 0;
    }
  }
  .asked {
    display: flex;
    flex-direction: row-reverse;
    align-items: end;
    gap: 0.25rem;
  }
  .said.steering {
    margin-top: -0.4rem;
  }
  .earlier-version .surface {
    opacity: 0.6;
  }
  .tools,
  .versions {
    display: flex;
    align-items: center;
    margin: -0.4rem -0.55rem;
  }
  .versions {
    align-self: end;
    color: var(--muted);
    font-size: 0.82rem;
    font-variant-numeric: tabular-nums;
  }
  .divider {
    display: flex;
    align-items: center;
    gap: 0.75rem;
    margin: 0 0 0.5rem;
    color: var(--muted);
    font-size: 0.82rem;
    &::before,
    &::after {
      content: "";
      flex: 1;
      border-top: 1px solid var(--line);
    }
  }
  .message-editor {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: 0.4rem;
    padding: 0.4rem;
    border: 1px solid var(--accent);
    border-radius: var(--radius);
    background: var(--panel);
    textarea {
      flex-basis: 100%;
      max-height: 50dvh;
    }
    small {
      flex: 1 1 12rem;
      padding: 0 0.6rem;
      color: var(--muted);
    }
  }
  .comment {
    display: flex;
    align-items: center;
    gap: 0.4rem;
    max-width: 34rem;
    input {
      flex: 1;
      scroll-margin: 1rem;
    }
  }
  .question {
    display: grid;
    gap: 0.7rem;
    padding: 1rem;
    border: 1px solid var(--wait);
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--wait) 5%, var(--panel));
    scroll-margin: 1rem;
    & > strong {
      font-weight: 600;
    }
    .writes {
      max-width: none;
    }
    .choices {
      justify-content: end;
    }
  }
`;
