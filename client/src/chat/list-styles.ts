import { alignedAsThePage } from "../prose/styles.js";
import { css } from "../views/styles/css.js";

/** For the list of dialogs: beside the conversation, or in a narrow chat in its place. */
export const listStyles = css`
  /* Only with a list, since a container takes no width from its content. */
  .frame:has(> .dialogs) {
    container: surfaced-chat / inline-size;
  }
  button.quiet,
  .dialogs .new {
    display: flex;
    align-items: center;
    gap: 0.5rem;
    padding: 0 0.7rem;
  }
  button.quiet {
    border: 0;
    background: none;
    font-weight: inherit;
    outline-offset: -2px;
  }
  .bar {
    display: none;
    grid-area: bar;
    padding: 0.3rem;
    border-bottom: 1px solid var(--line);
  }
  .dialogs {
    display: flex;
    flex-direction: column;
    grid-area: list;
    gap: 0.75rem;
    width: 17rem;
    padding: 0.75rem;
    border-inline-end: 1px solid var(--line);
    background: var(--soft);
    font-size: 0.9rem;
    overflow-y: auto;
    scrollbar-width: thin;
    & > * {
      flex: none;
      margin: 0;
    }
    & > p:empty {
      display: none;
    }
    & > p {
      padding: 0 0.7rem;
      color: var(--muted);
    }
    ul {
      padding: 0;
    }
    li {
      display: flex;
      border-radius: var(--control-radius);
      &:hover,
      &:has([aria-current="true"]) {
        background: color-mix(in srgb, var(--text) 8%, transparent);
      }
    }
    .title,
    form {
      flex: 1;
      min-width: 0;
    }
    input {
      width: 100%;
    }
    button.title {
      flex-direction: column;
      align-items: stretch;
      justify-content: center;
      gap: 0;
      padding-block: 0.35rem;
      text-align: start;
    }
    .title small {
      display: -webkit-box;
      overflow: hidden;
      color: var(--muted);
      font-weight: 400;
      overflow-wrap: anywhere;
      -webkit-box-orient: vertical;
      -webkit-line-clamp: 2;
    }
    .title span {
      ${alignedAsThePage}
      overflow: hidden;
      text-overflow: ellipsis;
      white-space: nowrap;
    }
    [aria-current="true"] {
      font-weight: 600;
    }
    .tool {
      align-self: center;
    }
    @media (hover: hover) and (width >= 46rem) {
      li:not(:hover, :focus-within) .tool {
        opacity: 0;
      }
    }
  }
  @container surfaced-chat (width < 46rem) {
    .bar {
      display: block;
    }
    .dialogs {
      grid-column: 1 / -1;
      width: auto;
      border: 0;
      font-size: 1rem;
    }
    :not(.listing) > .dialogs {
      display: none;
    }
    /* It keeps its layout, and so the place that it is scrolled to. */
    .listing > .conversation {
      visibility: hidden;
    }
  }
`;
