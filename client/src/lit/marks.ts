import { css, html, svg, type SVGTemplateResult, type TemplateResult } from "lit";

import type { Step } from "../types.js";

interface Look {
  label: string;
  tone: "good" | "wait" | "bad" | "plain";
  shape: SVGTemplateResult;
}

const clock = svg`<circle cx="10" cy="10" r="8"/><path d="M10 5.5V10l3 2"/>`;
const barred = svg`<circle cx="10" cy="10" r="8"/><path d="m4.5 15.5 11-11"/>`;

// Each differs in shape and word as well as colour. Only a passed check earns the tick.
const LOOKS: Record<Step["status"], Look> = {
  verified: {
    label: "Verified",
    tone: "good",
    shape: svg`<circle cx="10" cy="10" r="8" fill="currentColor"/>
      <path class="cut" d="m6.2 10.3 2.6 2.6 5-5.5"/>`,
  },
  unverified: {
    label: "Unverified",
    tone: "plain",
    shape: svg`<circle cx="10" cy="10" r="8" stroke-dasharray="2 3.03"/><path d="M7 10h6"/>`,
  },
  failed: {
    label: "Failed",
    tone: "bad",
    shape: svg`<rect x="2.5" y="2.5" width="15" height="15" rx="3" fill="currentColor"/>
      <path class="cut" d="m7 7 6 6m0-6-6 6"/>`,
  },
  outcome_unknown: {
    label: "Outcome unknown",
    tone: "bad",
    shape: svg`<path d="M10 2.5 18.5 17h-17zM10 8v4m0 2.5v.1"/>`,
  },
  waiting_approval: { label: "Waiting for you", tone: "wait", shape: clock },
  waiting_child: { label: "With another agent", tone: "wait", shape: clock },
  approved: { label: "Approved", tone: "wait", shape: clock },
  running: { label: "Running", tone: "wait", shape: clock },
  denied: { label: "Denied", tone: "plain", shape: barred },
  cancelled: { label: "Cancelled", tone: "plain", shape: barred },
};

/** A newer server may send a status that is not listed here. */
export function lookOf({ status }: Step): Look {
  return LOOKS[status] ?? { ...LOOKS.unverified, label: status };
}

export function mark(step: Step): TemplateResult {
  const { label, tone, shape } = lookOf(step);
  return html`<svg class="mark ${tone}" viewBox="0 0 20 20" role="img" aria-label=${label}>
    ${shape}
  </svg>`;
}

export const markStyles = css`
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
`;
