import type {
  A2uiMessage,
  Approval,
  Attachment,
  Citation,
  DialogEvent,
  Input,
  NewFeedback,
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
  /** The files that came with the user's message. */
  readonly attachments: readonly Attachment[];
  /** The messages that joined the turn while it ran. */
  readonly steering: readonly { id: string; text: string }[];
  /** Whether the agent sees no turn before this one. */
  readonly freshContext: boolean;
  /** Counts from 1, and rises each time that the turn is edited or regenerated. */
  readonly version: number;
  readonly status: RunStatus;
  /** The agent's prose: a draft until the run has ended. A stopped or cut-off run keeps its part. */
  readonly text: string;
  /** The links in `text` that passed the server's URL rule. Show any other as text. */
  readonly links: readonly string[];
  /** The passages that `text` cites. */
  readonly citations: readonly Citation[];
  /** The files that the agent made. */
  readonly downloads: readonly Attachment[];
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
  readonly feedback?: NewFeedback;
}

export function newTurn(runId: string, input: Input): Turn {
  const answer = { text: "", links: [], direct: false, surfaceIds: [], plan: [], steps: [] };
  const asked = { input, attachments: [], steering: [], freshContext: false, version: 1 };
  return { runId, ...asked, status: "queued", ...answer, citations: [], downloads: [] };
}

export function isFinished({ status }: Turn): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

/** All that the user wrote in a turn, with what steered it. */
export function askedIn({ input, steering }: Turn): string {
  const messages = input.type === "message" ? [input, ...steering] : steering;
  return messages.map(({ text }) => text).join("\n\n");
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
  if (event.type === "dialog.rewound" && event.run_id) {
    // The new run takes the place of the first that goes, and its own `run.queued` then fills it in.
    const gone = new Set([...event.replaced_run_ids, event.run_id]);
    const { input = { type: "message", text: "" } } =
      turns.find(({ runId }) => gone.has(runId)) ?? {};
    const replacement = { ...newTurn(event.run_id, input), version: event.version };
    return inPlace(
      turns.filter(({ runId }) => !gone.has(runId)),
      replacement,
      later,
    );
  }
  const id = event.type === "command.merged" ? event.into_run_id : event.run_id;
  const index = turns.findLastIndex((turn) => turn.runId === id);
  const turn = turns[index];
  if (event.type === "run.queued" && event.run_id) {
    // History is read after the stream's cursor, so it may hold this turn already. Start it over.
    const queued = {
      ...newTurn(event.run_id, event.input),
      attachments: event.attachments ?? [],
      freshContext: event.fresh_context ?? false,
      version: turn?.version ?? 1,
    };
    return turn ? turns.with(index, queued) : inPlace(turns, queued, later);
  }
  return turn ? turns.with(index, { ...turn, ...change(turn, event) }) : turns;
}

function inPlace(turns: readonly Turn[], turn: Turn, later: ReadonlySet<string>): Turn[] {
  const isLater = ({ runId }: Turn): boolean => later.has(runId);
  return [...turns.filter((other) => !isLater(other)), turn, ...turns.filter(isLater)];
}

function change(turn: Turn, event: DialogEvent): Partial<Turn> {
  switch (event.type) {
    case "run.started":
      return { status: "running" };
    case "command.merged": {
      const { message_id: id, input } = event;
      if (input.type !== "message" || turn.steering.some((one) => one.id === id)) return {};
      return { steering: [...turn.steering, { id, text: input.text }] };
    }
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
        citations: event.citations ?? [],
        downloads: event.attachments ?? [],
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
