import { css } from "./css.js";

export const refreshStyles = css`
  .sf-refresh {
    display: flex;
    align-items: center;
    justify-content: end;
    gap: 0.5rem;
    margin-block: -0.375rem;
  }
  .sf-refresh > .sf-error {
    flex: 1;
    margin: 0;
    overflow-wrap: anywhere;
  }
  .sf-refresh > .sf-note {
    font-variant-numeric: tabular-nums;
  }
  @media (prefers-reduced-motion: no-preference) {
    .sf-refresh[data-loading] .sf-glyph {
      animation: sf-turn 1s linear infinite;
    }
  }
  @keyframes sf-turn {
    to {
      rotate: 1turn;
    }
  }
`;
