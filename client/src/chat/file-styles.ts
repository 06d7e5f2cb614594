import { alignedAsThePage } from "../prose/styles.js";
import { css } from "../views/styles/css.js";

/** For attachments, downloads and the files that an answer cites. */
export const fileStyles = css`
  .files,
  .citations {
    display: flex;
    flex-wrap: wrap;
    gap: 0.4rem;
    margin: 0;
    padding: 0;
    list-style: none;
    li {
      max-width: min(100%, 19rem);
    }
  }
  .files.attachments {
    justify-content: end;
    min-width: 0;
    .turn > & {
      margin-bottom: -0.35rem;
    }
  }
  .composer .files {
    position: relative;
    max-height: min(11rem, 28dvh);
    overflow-y: auto;
    scrollbar-width: thin;
    li {
      padding-inline-end: 0.1rem;
    }
  }
  .file {
    display: flex;
    align-items: center;
    gap: 0.5rem;
    padding: 0.35rem;
    padding-inline-end: 0.75rem;
    border: 1px solid var(--line);
    border-radius: var(--control-radius);
    background: var(--panel);
    color: inherit;
    font-size: 0.85rem;
    line-height: 1.3;
    text-decoration: none;
    &:any-link:hover {
      background: var(--soft);
    }
    .kind {
      display: grid;
      flex: none;
      place-items: center;
      width: 2.25rem;
      height: 2.25rem;
      overflow: hidden;
      border-radius: calc(var(--control-radius) * 0.7);
      background: color-mix(in srgb, currentColor 12%, transparent);
      color: var(--accent);
    }
    img {
      width: inherit;
      height: inherit;
      object-fit: cover;
    }
    .about {
      display: grid;
      flex: 1;
      min-width: 4rem;
    }
    bdi {
      ${alignedAsThePage}
      overflow: hidden;
      font-weight: 550;
      text-overflow: ellipsis;
      white-space: nowrap;
    }
    small {
      color: var(--muted);
      font-size: 0.75rem;
    }
    .tool + .tool {
      margin-inline-start: -0.5rem;
    }
    &.failed {
      border-color: var(--bad);
      :is(.kind, small) {
        color: var(--bad);
      }
    }
  }
  .progress {
    height: 4px;
    margin-block: 0.36rem;
    overflow: hidden;
    border-radius: 2px;
    background: var(--line);
    i {
      display: block;
      height: 100%;
      background: var(--accent);
      transition: width 0.2s;
    }
  }
  .citations li {
    display: flex;
    align-items: center;
    gap: 0.35rem;
    max-width: 100%;
    padding: 0.2rem 0.6rem;
    border-radius: var(--control-radius);
    background: var(--soft);
    color: var(--muted);
    font-size: 0.8rem;
  }
`;
