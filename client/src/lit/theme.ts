import { css, unsafeCSS } from "lit";

import { themeVariables } from "../theme.js";

/** The theme's variables, and the controls that the chat's elements share. */
export const theme = css`
  :host {
    ${unsafeCSS(themeVariables)}
    color: var(--text);
  }
  * {
    box-sizing: border-box;
  }
  button {
    min-height: 2.5rem;
    padding: 0 1.1rem;
    border: 1px solid var(--line);
    border-radius: var(--control-radius);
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
