import { html, LitElement, nothing } from "lit";
import { state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";

import { SurfacedClient } from "../src/index.js";

export const client = new SurfacedClient();

/** A part of the console. It draws into the page, so that one style sheet serves all. */
export class View extends LitElement {
  /** Whether a request of the user's is under way. Buttons that start one are disabled by it. */
  @state() protected working = false;
  @state() private readingProblem?: string;
  /** Kept apart, so that a read which follows a refusal does not clear it. */
  @state() private refusal?: string;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  /** Runs reads, and keeps their error for `alert`. */
  protected async attempt(work: () => Promise<unknown>): Promise<void> {
    this.readingProblem = await problemOf(work);
  }

  /** Runs what the user asks for, one request at a time, and keeps a refusal for `alert`. */
  protected async perform(work: () => Promise<unknown>): Promise<void> {
    if (this.working) return;
    [this.working, this.refusal] = [true, undefined];
    this.refusal = await problemOf(work);
    this.working = false;
  }

  protected alert(): unknown {
    const text = this.refusal ?? this.readingProblem;
    return text ? html`<p class="problem" role="alert">${text}</p>` : nothing;
  }
}

async function problemOf(work: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await work();
  } catch (error) {
    return (error as Error).message;
  }
  return undefined;
}

/** For the routes that only `dev` has, which the client does not know. */
export async function fetchText(path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(path, init);
  const text = await response.text();
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
  return text;
}

export function code(value: unknown): unknown {
  return html`<pre>${typeof value === "string" ? value : JSON.stringify(value, null, 2)}</pre>`;
}

export const quiet = (text: string): unknown => html`<p class="quiet">${text}</p>`;

/** A labelled choice among `[value, text]` pairs. */
export function picker(
  label: string,
  options: readonly (readonly [string, string])[],
  chosen: string | undefined,
  choose: (value: string) => void,
): unknown {
  const option = ([value, text]: readonly [string, string]): unknown =>
    html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`;
  return html`<label class="picker">
    <span>${label}</span>
    <select @change=${({ target }: Event) => choose((target as HTMLSelectElement).value)}>
      ${options.map(option)}
    </select>
  </label>`;
}

export const problem = (text: unknown): unknown => html`<p class="problem">${text}</p>`;

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const moment = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
