// A run's story, entry by entry. What went wrong is always in sight, and the rest unfolds.

import { html, nothing } from "lit";

import { faultList } from "./faults.js";
import { foldedCode } from "./fold.js";
import type {
  ContextPlan,
  Entry,
  InspectedRun,
  ModelRequest,
  StepEntry,
  TurnRange,
  Usage,
  Work,
} from "./inspected-run.js";
import { count, problem, quiet } from "./view.js";

interface Row {
  title: string;
  /** Short figures, such as its time and tokens. */
  facts?: (string | false | null | undefined)[];
  isBad?: boolean;
  body?: unknown;
}

export function timeline(run: InspectedRun, label = "Timeline"): unknown {
  let requests = 0;
  const rows = run.timeline.flatMap((entry) => rowOf(entry, () => ++requests) ?? []);
  if (run.error) {
    const { message, code } = run.error;
    const isTold = run.timeline.findLast((one) => one.type === "model_request")?.error;
    const cause = isTold ? null : run.provider_error;
    const body = problem([message, cause].filter(Boolean).join("\n"));
    rows.push({ title: "The run failed", facts: [code], isBad: true, body });
  }
  const item = ({ title, facts = [], isBad, body }: Row): unknown =>
    html`<li ?data-bad=${isBad}>
      <p><b>${title}</b> <small>${facts.filter(Boolean).join(" · ")}</small></p>
      ${body}
    </li>`;
  return html`<ol class="timeline" aria-label=${label}>
    ${rows.map(item)}
  </ol>`;
}

function rowOf(entry: Entry, nextRequest: () => number): Row | undefined {
  switch (entry.type) {
    case "work":
      return workRow(entry);
    case "context":
      return contextRow(entry);
    case "model_request":
      return requestRow(entry, nextRequest());
    case "step":
      return stepRow(entry);
    case "refused_reply": {
      const body = [faultList(entry.faults), foldedCode("The whole reply", entry.reply)];
      return { title: "Reply refused", isBad: true, body };
    }
    case "renderer_error": {
      const { code, surfaceId, message } = entry.error;
      const facts = [surfaceId, code];
      return { title: "The page could not draw", facts, isBad: true, body: problem(message) };
    }
    case "quota_refusal":
      return { title: "Held back by a quota", isBad: true, body: problem(entry.detail) };
    default:
      return undefined;
  }
}

function workRow({ begins, seconds, ended_as }: Work): Row {
  const title = { started: "Started", resumed: "Resumed", restarted: "Started again" }[begins];
  const isBad = ended_as === "lease_lost";
  return { title, facts: [duration(seconds), isBad && "its worker was lost"], isBad };
}

function contextRow(plan: ContextPlan): Row {
  const turns = ({ start, end }: TurnRange): string =>
    start === end ? `turn ${start}` : `turns ${start} to ${end}`;
  const done = [
    `Rules and tools take ${count(plan.rules_and_tools_tokens, "token")}.`,
    plan.kept_turns && `Kept ${turns(plan.kept_turns)}.`,
    plan.summarised_turns && `Summarised ${turns(plan.summarised_turns)}.`,
    plan.left_out_turns && `Left out ${turns(plan.left_out_turns)}.`,
    plan.shortened_turns.length > 0 && `Shrank turn ${plan.shortened_turns.join(", ")}.`,
    plan.shortened_steps.length > 0 && `Shrank ${count(plan.shortened_steps.length, "result")}.`,
    plan.data_cut_to_bytes !== null && `Cut data to ${count(plan.data_cut_to_bytes, "byte")}.`,
    plan.left_out_pictures > 0 && `Left out ${count(plan.left_out_pictures, "picture")}.`,
    plan.recalled && "Added what was recalled.",
  ];
  const { prompt } = plan;
  const body = [
    quiet(done.filter(Boolean).join(" ")),
    foldedCode("Rules and instructions", prompt?.system),
    foldedCode("Conversation", prompt?.conversation),
    prompt?.tools.length ? foldedCode(count(prompt.tools.length, "tool"), prompt.tools) : nothing,
  ];
  const size = `about ${plan.tokens.toLocaleString()} of ${count(plan.budget_tokens, "token")}`;
  return { title: "Prompt", facts: [size], body };
}

function requestRow(request: ModelRequest, number: number): Row {
  const { purpose, ended_as, status, error, prompt, first_output_seconds: first } = request;
  const facts = [
    request.model,
    request.retry > 0 && `retry ${request.retry}`,
    ended_as === "cut_off" && "cut off",
    duration(request.seconds),
    first !== null && `first output after ${duration(first)}`,
    request.usage.input_tokens > 0 &&
      `${request.estimated ? "about " : ""}${tokens(request.usage)}`,
    request.cost !== null && `cost ${amount(request.cost)}`,
  ];
  const { text = "", tool_calls = [], events = [], events_left_out = 0 } = prompt?.received ?? {};
  const answer = [text, ...tool_calls.map((call) => `${call.name}(${call.arguments})`)];
  const more = events_left_out > 0 ? [`… and ${count(events_left_out, "event")} more`] : [];
  const body = [
    error &&
      problem(status ? `The provider answered ${status}: ${error.replace(/^\d{3}: /, "")}` : error),
    foldedCode(`Sent${prompt?.url ? ` to ${prompt.url}` : ""}`, prompt?.sent),
    foldedCode("Received", answer.join("\n").trim() || null),
    foldedCode("Received, event by event", [...events, ...more].join("\n") || null),
  ];
  const title = `Model request ${number}${purpose === "answer" ? "" : `, for a ${purpose}`}`;
  return { title, facts, isBad: ended_as === "failed", body };
}

function stepRow({ step, result, seconds, delegated }: StepEntry): Row {
  const isBad = step.status === "failed" || step.status === "outcome_unknown";
  const body = [
    step.detail && (isBad ? problem(step.detail) : quiet(step.detail)),
    foldedCode("Arguments", step.arguments),
    foldedCode("Result", result),
    foldedCode("Check", step.verification),
    delegated && [
      quiet(`${delegated.agent} ${delegated.status}, with ${tokens(delegated.total_usage)}`),
      timeline(delegated, `Timeline of ${delegated.agent}`),
    ],
  ];
  const facts = [step.status.replaceAll("_", " "), duration(seconds)];
  return { title: `Tool ${step.tool}`, facts, isBad, body };
}

export function duration(seconds: number | null): string | undefined {
  if (seconds === null) return undefined;
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

/** In the currency of the config's prices, which it does not name. */
export const amount = (cost: number): string =>
  cost.toLocaleString(undefined, { maximumSignificantDigits: 3 });

function tokens({ input_tokens, cached_input_tokens: cached, output_tokens }: Usage): string {
  const read = `${count(input_tokens, "token")} in`;
  const ofThose = cached > 0 ? ` (${cached.toLocaleString()} cached)` : "";
  return `${read}${ofThose}, ${output_tokens.toLocaleString()} out`;
}
