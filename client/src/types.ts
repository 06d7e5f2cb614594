export type A2uiMessage = unknown;
export interface Action {
  name: string;
  surfaceId: string;
  sourceComponentId: string;
  timestamp: string;
  context?: Record<string, unknown>;
}
export type Input =
  { type: "message"; text: string } | { type: "action"; action: Action; revision?: number | null };
export type Command = Input & {
  data_model?: Record<string, unknown> | null;
  context?: Record<string, unknown> | null;
};
export interface AgentInfo {
  name: string;
  adapter: string;
  default: boolean;
  catalog_ids: string[];
}
export interface NewDialog {
  agent?: string;
  title?: string;
  supported_catalog_ids?: string[];
}
export interface NewGeneration {
  text: string;
  agent?: string;
}
export interface DialogSummary {
  id: string;
  title?: string | null;
  agent: string;
  catalog_id: string;
  active_at: string;
}
export interface SurfaceRevision {
  id: string;
  revision: number;
}
export interface Dialog extends DialogSummary {
  active_run?: Run | null;
  surfaces: SurfaceRevision[];
  a2ui: unknown[];
  cursor: number;
}
export type RunStatus =
  "queued" | "running" | "waiting_approval" | "completed" | "failed" | "cancelled";
export interface RunError {
  code: string;
  message: string;
  retryable: boolean;
}
export interface PlanItem {
  title: string;
  status: "pending" | "in_progress" | "done";
}
export type Decision = "approve" | "deny";
export interface Approval {
  id: string;
  tool: string;
  intent: string;
  arguments: unknown;
  expires_at: string;
  decision?: Decision | null;
}
export interface Step {
  id: string;
  tool: string;
  effect: "read" | "write";
  intent: string;
  arguments: unknown;
  status:
    | "waiting_approval"
    | "approved"
    | "running"
    | "verified"
    | "unverified"
    | "failed"
    | "denied"
    | "cancelled"
    | "outcome_unknown";
  outcome?: string | null;
  detail?: string | null;
  verification?: {
    method: "result_schema" | "read_back" | "code";
    passed: boolean;
    evidence: string;
  } | null;
}
export interface Run {
  id: string;
  dialog_id: string;
  status: RunStatus;
  error?: RunError | null;
  plan: PlanItem[];
  steps: Step[];
  approval?: Approval | null;
}
export interface Message {
  id: string;
  run_id: string;
  run_status: RunStatus;
  role: "user" | "agent";
  text: string;
  action?: Action | null;
  surface_ids: string[];
}
export type DialogEvent = { seq: number; run_id: string } & (
  | { type: "run.queued"; input: Input; a2ui?: unknown[] }
  | { type: "run.started" }
  | { type: "text.delta"; text: string }
  | { type: "ui.delta"; a2ui: unknown[] }
  | { type: "draft.discarded"; a2ui: unknown[] }
  | { type: "plan.updated"; plan: PlanItem[] }
  | { type: "step.started" | "step.finished"; step: Step }
  | { type: "approval.requested"; approval: Approval }
  | { type: "approval.resolved"; approval: Approval }
  | { type: "run.completed"; text: string; surfaces: SurfaceRevision[] }
  | { type: "run.failed"; error: RunError }
  | { type: "run.cancelled" }
);
export interface Page<T> {
  items: T[];
  next: string | null;
}
export interface RendererError {
  code: string;
  surfaceId: string;
  message: string;
  path?: string;
}
