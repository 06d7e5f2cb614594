import { html, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";

import type { AgentInfo, Space, SpaceMessage, SpaceNode } from "../src/index.js";
import { sleep } from "../src/transport.js";
import { client, code, picker, quiet, View } from "./view.js";

const PAGE = 50;
/** A stream for each agent would use up the browser's connections. */
const LOOK_FOR_FAILURES_MS = 2000;

/** A space's nodes, and its messages as they come. */
@customElement("spaces-view")
export class SpacesView extends View {
  @property({ attribute: false }) agents: AgentInfo[] = [];
  @property({ attribute: false }) spaceId?: string;
  @state() private spaces: Space[] = [];
  @state() private nodes: SpaceNode[] = [];
  /** Newest first. */
  @state() private messages: SpaceMessage[] = [];
  @state() private older: string | null = null;
  /** The agents whose latest run has failed, and why. */
  @state() private failures: { node: SpaceNode; reason: string }[] = [];
  #following?: AbortController;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#following?.abort();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (this.hasUpdated && !changed.has("spaceId")) return;
    this.#following?.abort();
    const { signal } = (this.#following = new AbortController());
    [this.nodes, this.messages, this.failures, this.older] = [[], [], [], null];
    void this.attempt(() => this.#follow(signal));
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const spaces: Space[] = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const { items, next } = await client.listSpaces({ limit: 200, cursor });
      spaces.push(...items);
      cursor = next ?? null;
    }
    this.spaces = spaces;
    const { spaceId: id } = this;
    if (!id || signal.aborted) return;
    const [nodes, latest] = await Promise.all([
      client.listNodes(id),
      client.listSpaceMessages(id, { limit: PAGE }),
    ]);
    if (signal.aborted) return;
    [this.nodes, this.messages, this.older] = [nodes.items, latest.items, latest.next ?? null];
    void this.#watchAgents(signal);
    const after = latest.items[0]?.seq ?? 0;
    for await (const { message } of client.spaceEvents(id, { after, signal })) {
      this.messages = [message, ...this.messages];
    }
  }

  async #watchAgents(signal: AbortSignal): Promise<void> {
    const failureOf = async (node: SpaceNode): Promise<SpacesView["failures"]> => {
      if (!node.dialog_id) return [];
      const [run] = (await client.listRuns(node.dialog_id, { limit: 1 })).items;
      return run?.error ? [{ node, reason: run.error.message }] : [];
    };
    while (!signal.aborted) {
      await this.attempt(async () => {
        const failures = (await Promise.all(this.nodes.map(failureOf))).flat();
        if (!signal.aborted) this.failures = failures;
      });
      await sleep(LOOK_FOR_FAILURES_MS, signal);
    }
  }

  #showOlder(id: string, cursor: string): Promise<void> {
    return this.perform(async () => {
      const { items, next } = await client.listSpaceMessages(id, { limit: PAGE, cursor });
      if (id !== this.spaceId) return;
      [this.messages, this.older] = [[...this.messages, ...items], next ?? null];
    });
  }

  /** A form of one field, which is emptied once `work` has taken its text. */
  #form(label: string, verb: string, work: (text: string) => Promise<unknown>): unknown {
    const submit = (event: Event): Promise<void> => {
      event.preventDefault();
      const form = event.target as HTMLFormElement;
      return this.perform(() =>
        work(String(new FormData(form).get("text"))).then(() => form.reset()),
      );
    };
    return html`<form class="toolbar" @submit=${submit}>
      <input name="text" aria-label=${label} placeholder=${label} required />
      <button ?disabled=${this.working}>${verb}</button>
    </form>`;
  }

  #bind(spaceId: string, agent: string): Promise<void> {
    return this.perform(async () => {
      const { id } = await client.createDialog({ agent, title: `${agent} in a space` });
      const node = await client.addNode(spaceId, { kind: "agent", name: agent, dialog_id: id });
      this.nodes = [...this.nodes, node];
    });
  }

  protected override render(): unknown {
    const spaces = this.spaces.map(({ id, name }) => [id, name] as const);
    const open = (id: string): unknown => (location.hash = `spaces/${id}`);
    const create = async (name: string): Promise<unknown> =>
      open((await client.createSpace(name)).id);
    return html`<div class="toolbar">
        ${picker("Space", [["", "Choose one"], ...spaces], this.spaceId ?? "", open)}
        ${this.#form("A new space's name", "Create", create)}
      </div>
      ${this.alert()} ${this.spaceId ? this.#space(this.spaceId) : nothing}`;
  }

  #space(id: string): unknown {
    const node = ({ name, kind, dialog_id }: SpaceNode): unknown =>
      html`<li>
        ${dialog_id ? html`<a href="#chat/${dialog_id}">${name}</a>` : name} <small>${kind}</small>
      </li>`;
    const failure = ({
      node: { name, dialog_id },
      reason,
    }: SpacesView["failures"][number]): unknown =>
      html`<p class="problem">
        <a href="#chat/${dialog_id}">${name}</a> could not answer. ${reason}
      </p>`;
    const { older } = this;
    const absent = this.agents.filter(
      ({ name, builtins }) =>
        builtins.includes("spaces") && !this.nodes.some((n) => n.name === name),
    );
    return html`<h2>Nodes</h2>
      <ul class="chips" aria-label="Nodes">
        ${this.nodes.map(node)}
      </ul>
      ${absent.map(({ name }) => html`<button ?disabled=${this.working} @click=${() => this.#bind(id, name)}>Add ${name}</button>`)}
      <h2>Messages</h2>
      ${this.#form("Message to all", "Post", (content) => client.post(id, { content }))}
      ${this.failures.map(failure)} ${this.messages.length ? nothing : quiet("None yet.")}
      <ol class="cards" aria-label="Messages" reversed>
        ${repeat(this.messages, ({ seq }) => seq, messageItem)}
      </ol>
      ${older ? html`<button ?disabled=${this.working} @click=${() => this.#showOlder(id, older)}>Show older</button>` : nothing}`;
  }
}

function messageItem({ seq, sender, to, type, references, content }: SpaceMessage): unknown {
  const about = [
    to.length > 0 && `to ${to.join(", ")}`,
    type,
    references.length > 0 && `on ${references.map((earlier) => `#${earlier}`).join(", ")}`,
  ];
  return html`<li>
    <p><b>#${seq} ${sender}</b> <small>${about.filter(Boolean).join(" · ")}</small></p>
    ${typeof content === "string" ? html`<p>${content}</p>` : code(content)}
  </li>`;
}
