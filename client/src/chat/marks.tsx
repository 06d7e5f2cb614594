/** @jsxRuntime classic */
/** @jsx h */
import type { LabelName, Localization } from "../labels/index.js";
import type { Step } from "../types.js";
import { h, type ViewElement, type ViewNode } from "../views/h.js";

interface Look {
  label: LabelName;
  tone: "good" | "wait" | "bad" | "plain";
  shape: ViewNode;
}

const ring = <circle cx="10" cy="10" r="8" />;
const clock = [ring, <path d="M10 5.5V10l3 2" />];
const barred = [ring, <path d="m4.5 15.5 11-11" />];

// Each differs in shape and word as well as colour. Only a passed check earns the tick.
const LOOKS: Record<Step["status"], Look> = {
  verified: {
    label: "stepVerified",
    tone: "good",
    shape: [
      <circle className="filled" cx="10" cy="10" r="8" />,
      <path className="cut" d="m6.2 10.3 2.6 2.6 5-5.5" />,
    ],
  },
  unverified: {
    label: "stepUnverified",
    tone: "plain",
    shape: [<circle className="dashed" cx="10" cy="10" r="8" />, <path d="M7 10h6" />],
  },
  failed: {
    label: "stepFailed",
    tone: "bad",
    shape: [
      <rect className="filled" x="2.5" y="2.5" width="15" height="15" rx="3" />,
      <path className="cut" d="m7 7 6 6m0-6-6 6" />,
    ],
  },
  outcome_unknown: {
    label: "stepUnknown",
    tone: "bad",
    shape: <path d="M10 2.5 18.5 17h-17zM10 8v4m0 2.5v.1" />,
  },
  waiting_approval: { label: "stepWaiting", tone: "wait", shape: clock },
  waiting_child: { label: "stepDelegated", tone: "wait", shape: clock },
  approved: { label: "stepApproved", tone: "wait", shape: clock },
  running: { label: "stepRunning", tone: "wait", shape: clock },
  denied: { label: "stepDenied", tone: "plain", shape: barred },
  cancelled: { label: "stepCancelled", tone: "plain", shape: barred },
};

/** A newer server may send a status that is not listed here. */
export function lookOf({ status }: Step): Look {
  return LOOKS[status] ?? LOOKS.unverified;
}

export function stepMark(step: Step, localization: Localization): ViewElement {
  const { label, tone, shape } = lookOf(step);
  const name = localization.text(label);
  return (
    <svg className={`mark ${tone}`} viewBox="0 0 20 20" role="img" aria-label={name}>
      {shape}
    </svg>
  );
}

/** A line drawing that only decorates its button. */
export function icon(path: string): ViewElement {
  return (
    <svg className="mark" viewBox="0 0 20 20" aria-hidden>
      <path d={path} />
    </svg>
  );
}

export const ICONS = {
  add: "M10 4v12M4 10h12",
  close: "m5 5 10 10m0-10L5 15",
  delete: "M3.5 5.5h13M8 5.5v-2h4v2m-7 0 .8 11h8.4l.8-11",
  list: "M3 5h14M3 10h14M3 15h14",
  rename: "m3.5 16.5.8-3.6 9.4-9.4 2.8 2.8-9.4 9.4z",
};
