import { markdownStyles } from "../prose/styles.js";
import { themeVariables } from "../theme.js";
import { css } from "../views/styles/css.js";
import { activityStyles } from "./activity-styles.js";
import { composerStyles } from "./composer-styles.js";
import { fileStyles } from "./file-styles.js";
import { listStyles } from "./list-styles.js";
import { turnToolStyles } from "./turn-tool-styles.js";

/** Declarations for the element that holds the chat's markup. */
export const hostStyles = `
  ${themeVariables}
  display: block;
  min-width: 0;
  min-height: 0;
  height: 100%;
  color: var(--text);
`;

/** Rules for that markup. Lit keeps them in a shadow root, and React in a `@scope`. */
export const chatStyles = css`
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
    animation: surfaced-turn 0.9s linear infinite;
  }
  @keyframes surfaced-turn {
    to {
      rotate: 1turn;
    }
  }
  @media (prefers-reduced-motion: reduce) {
    .spinner {
      animation: none;
    }
  }
  .frame {
    position: relative;
    display: grid;
    grid-template: "bar bar" auto "list conversation" minmax(0, 1fr) / auto minmax(0, 1fr);
    height: 100%;
  }
  .conversation {
    --gutter: max(1rem, (100% - var(--surfaced-width, 48rem)) / 2);
    display: flex;
    flex-direction: column;
    grid-area: conversation;
  }
  ${activityStyles}
  ${listStyles}
  .log {
    position: relative;
    flex: 1;
    padding: 0 var(--gutter);
    overflow-y: auto;
    scrollbar-width: thin;
    outline-offset: -2px;
  }
  .earlier {
    display: block;
    margin: 1rem auto;
  }
  .turn {
    display: flex;
    flex-direction: column;
    gap: 0.75rem;
    padding: 1.25rem 0 0.5rem;
    overflow-wrap: anywhere;
    /* It holds the focus only while no control can. */
    outline: none;
  }
  .turn[hidden] {
    display: none;
  }
  /* Room for the answer to grow into, so that the page need not chase it. */
  .turn:last-of-type {
    min-height: 100%;
    padding-bottom: 2.5rem;
  }
  .said {
    align-self: end;
    max-width: 85%;
    margin: 0;
    padding: 0.55rem 1rem;
    border-radius: var(--radius);
    border-end-end-radius: min(4px, var(--radius));
    background: var(--accent);
    color: var(--on-accent);
    white-space: pre-wrap;
  }
  .said.action {
    border: 1px solid var(--accent);
    background: none;
    color: var(--accent);
  }
  .prose:not(:has(*)) {
    margin-top: -0.75rem;
  }
  .prose {
    /* A page's own styles may have a class of this name. */
    max-width: none;
    ${markdownStyles}
    & > * {
      margin: 0;
    }
    & > * + * {
      margin-top: 0.7rem;
    }
    h1,
    h2,
    h3,
    h4,
    h5,
    h6 {
      font-size: 1em;
      font-weight: 650;
      line-height: 1.3;
    }
    h1,
    h2 {
      font-size: 1.2em;
    }
  }
  summary {
    display: flex;
    align-items: center;
    gap: 0.3rem;
    width: fit-content;
    color: var(--muted);
    font-size: 0.82rem;
    cursor: pointer;
  }
  summary::after {
    content: "›";
    padding: 0 0.2rem;
  }
  [open] summary::after {
    rotate: 90deg;
  }
  [open] summary:dir(rtl)::after {
    rotate: -90deg;
  }
  .activity {
    max-width: 30rem;
    margin: 0.75rem 0 0.25rem;
  }
  .approval {
    display: grid;
    gap: 0.7rem;
    max-width: 34rem;
    padding: 1.25rem;
    border: 1px solid var(--wait);
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--wait) 5%, var(--panel));
  }
  .approval > * {
    margin: 0;
  }
  .approval .outline {
    min-width: 0;
  }
  .approval small {
    color: var(--wait);
    font-size: 0.72rem;
    font-weight: 650;
    letter-spacing: 0.08em;
    text-transform: uppercase;
  }
  .approval h3 {
    font-family: var(--surfaced-title-font, inherit);
    font-size: 1.3rem;
    font-weight: 550;
    line-height: 1.25;
  }
  .approval p,
  .approval dt {
    color: var(--muted);
  }
  .approval dl {
    display: grid;
    grid-template-columns: fit-content(40%) 1fr;
    gap: 0.2rem 1.25rem;
    padding: 0.7rem 0.9rem;
    border: 1px solid var(--line);
    border-radius: calc(var(--radius) / 2);
    background: var(--panel);
  }
  .approval dt {
    overflow-wrap: break-word;
  }
  .approval dd {
    margin: 0;
    white-space: pre-wrap;
  }
  .approval del {
    color: var(--muted);
  }
  .approval dl:has(.editor) {
    align-items: baseline;
    row-gap: 0.5rem;
  }
  .approval .editor {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    gap: 0.25rem 0.5rem;
    min-width: 0;
    :is(input, select, textarea) {
      box-sizing: border-box;
      flex: 1 1 0;
      width: 0;
      min-height: 2.5rem;
      padding: 0.45rem 0.75rem;
      border: 1px solid var(--line);
      border-radius: var(--control-radius);
      background: var(--panel);
      color: inherit;
      font: inherit;
      field-sizing: content;
      resize: none;
    }
    [aria-invalid="true"] {
      border-color: var(--bad);
    }
    .note {
      flex-basis: 100%;
      font-size: 0.82rem;
    }
  }
  .choices {
    display: flex;
    flex-wrap: wrap;
    gap: 0.5rem;
  }
  .choices input {
    flex: 1 1 15rem;
  }
  input:not([type]),
  input[type="search"] {
    min-width: 0;
    min-height: 2.5rem;
    padding: 0 0.75rem;
    border: 1px solid var(--line);
    border-radius: var(--control-radius);
    background: var(--panel);
    color: inherit;
    font: inherit;
  }
  .ending,
  .problem {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0.5rem;
    color: var(--muted);
    p {
      margin-block: 0;
      margin-inline: 0 0.5rem;
    }
    button {
      color: var(--text);
    }
  }
  .problem {
    padding: 0.7rem 1rem;
    border: 1px solid var(--bad);
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--bad) 6%, var(--panel));
    color: var(--bad);
    overflow-wrap: anywhere;
    p {
      flex: 1 1 14rem;
    }
    small {
      display: block;
    }
  }
  .not-drawn {
    margin: 0;
    padding: 0.7rem 1rem;
    border: 1px dashed var(--muted);
    border-radius: var(--control-radius);
    color: var(--muted);
  }
  .writes {
    display: grid;
    gap: 0.6rem;
    max-width: 34rem;
    margin: 0;
    padding: 0.9rem 1rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--panel);
    li {
      display: grid;
      grid-template-columns: auto 1fr;
      gap: 0.15rem 0.5rem;
    }
    strong {
      font-weight: 600;
      line-height: 1.3;
    }
    span,
    small {
      grid-column: 2;
      color: var(--muted);
    }
  }
  .foot {
    position: relative;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.5rem;
    padding: 0.5rem var(--gutter) 0.75rem;
  }
  .status {
    position: absolute;
    inset: auto 0 100%;
    display: flex;
    justify-content: center;
    padding: 0 1rem;
    pointer-events: none;
  }
  .status span {
    display: flex;
    align-items: center;
    gap: 0.5rem;
    padding: 0.3rem 0.9rem;
    border: 1px solid var(--line);
    border-radius: calc(var(--radius) * 1.2);
    background: var(--panel);
    color: var(--muted);
    font-size: 0.82rem;
  }
  /* Most requests are answered before this would be read. */
  .status .if-slow {
    animation: surfaced-wait 0.6s;
  }
  @keyframes surfaced-wait {
    from,
    to {
      visibility: hidden;
    }
  }
  /* For screen readers alone. */
  .unseen {
    position: absolute;
    width: 1px;
    height: 1px;
    margin: 0;
    overflow: hidden;
    clip-path: inset(50%);
  }
  ::placeholder {
    color: var(--muted);
    opacity: 1;
  }
  ${composerStyles}
  ${turnToolStyles}
  ${fileStyles}
`;
