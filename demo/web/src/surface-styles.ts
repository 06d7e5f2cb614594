import { css } from "lit";

/** What the `--surfaced-*` properties in `shop.css` cannot say. The agent's layouts stay its own. */
export const surfaceStyles = css`
  :host .sf-text :is(h1, h2, h3) {
    font-weight: 520;
  }
  /* A page of six lamps is three across, or two on a phone. */
  :host .sf-grid:has(.sf-image) {
    grid-template-columns: repeat(auto-fill, minmax(min(14rem, 46%), 1fr));
  }
  /* A filter's options are the words that the search takes, which are in lower case. */
  .sf-chips {
    text-transform: capitalize;
  }
`;
