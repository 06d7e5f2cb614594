import { alignedAsThePage } from "../prose/styles.js";
import { css } from "../views/styles/css.js";

/** For the composer, and the messages that wait above it. */
export const composerStyles = css`
  .composer {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.4rem;
    padding: 0.4rem;
    border: 1px solid var(--line);
    border-radius: calc(var(--radius) * 1.1);
    background: var(--panel);
    box-shadow: 0 4px 18px rgb(0 0 0 / 6%);
  }
  .composer:focus-within {
    border-color: var(--accent);
  }
  [data-dropping] .composer {
    border-color: var(--accent);
    outline: 2px dashed var(--accent);
    outline-offset: 3px;
    background: color-mix(in srgb, var(--accent) 8%, var(--panel));
  }
  .entry {
    display: flex;
    align-items: end;
    gap: 0.5rem;
  }
  .attach {
    position: relative;
    display: grid;
    flex: none;
    place-items: center;
    width: 2.5rem;
    height: 2.5rem;
    border-radius: var(--control-radius);
    color: var(--muted);
    &:focus-within {
      outline: 2px solid var(--accent);
    }
    input {
      position: absolute;
      inset: 0;
      width: 100%;
      opacity: 0;
      cursor: pointer;
    }
  }
  textarea {
    flex: 1;
    min-width: 0;
    max-height: 10rem;
    padding: 0.5rem 0.6rem;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    /* Phones zoom in on anything smaller. */
    font-size: 1rem;
    line-height: 1.5;
    resize: none;
    field-sizing: content;
  }
  textarea:focus-visible {
    outline: none;
  }
  .ways {
    display: flex;
    order: -1;
    gap: 0.35rem;
    button {
      min-height: 2rem;
      padding: 0 0.7rem;
      font-size: 0.82rem;
      font-weight: 500;
      line-height: 1.15;
    }
    kbd {
      margin-inline-start: 0.5rem;
      font: inherit;
      font-weight: 400;
      unicode-bidi: plaintext;
    }
    button:not(.primary) kbd {
      color: var(--muted);
    }
    @media (hover: none), (width < 30rem) {
      button {
        flex: auto;
        min-height: 2.5rem;
        padding: 0 0.5rem;
      }
      kbd {
        display: none;
      }
    }
  }
  .fresh-note,
  .pending li {
    display: flex;
    align-items: center;
    margin: 0;
    padding-inline-start: 0.7rem;
    border-radius: var(--control-radius);
    background: var(--soft);
    span {
      flex: 1;
      margin-inline: 0.6rem 0.3rem;
    }
  }
  .fresh-note {
    color: var(--muted);
    font-size: 0.82rem;
  }
  .pending {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.25rem;
    max-height: min(9.5rem, 22dvh);
    margin: 0;
    padding: 0;
    font-size: 0.9rem;
    overflow-y: auto;
    scrollbar-width: thin;
    li {
      border: 1px solid var(--line);
    }
    small {
      color: var(--muted);
    }
    span {
      ${alignedAsThePage}
      overflow: hidden;
      text-overflow: ellipsis;
      white-space: nowrap;
    }
  }
`;
