/** @jsxRuntime classic */
/** @jsx h */
import type { LabelName, Localization } from "../labels/index.js";
import { proseToHtml } from "../prose/markdown.js";
import { isFinished, type Turn } from "../turn.js";
import type { Action, Step } from "../types.js";
import { CHILD, h, type ViewElement, type ViewNode } from "../views/h.js";
import { canRetry, writesOf } from "../writes.js";
import { activityView } from "./activity-view.js";
import { approvalView } from "./approval-view.js";
import type { ChatController } from "./controller.js";
import { stepMark } from "./marks.js";
import { type Audience, failureNotice, type Notice } from "./sentences.js";
import { asWords, evidenceOf, titleOf } from "./step-words.js";
import type { ShownSurface } from "./surfaces.js";
import type { ShownTurn } from "./transcript.js";

/** What became of a write that reached its tool. */
const RESULTS: Partial<Record<Step["status"], LabelName>> = {
  verified: "writeVerified",
  unverified: "writeUnverified",
  failed: "writeFailedCheck",
};

export interface TurnSetting extends Audience {
  chat: ChatController;
  describeAction?(action: Action): string;
}

export function turnView(shown: ShownTurn, setting: TurnSetting): ViewElement {
  const { turn, surfaces, isFolded } = shown;
  const { runId, input, status, approval } = turn;
  if (isFolded) return <article key={runId} className="turn" data-status={status} hidden />;
  const { localization } = setting;
  const prose = { __html: proseOf(turn, localization) };
  return (
    <article key={runId} className="turn" data-status={status} data-run={runId} tabIndex={-1}>
      <p className={`said ${input.type}`} part="user" dir="auto">
        {input.type === "message" ? input.text : clickInWords(input.action, setting)}
      </p>
      {activity(turn, setting)}
      <div className="prose" part="agent" aria-live="polite" dangerouslySetInnerHTML={prose} />
      {surfaces.map((surface) => surfaceView(surface, localization))}
      {approval && approvalView(approval, setting.chat, localization)}
      {ending(turn, setting)}
    </article>
  );
}

function clickInWords(action: Action, { chat, describeAction }: TurnSetting): string {
  if (describeAction) return describeAction(action);
  const place = chat.placeOf(action);
  return place ? `${asWords(action.name)} · ${place}` : asWords(action.name);
}

export function surfaceView(
  { id, model, isIncomplete }: ShownSurface,
  localization: Localization,
): ViewElement {
  return (
    <div key={id} className="surface">
      {model && h(CHILD, { id: "surface", path: id })}
      {isIncomplete && <p className="not-drawn">{localization.text("notDrawn")}</p>}
    </div>
  );
}

export function problemView({ text, detail }: Notice, choices?: ViewNode): ViewElement {
  return (
    <div className="problem" role="alert">
      <p>
        {text} {detail && <small dir="auto">{detail}</small>}
      </p>
      {choices}
    </div>
  );
}

const proseCache = new WeakMap<Turn, { localization: Localization; html: string }>();

/** Only the turn that has changed is parsed again. */
function proseOf(turn: Turn, localization: Localization): string {
  const cached = proseCache.get(turn);
  if (cached?.localization === localization) return cached.html;
  const links = isFinished(turn) ? turn.links : undefined;
  const html = proseToHtml(turn.text, { links, localization });
  proseCache.set(turn, { localization, html });
  return html;
}

function activity(turn: Turn, audience: Audience): ViewNode {
  const [{ localization }, count] = [audience, turn.steps.length];
  if (count === 0 && turn.plan.length === 0) return null;
  return (
    <details part="activity">
      <summary>
        {turn.steps.map((step) => stepMark(step, localization))}{" "}
        {localization.text(count === 0 ? "plan" : "stepCount", { count })}
      </summary>
      {activityView(turn, audience)}
    </details>
  );
}

function ending(turn: Turn, setting: TurnSetting): ViewNode {
  if (turn.status !== "cancelled" && turn.status !== "failed") return null;
  const { chat, localization } = setting;
  const writes = writesOf(turn) ?? [];
  const choice = (label: LabelName, choose: () => unknown): ViewElement => (
    <button type="button" disabled={chat.state.sending} onClick={choose}>
      {localization.text(label)}
    </button>
  );
  const canContinue = turn.text !== "" && writesOf(turn)?.length === 0;
  const choices = turn === chat.state.dialog?.turns.at(-1) && [
    canContinue && choice("continue", () => chat.send(localization.text("continueMessage"))),
    canRetry(turn) && choice("tryAgain", () => chat.retry()),
  ];
  // Of the runs that fail, only one that was cut off keeps its words.
  const hasFailed = turn.status === "failed" && turn.text === "";
  const stopped = writes.length > 0 ? "stoppedAfterWrites" : "stopped";
  return [
    hasFailed ? (
      problemView(failureNotice(turn, setting), choices)
    ) : (
      <div className="ending">
        <p>{localization.text(turn.status === "failed" ? "cutOff" : stopped)}</p>
        {choices}
      </div>
    ),
    writes.length > 0 && (
      <ul
        className="writes"
        part="writes"
        aria-label={localization.text("changes")}
        aria-live="polite"
      >
        {writes.map((step) => writeItem(step, localization))}
      </ul>
    ),
  ];
}

function writeItem(step: Step, localization: Localization): ViewElement {
  const evidence = evidenceOf(step, false);
  return (
    <li>
      {stepMark(step, localization)} <strong>{titleOf(step)}</strong>
      <span>{localization.text(RESULTS[step.status] ?? "writeInDoubt")}</span>
      {evidence && <small>{evidence}</small>}
    </li>
  );
}
