// Short names for the types that are generated from the server's OpenAPI document.

import type { components } from "./schema.js";

type Schemas = components["schemas"];

/** One A2UI message, for a renderer to read. */
export type A2uiMessage = unknown;
export type AccountToConnect = Schemas["AccountToConnect"];
export type Action = Schemas["Action"];
export type AgentInfo = Schemas["Agent"];
export type Approval = Schemas["Approval"];
export type ApprovalField = Schemas["ApprovalField"];
export type Attachment = Schemas["Attachment"];
export type CatalogInfo = Schemas["Catalog"];
export type Citation = Schemas["Citation"];
export type Command = Schemas["Command"];
export type Connection = Schemas["Connection"];
export type ConnectionAttempt = Schemas["ConnectionAttempt"];
export type Decision = Schemas["Decision"];
export type Dialog = Schemas["Dialog"];
export type DialogEvent = Schemas["Event"];
export type DialogFile = Schemas["File"];
export type DialogSummary = Schemas["DialogSummary"];
export type Input = Schemas["Input"];
export type ListedDialog = Schemas["ListedDialog"];
export type Memory = Schemas["Memory"];
export type MemoryDeletion = Schemas["MemoryDeletion"];
export type Message = Schemas["Message"];
export type NewDialog = Schemas["CreateDialog"];
export type NewFeedback = Schemas["GiveFeedback"];
export type NewFork = Schemas["ForkDialog"];
export type NewGeneration = Schemas["Generate"];
export type NewNode = Schemas["NewNode"];
export type NewSchedule = Schemas["NewSchedule"];
export type PlanItem = Schemas["PlanItem"];
export type Post = Schemas["Post"];
export type Problem = Schemas["Problem"];
export type Rating = Schemas["Rating"];
export type Refreshed = Schemas["Refreshed"];
export type RendererError = Schemas["RendererError"];
export type Run = Schemas["Run"];
export type RunError = Schemas["RunError"];
export type RunStatus = Schemas["RunStatus"];
export type RunVersion = Schemas["TurnVersion"];
export type Schedule = Schemas["Schedule"];
export type Space = Schemas["Space"];
export type SpaceEvent = Schemas["SpaceEvent"];
export type SpaceMessage = Schemas["SpaceMessage"];
export type SpaceNode = Schemas["Node"];
export type Step = Schemas["Step"];
export type SurfaceRevision = Schemas["SurfaceRevision"];
export type Usage = Schemas["Usage"];
export type WhenBusy = Schemas["WhenBusy"];
export type Withdrawal = Schemas["Withdrawal"];

export interface Page<T> {
  items: T[];
  /** Pass it as `cursor` for the next page; null on the last. */
  next: string | null;
}
