// What `dev` answers at /v1/runs/{id}/timeline. The OpenAPI document does not have that route.

import type { RendererError, Run, Step } from "../src/index.js";

export type Usage = Run["usage"];

export type InspectedRun = Run & {
  agent: string;
  provider_error: string | null;
  /** Attempts after a lost or stopped worker. */
  restarts: number;
  /** With delegated runs, summaries, lessons and embeddings. */
  total_usage: Usage;
  total_cost: number | null;
  timeline: (Entry & { at: string })[];
};

export type Entry =
  | Work
  | ContextPlan
  | ModelRequest
  | StepEntry
  | { type: "refused_reply"; reply: string; faults: Fault[] }
  | { type: "renderer_error"; error: RendererError }
  | { type: "quota_refusal"; detail: string };

export interface Work {
  type: "work";
  begins: "started" | "resumed" | "restarted";
  worker: string;
  seconds: number | null;
  ended_as: string | null;
}

/** Inclusive. */
export interface TurnRange {
  start: number;
  end: number;
}

export interface ContextPlan {
  type: "context";
  tokens: number;
  budget_tokens: number;
  rules_and_tools_tokens: number;
  kept_turns: TurnRange | null;
  summarised_turns: TurnRange | null;
  left_out_turns: TurnRange | null;
  shortened_turns: number[];
  shortened_steps: string[];
  data_cut_to_bytes: number | null;
  left_out_pictures: number;
  recalled: boolean;
  prompt?: { system: string; conversation: string; tools: unknown[] };
}

export interface ModelRequest {
  type: "model_request";
  purpose: string;
  model: string;
  /** 0 for the first try. */
  retry: number;
  ended_as: "answered" | "failed" | "cut_off";
  status: number | null;
  error: string | null;
  seconds: number;
  first_output_seconds: number | null;
  usage: Usage;
  estimated: boolean;
  cost: number | null;
  prompt?: {
    url?: string;
    sent?: object;
    received: {
      text: string;
      tool_calls: { name: string; arguments: string }[];
      events: string[];
      events_left_out: number;
    };
  };
}

export interface StepEntry {
  type: "step";
  step: Step;
  result: unknown;
  seconds: number | null;
  delegated?: InspectedRun;
}

export interface Fault {
  message: string;
  surfaceId?: string;
  componentId?: string;
  path?: string;
  line?: { number: number; text: string };
}
