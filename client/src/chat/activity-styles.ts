import { css } from "../views/styles/css.js";

/** For a turn's plan and steps, and their marks. */
export const activityStyles = css`
  .mark {
    flex: none;
    width: 1.25em;
    height: 1.25em;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.7;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .filled {
    fill: currentColor;
  }
  .dashed {
    stroke-dasharray: 2 3.03;
  }
  .cut {
    stroke: var(--panel);
  }
  .good {
    color: var(--good);
  }
  .wait {
    color: var(--wait);
  }
  .bad {
    color: var(--bad);
  }
  .plain {
    color: var(--muted);
  }
  .remark {
    margin: 0;
    color: var(--muted);
    font-size: 0.82rem;
  }
  .activity {
    display: grid;
    gap: 1.25rem;
    font-size: 0.85rem;
    overflow-wrap: anywhere;
    h3 {
      margin: 0 0 0.6rem;
      color: var(--muted);
      font-size: 0.7rem;
      letter-spacing: 0.08em;
      text-transform: uppercase;
    }
    ol {
      display: grid;
      gap: 0.5rem;
      margin: 0;
      padding: 0;
      list-style: none;
    }
    .plan li {
      display: flex;
      justify-content: space-between;
      gap: 0.75rem;
    }
    .plan small {
      flex: none;
      color: var(--muted);
      font-size: 0.78rem;
    }
    .step {
      display: grid;
      grid-template-columns: auto 1fr;
      gap: 0.5rem;
      padding: 0.75rem;
      border: 1px solid var(--line);
      border-radius: calc(var(--radius) * 0.75);
      background: var(--panel);
    }
    .step[data-tone="wait"] {
      border-color: var(--wait);
    }
    .step[data-tone="bad"] {
      border-color: var(--bad);
    }
    strong {
      font-weight: 600;
      line-height: 1.3;
    }
    dl {
      display: grid;
      grid-column: 1 / -1;
      grid-template-columns: max-content 1fr;
      gap: 0.2rem 0.75rem;
      margin: 0;
      font-size: 0.78rem;
    }
    .remark {
      grid-column: 1 / -1;
      font-size: 0.78rem;
    }
    dt {
      color: var(--muted);
    }
    dd {
      margin: 0;
    }
    dd[class] {
      font-weight: 600;
    }
  }
`;
