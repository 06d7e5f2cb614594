import { css } from "lit";

/** What the `--surfaced-*` properties in `shop.css` cannot say. The agent's layouts stay its own. */
export const surfaceStyles = css`
  :host .sf-text :is(h1, h2, h3) {
    font-weight: 520;
  }
  /* A filter's options are the words that the search takes, which are in lower case. */
  .sf-chips {
    text-transform: capitalize;
  }
`;
