import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { unsafeHTML } from "lit/directives/unsafe-html.js";

import type { Turn } from "../turn.js";
import type { Action, Approval, Decision } from "../types.js";
import { markdownToHtml } from "./markdown.js";
import { mark } from "./marks.js";

export interface TurnControls {
  /** Whether a request is on its way, so that no second one starts. */
  sending: boolean;
  describeAction(action: Action): string;
  decide(approval: Approval, decision: Decision, reason?: string): void;
  /** Set for the turn that may be sent again. */
  retry?: () => void;
}

export function turnView(turn: Turn, surfaces: unknown, controls: TurnControls): TemplateResult {
  const { input, text, approval } = turn;
  const said = input.type === "message" ? input.text : controls.describeAction(input.action);
  const prose = (): unknown => unsafeHTML(markdownToHtml(text));
  return html`<article class="turn" data-status=${turn.status}>
    <p class="said ${input.type}" part="user" dir="auto">${said}</p>
    ${activity(turn)}
    <div class="prose" part="agent" dir="auto" aria-live="polite">${guard([text], prose)}</div>
    ${surfaces} ${approval ? approvalForm(approval, controls) : nothing} ${ending(turn, controls)}
  </article>`;
}

function activity(turn: Turn): unknown {
  const { length } = turn.steps;
  if (length === 0 && turn.plan.length === 0) return nothing;
  const summary = length === 0 ? "Plan" : length === 1 ? "1 step" : `${length} steps`;
  return html`<details part="activity">
    <summary>${turn.steps.map(mark)} ${summary}</summary>
    <surfaced-activity .turn=${turn}></surfaced-activity>
  </details>`;
}

/** Shows the stored arguments beside the agent's words for them, since they are what will run. */
function approvalForm(approval: Approval, { sending, decide }: TurnControls): TemplateResult {
  const answer = (decision: Decision) => (event: Event) => {
    const form = (event.target as HTMLElement).closest(".approval");
    const reason = form?.querySelector("input")?.value.trim();
    decide(approval, decision, (decision === "deny" && reason) || undefined);
  };
  const rows = Object.entries(approval.arguments ?? {}).map(
    ([name, value]) =>
      html`<dt>${name}</dt>
        <dd>${typeof value === "string" ? value : JSON.stringify(value)}</dd>`,
  );
  return html`<section class="approval" part="approval" role="group" aria-label="Approval">
    <small role="alert">Needs your approval</small>
    <h3>${approval.intent || approval.tool}</h3>
    <p>If you approve, <code>${approval.tool}</code> runs once, with exactly this:</p>
    <dl>${rows}</dl>
    <div class="choices">
      <button class="primary" ?disabled=${sending} @click=${answer("approve")}>Approve</button>
      <button ?disabled=${sending} @click=${answer("deny")}>Deny</button>
      <input aria-label="Reason for denying" placeholder="Reason for denying (optional)" />
    </div>
  </section>`;
}

function ending({ status, error }: Turn, { sending, retry }: TurnControls): unknown {
  const again = html`<button ?disabled=${sending} @click=${retry}>Try again</button>`;
  if (status === "cancelled") {
    return html`<div class="ending"><span>Stopped.</span>${retry ? again : nothing}</div>`;
  }
  if (status !== "failed") return nothing;
  return html`<div class="ending problem" role="alert">
    <span>${error?.message ?? "The answer failed."}</span>
    ${retry && error?.retryable ? again : nothing}
  </div>`;
}
