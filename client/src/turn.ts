import type {
  A2uiMessage,
  Approval,
  DialogEvent,
  Input,
  PlanItem,
  RunError,
  RunStatus,
  Step,
} from "./types.js";

/** One command and all that came of it. */
export interface Turn {
  readonly runId: string;
  /** What the user said or did. */
  readonly input: Input;
  readonly status: RunStatus;
  /** The agent's prose: a draft until the run has ended. A stopped or cut-off run keeps its part. */
  readonly text: string;
  /** The links in `text` that passed the server's URL rule. Show any other as text. */
  readonly links: readonly string[];
  /** Whether a direct action answered, with no agent. */
  readonly direct: boolean;
  /** The surfaces that the agent drew or changed. */
  readonly surfaceIds: readonly string[];
  readonly plan: readonly PlanItem[];
  readonly steps: readonly Step[];
  /** The steps of the agents that it delegated to. Read only once it has been stopped or failed. */
  readonly delegatedSteps?: readonly Step[];
  /** The write that waits for a decision. */
  readonly approval?: Approval;
  readonly error?: RunError;
}

export function newTurn(runId: string, input: Input): Turn {
  const answer = { text: "", links: [], direct: false, surfaceIds: [], plan: [], steps: [] };
  return { runId, input, status: "queued", ...answer };
}

export function isFinished({ status }: Turn): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

/**
 * The turns after an event. An unknown kind of event changes nothing. `later` are runs that are in
 * `turns` ahead of their events, so that a new turn goes before them.
 */
export function applyEvent(
  turns: readonly Turn[],
  event: DialogEvent,
  later: ReadonlySet<string> = new Set(),
): readonly Turn[] {
  const index = turns.findLastIndex((turn) => turn.runId === event.run_id);
  const turn = turns[index];
  if (event.type === "run.queued" && event.run_id) {
    // History is read after the stream's cursor, so it may hold this turn already. Start it over.
    const queued = newTurn(event.run_id, event.input);
    if (turn) return turns.with(index, queued);
    const isLater = ({ runId }: Turn): boolean => later.has(runId);
    return [...turns.filter((other) => !isLater(other)), queued, ...turns.filter(isLater)];
  }
  return turn ? turns.with(index, { ...turn, ...change(turn, event) }) : turns;
}

function change(turn: Turn, event: DialogEvent): Partial<Turn> {
  switch (event.type) {
    case "run.started":
      return { status: "running" };
    case "text.delta":
      return { text: turn.text + event.text };
    case "ui.delta": {
      const touched = event.a2ui.flatMap((message) => surfaceIdOf(message) ?? []);
      return { surfaceIds: [...new Set([...turn.surfaceIds, ...touched])] };
    }
    case "draft.discarded":
      return { text: "", surfaceIds: [] };
    case "ui.discarded":
      return { surfaceIds: [] };
    case "plan.updated":
      return { plan: event.plan };
    case "step.started":
    case "step.finished": {
      const index = turn.steps.findIndex((step) => step.id === event.step.id);
      const steps = index < 0 ? [...turn.steps, event.step] : turn.steps.with(index, event.step);
      if (!event.step.child_run_id) return { steps };
      return { steps, status: event.type === "step.started" ? "waiting_child" : "queued" };
    }
    case "approval.requested":
      return { status: "waiting_approval", approval: event.approval };
    case "approval.resolved": {
      // The user may have changed the arguments, and with them the title.
      const { id, decision, title, arguments: approved } = event.approval;
      const approve = (step: Step): Step =>
        step.id === id && decision === "approve"
          ? { ...step, title, arguments: approved, status: "approved" }
          : step;
      const isChilds = turn.steps.some((step) => step.status === "waiting_child");
      const status = isChilds ? "waiting_child" : "queued";
      return { status, approval: undefined, steps: turn.steps.map(approve) };
    }
    case "run.completed":
      return {
        status: "completed",
        text: event.text,
        links: event.links ?? [],
        direct: event.direct ?? false,
      };
    case "run.failed":
      return { status: "failed", approval: undefined, error: event.error };
    case "run.cancelled":
      return { status: "cancelled", approval: undefined };
    default:
      return {};
  }
}

/** The surface that an A2UI message is about. */
export function surfaceIdOf(message: A2uiMessage): string | undefined {
  const bodies: { surfaceId?: string }[] = Object.values(message as object);
  return bodies.find((body) => body.surfaceId !== undefined)?.surfaceId;
}
