import { css } from "../views/styles/css.js";

/** A text that has its own direction still starts on the side where the page's other texts do. */
export const alignedAsThePage = `
  text-align: -webkit-match-parent;
  text-align: match-parent;
`;

/** Rules for what `markdownToHtml` and `proseToHtml` make. Nest them under its container. */
export const markdownStyles = css`
  ${alignedAsThePage}
  :is(p, li, h1, h2, h3, h4, h5, h6, th, td) {
    unicode-bidi: plaintext;
  }
  li.task {
    list-style: none;
  }
  a {
    color: var(--accent);
    text-underline-offset: 0.15em;
  }
  .host {
    color: var(--muted);
    font-size: 0.85em;
  }
  .markup {
    white-space: pre-wrap;
  }
  ul,
  ol {
    padding-inline-start: 1.5em;
  }
  li > p {
    margin: 0.25em 0;
  }
  blockquote {
    padding-inline-start: 0.9em;
    border-inline-start: 3px solid var(--line);
    color: var(--muted);
    > * {
      margin-block: 0.25em;
    }
  }
  hr {
    border: 0;
    border-top: 1px solid var(--line);
  }
  code {
    font:
      0.875em/1.55 ui-monospace,
      SFMono-Regular,
      Menlo,
      Consolas,
      monospace;
  }
  :not(pre) > code {
    padding: 0.1em 0.35em;
    border-radius: min(0.35em, var(--radius));
    background: color-mix(in srgb, var(--text) 8%, transparent);
  }
  pre {
    margin: 0;
    padding: 0.75rem 1rem;
    overflow-x: auto;
    text-align: left;
    outline-offset: -2px;
  }
  .code,
  .table {
    border: 1px solid var(--line);
    border-radius: var(--control-radius);
    background: var(--panel);
  }
  .code {
    overflow: hidden;
    > div {
      display: flex;
      align-items: center;
      justify-content: space-between;
      padding-inline: 1rem 0.25rem;
      border-bottom: 1px solid var(--line);
      background: var(--soft);
      color: var(--muted);
      font-size: 0.8rem;
    }
    button {
      min-height: 2.25rem;
      padding: 0 0.75rem;
      border: 0;
      background: none;
      outline-offset: -2px;
    }
  }
  .table {
    overflow-x: auto;
    table {
      width: 100%;
      border-collapse: collapse;
      font-size: 0.92em;
      font-variant-numeric: tabular-nums;
      /* A narrow screen scrolls the table, and does not break its words. */
      overflow-wrap: normal;
    }
    th,
    td {
      padding: 0.5rem 0.85rem;
      text-align: inherit;
      vertical-align: top;
    }
    th {
      background: var(--soft);
      font-weight: 600;
      white-space: nowrap;
    }
    td {
      border-top: 1px solid var(--line);
    }
    /* Squeezed to one word a line, it would make its whole row tall. */
    td.long {
      min-width: 14em;
    }
  }
`;
