import { html, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";

import type { DialogEvent, Run, Turn } from "../src/index.js";
import { client, code, quiet, View } from "./view.js";

/** A run, and those that it delegated to. */
interface Family {
  run: Run;
  children: (Family & { task: unknown })[];
}

async function familyOf(id: string): Promise<Family> {
  const run = await client.getRun(id);
  const children = [];
  for (const { child_run_id, arguments: task } of run.steps) {
    if (child_run_id) children.push({ task, ...(await familyOf(child_run_id)) });
  }
  return { run, children };
}

async function promptsOf(id: string): Promise<string[]> {
  const reply = await fetch(`/v1/runs/${id}/timeline`);
  const { timeline = [] } = (await reply.json()) as {
    timeline?: { type: string; prompt?: { system: string; conversation: string } }[];
  };
  return timeline.flatMap(({ type, prompt }) =>
    type === "context" && prompt ? [`${prompt.system}\n\n${prompt.conversation}`] : [],
  );
}

/** All that is known of one run. */
@customElement("run-inspector")
export class RunInspector extends View {
  @property({ attribute: false }) turn!: Turn;
  @state() private family?: Family;
  @state() private events: DialogEvent[] = [];
  @state() private prompts: string[] = [];
  #following?: AbortController;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#following?.abort();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has("turn") || changed.get("turn")?.runId === this.turn.runId) return;
    this.#following?.abort();
    const { signal } = (this.#following = new AbortController());
    [this.family, this.events, this.prompts] = [undefined, [], []];
    void this.attempt(() => this.#follow(this.turn.runId, signal));
  }

  async #follow(id: string, signal: AbortSignal): Promise<void> {
    for await (const event of client.runEvents(id, { signal })) {
      this.events = [...this.events, event];
      if (event.type.endsWith(".delta")) continue;
      const [family, prompts] = [await familyOf(id), await promptsOf(id)];
      if (!signal.aborted) [this.family, this.prompts] = [family, prompts];
    }
  }

  protected override render(): unknown {
    const { run, children = [] } = this.family ?? {};
    const problems = run?.rejections.flatMap((rejection) => rejection.problems) ?? [];
    const event = (one: DialogEvent): unknown => fold(`${one.seq} ${one.type}`, one);
    const prompt = (text: string, index: number): unknown =>
      fold(`Request ${index + 1}, ${text.length.toLocaleString()} characters`, text);
    return html`
      ${this.alert()}
      <dl class="facts">
        ${fact("Status", run?.error?.code ?? this.turn.status)} ${fact("Attempt", run?.attempt)}
        ${fact("Tokens in", run?.usage.input_tokens)}
        ${fact("Tokens out", run?.usage.output_tokens)}
      </dl>
      <surfaced-activity developer .turn=${this.turn}></surfaced-activity>
      ${
        children.length
          ? html`<h2>Delegations</h2>
              ${delegations(children)}`
          : nothing
      }
      <h2>Validation</h2>
      ${problems.map((problem) => html`<p class="problem">${problem}</p>`)}
      ${problems.length ? nothing : quiet("No reply was refused.")}
      <h2>Events</h2>
      ${this.events.map(event)}
      <h2>Prompt</h2>
      ${this.prompts.length ? this.prompts.map(prompt) : quiet("None is kept.")}
    `;
  }
}

function fact(name: string, value: unknown): unknown {
  return html`<div>
    <dt>${name}</dt>
    <dd>${value ?? "…"}</dd>
  </div>`;
}

function fold(summary: string, value: unknown): unknown {
  return html`<details>
    <summary>${summary}</summary>
    ${code(value)}
  </details>`;
}

function delegations(children: Family["children"]): unknown {
  const item = ({ task, run, children: more }: Family["children"][number]): unknown => {
    const { agent, task: words } = task as { agent: string; task: string };
    return html`<li>
      <p><b>${agent}</b> <small>${run.status}</small></p>
      ${quiet(words)}
      <p>${run.result?.text ?? run.error?.message}</p>
      ${more.length ? delegations(more) : nothing}
    </li>`;
  };
  return html`<ol class="cards" aria-label="Delegations">
    ${children.map(item)}
  </ol>`;
}
