/** @jsxRuntime classic */
/** @jsx h */
import type { LabelName } from "../labels/index.js";
import { isFinished, type Turn } from "../turn.js";
import type { PlanItem, Step } from "../types.js";
import { h, type ViewElement, type ViewNode } from "../views/h.js";
import { lookOf, stepMark } from "./marks.js";
import type { Audience } from "./sentences.js";
import { evidenceOf, remark, titleOf } from "./step-words.js";

const METHODS: Record<string, LabelName> = {
  result_schema: "checkSchema",
  read_back: "checkReadBack",
  code: "checkCode",
};

/** A turn's plan, which is the agent's word, and its steps, which are the server's record. */
export function activityView(turn: Turn, audience: Audience): ViewElement {
  const { localization } = audience;
  const section = (name: "plan" | "steps", items: ViewElement[]): ViewNode =>
    items.length > 0 && (
      <section>
        <h3>{localization.text(name)}</h3>
        <ol className={name} aria-label={localization.text(name)}>
          {items}
        </ol>
      </section>
    );
  const planned = turn.plan.map((item) => (
    <li>
      <span dir="auto">{item.title}</span>{" "}
      <small>{localization.text(progressOf(item, turn))}</small>
    </li>
  ));
  const steps = turn.steps.map((step) => stepItem(step, audience));
  return (
    <div className="activity">
      {section("plan", planned)}
      {section("steps", steps)}
    </div>
  );
}

function progressOf({ status }: PlanItem, turn: Turn): LabelName {
  if (status === "done") return "planDone";
  if (isFinished(turn)) return "planNotDone";
  return status === "in_progress" ? "planNow" : "planNext";
}

function stepItem(step: Step, { localization, developer }: Audience): ViewElement {
  const { label, tone } = lookOf(step);
  const text = (name?: LabelName | false): string => (name ? localization.text(name) : "");
  const fact = (name: LabelName, value?: string | null, className?: string): ViewNode =>
    value && [<dt>{text(name)}</dt>, <dd className={className}>{value}</dd>];
  const effect = text(step.effect === "write" ? "effectWrite" : "effectRead");
  const method = step.verification && METHODS[step.verification.method];
  // A tool's error is written for the agent. The reason for a denial is the user's own.
  const detail = developer || step.status === "denied" ? step.detail : undefined;
  return (
    <li className="step" data-status={step.status} data-tone={tone}>
      {stepMark(step, localization)} <strong dir="auto">{titleOf(step)}</strong>
      <dl>
        {fact("stepStatus", text(label), tone)}
        {fact("stepEffect", developer ? `${effect} · ${step.tool}` : effect)}
        {fact("stepCheck", text(method ?? (step.status === "unverified" && "checkNone")))}
        {fact("stepEvidence", evidenceOf(step, developer))}
        {fact("stepDetail", detail ?? text(step.outcome === "empty" && "nothingFound"))}
      </dl>
      {remark(step, localization)}
    </li>
  );
}
