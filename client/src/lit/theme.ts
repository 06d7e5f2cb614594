import { css } from "lit";

/** The `--surfaced-*` properties that a page may set, with their defaults, and shared controls. */
export const theme = css`
  :host {
    --text: var(--surfaced-text, light-dark(#1d2125, #e9ebee));
    --muted: var(--surfaced-muted, light-dark(#5d6670, #a2abb5));
    --panel: var(--surfaced-panel, light-dark(#fff, #1e2227));
    --line: var(--surfaced-line, light-dark(#dde1e6, #383f47));
    --accent: var(--surfaced-accent, light-dark(#1f5fd1, #8ab4ff));
    --on-accent: var(--surfaced-on-accent, light-dark(#fff, #10151c));
    --good: var(--surfaced-good, light-dark(#1d7343, #6fd39a));
    --wait: var(--surfaced-wait, light-dark(#94590a, #f0b95c));
    --bad: var(--surfaced-bad, light-dark(#b3261e, #ff9a91));
    --radius: var(--surfaced-radius, 14px);
    color: var(--text);
  }
  * {
    box-sizing: border-box;
  }
  button {
    min-height: 2.5rem;
    padding: 0 1.1rem;
    border: 1px solid var(--line);
    border-radius: 999px;
    background: var(--panel);
    color: inherit;
    font: inherit;
    font-weight: 550;
    cursor: pointer;
  }
  button.primary {
    border-color: var(--accent);
    background: var(--accent);
    color: var(--on-accent);
  }
  button:disabled {
    opacity: 0.45;
    cursor: default;
  }
  :focus-visible {
    outline: 2px solid var(--accent);
    outline-offset: 2px;
  }
  .spinner {
    flex: none;
    width: 1em;
    height: 1em;
    border: 2px solid var(--line);
    border-top-color: var(--accent);
    border-radius: 50%;
    animation: turn 0.9s linear infinite;
  }
  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
  @media (prefers-reduced-motion: reduce) {
    .spinner {
      animation: none;
    }
  }
`;
