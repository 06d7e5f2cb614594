import { follow, type StreamOptions } from "./stream.js";
import { type ClientOptions, type RequestOptions, Transport } from "./transport.js";
import type {
  AgentInfo,
  Command,
  Decision,
  Dialog,
  DialogEvent,
  DialogSummary,
  Message,
  NewDialog,
  NewGeneration,
  Page,
  RendererError,
  Run,
} from "./types.js";

export interface PageOptions {
  limit?: number;
  cursor?: string;
}

/** The HTTP API, one method to a route. Every call is safe against a 5xx or a lost connection. */
export class SurfacedClient {
  readonly #http: Transport;

  constructor(options: ClientOptions = {}) {
    this.#http = new Transport(options);
  }

  listAgents(): Promise<Page<AgentInfo>> {
    return this.#http.json("GET", "/v1/agents");
  }

  createDialog(dialog: NewDialog = {}, options?: RequestOptions): Promise<Dialog> {
    return this.#http.json("POST", "/v1/dialogs", dialog, options);
  }

  listDialogs(page?: PageOptions): Promise<Page<DialogSummary>> {
    return this.#http.json("GET", `/v1/dialogs${query(page)}`);
  }

  getDialog(id: string): Promise<Dialog> {
    return this.#http.json("GET", dialogPath(id));
  }

  renameDialog(id: string, title: string): Promise<Dialog> {
    return this.#http.json("PATCH", dialogPath(id), { title });
  }

  deleteDialog(id: string): Promise<void> {
    return this.#http.json("DELETE", dialogPath(id));
  }

  listMessages(dialogId: string, page?: PageOptions): Promise<Page<Message>> {
    return this.#http.json("GET", `${dialogPath(dialogId)}/messages${query(page)}`);
  }

  listRuns(dialogId: string, page?: PageOptions): Promise<Page<Run>> {
    return this.#http.json("GET", `${dialogPath(dialogId)}/runs${query(page)}`);
  }

  sendCommand(dialogId: string, command: Command, options?: RequestOptions): Promise<Run> {
    return this.#http.json("POST", `${dialogPath(dialogId)}/commands`, command, options);
  }

  /** Tells the agent, on its next turn, what the renderer could not draw. */
  reportError(dialogId: string, error: RendererError): Promise<void> {
    return this.#http.json("POST", `${dialogPath(dialogId)}/errors`, { error });
  }

  generate(generation: NewGeneration, options?: RequestOptions): Promise<Run> {
    return this.#http.json("POST", "/v1/generations", generation, options);
  }

  getRun(id: string): Promise<Run> {
    return this.#http.json("GET", runPath(id));
  }

  cancelRun(id: string): Promise<Run> {
    return this.#http.json("POST", `${runPath(id)}/cancel`);
  }

  decide(runId: string, approvalId: string, decision: Decision, reason?: string): Promise<Run> {
    const path = `${runPath(runId)}/approvals/${encodeURIComponent(approvalId)}`;
    return this.#http.json("POST", path, { decision, reason });
  }

  /** A dialog's events, until `signal` fires. */
  dialogEvents(id: string, options: StreamOptions = {}): AsyncGenerator<DialogEvent> {
    return follow(this.#http, `${dialogPath(id)}/events`, options);
  }

  /** A run's events, up to its terminal one. */
  async *runEvents(id: string, options: StreamOptions = {}): AsyncGenerator<DialogEvent> {
    for await (const event of follow(this.#http, `${runPath(id)}/events`, options)) {
      yield event;
      if (["run.completed", "run.failed", "run.cancelled"].includes(event.type)) return;
    }
  }
}

const dialogPath = (id: string): string => `/v1/dialogs/${encodeURIComponent(id)}`;
const runPath = (id: string): string => `/v1/runs/${encodeURIComponent(id)}`;

function query({ limit, cursor }: PageOptions = {}): string {
  const params = new URLSearchParams();
  if (limit !== undefined) params.set("limit", String(limit));
  if (cursor !== undefined) params.set("cursor", cursor);
  return `?${params}`;
}
