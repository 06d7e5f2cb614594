import { html, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";

import type { DialogEvent } from "../src/index.js";
import { sleep } from "../src/transport.js";
import { fold, foldedCode } from "./fold.js";
import type { InspectedRun } from "./inspected-run.js";
import { amount, duration, timeline } from "./timeline.js";
import { client, count, fetchText, View } from "./view.js";

/** No event announces a model request's record, a renderer's report or a later summary. */
const READ_EVERY_MS = 1000;
/** A timeline holds whole prompts, so one that stays the same is read ever more seldom. */
const LONGEST_PAUSE_MS = 30_000;

/** All that is known of one run. */
@customElement("run-inspector")
export class RunInspector extends View {
  @property({ attribute: false }) runId!: string;
  @state() private run?: InspectedRun;
  /** Deltas that follow each other share a list. */
  @state() private events: DialogEvent[][] = [];
  #following?: AbortController;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#following?.abort();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has("runId")) return;
    this.#following?.abort();
    const { signal } = (this.#following = new AbortController());
    [this.run, this.events] = [undefined, []];
    void this.#follow(this.runId, signal);
  }

  async #follow(id: string, signal: AbortSignal): Promise<void> {
    let news = new AbortController();
    const listen = async (): Promise<void> => {
      for await (const event of client.runEvents(id, { signal })) {
        this.#add(event);
        if (!isDelta(event)) news.abort();
      }
    };
    // The events of a forked or pruned run are gone, and its timeline is still of use.
    listen().catch(() => undefined);

    let [known, pause] = ["", READ_EVERY_MS];
    while (!signal.aborted) {
      news = new AbortController();
      await this.attempt(async () => {
        const text = document.hidden ? known : await fetchText(`/v1/runs/${id}/timeline`);
        if (text !== known && !signal.aborted) this.run = JSON.parse(text) as InspectedRun;
        const isSettled = text === known && this.run?.finished_at && !document.hidden;
        pause = isSettled ? Math.min(pause * 1.5, LONGEST_PAUSE_MS) : READ_EVERY_MS;
        known = text;
      });
      await sleep(pause, AbortSignal.any([signal, news.signal]));
    }
  }

  #add(event: DialogEvent): void {
    const last = this.events.at(-1);
    if (last?.[0] && isDelta(last[0]) && isDelta(event)) last.push(event);
    else this.events.push([event]);
    this.requestUpdate();
  }

  protected override render(): unknown {
    const { run, events } = this;
    if (!run) return this.alert();
    const { input_tokens, output_tokens } = run.total_usage;
    const milliseconds =
      run.finished_at && Date.parse(run.finished_at) - Date.parse(run.created_at);
    return html`
      ${this.alert()}
      <dl class="facts">
        ${fact("Status", run.status.replaceAll("_", " "))}
        ${fact("Time", typeof milliseconds === "number" ? duration(milliseconds / 1000) : "…")}
        ${fact("Tokens in", input_tokens.toLocaleString())}
        ${fact("Tokens out", output_tokens.toLocaleString())}
        ${run.total_cost === null ? nothing : fact("Cost", amount(run.total_cost))}
      </dl>
      ${keyed(run.id, timeline(run))}
      ${fold(count(events.flat().length, "event"), () => events.map(eventRow))}
      <p class="quiet"><small>Run ${run.id}</small></p>
    `;
  }
}

const isDelta = ({ type }: DialogEvent): boolean => type.endsWith(".delta");

function eventRow(events: DialogEvent[]): unknown {
  const [first] = events;
  return events.length === 1
    ? foldedCode(`${first?.seq} ${first?.type}`, first)
    : foldedCode(`${first?.seq} to ${events.at(-1)?.seq}: ${events.length} deltas`, events);
}

function fact(name: string, value: unknown): unknown {
  return html`<div>
    <dt>${name}</dt>
    <dd>${value}</dd>
  </div>`;
}
