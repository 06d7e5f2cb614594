import { A2uiLitElement, type LitComponentApi } from "@a2ui/lit/v0_9";
import { CommonSchemas } from "@a2ui/web_core/v0_9";
import { css, html } from "lit";
import { z } from "zod";

import type { AgentInfo } from "../src/index.js";
import {
  basicCatalog,
  type ComponentCatalog,
  extendRichCatalog,
  richCatalog,
} from "../src/lit/index.js";
import { client } from "./view.js";

export interface ComponentSchema {
  description?: string;
  "x-examples"?: { valid?: object[] };
}

/** A server's catalog, with the elements that draw it here. */
export interface Drawable {
  id: string;
  name: string;
  schemas: Record<string, ComponentSchema>;
  elements: ComponentCatalog;
}

const OWN_COMPONENTS = "/console/components.js";

/** The elements of the module that `console.components` names. */
export async function loadOwnComponents(): Promise<LitComponentApi[]> {
  try {
    // A module is loaded once for each address.
    const { default: define } = await import(/* @vite-ignore */ `${OWN_COMPONENTS}?${Date.now()}`);
    const own: LitComponentApi[] = define({ A2uiLitElement, CommonSchemas, css, html, z });
    // A tag's name can be taken only once in a page.
    return own.map((one) => ({ ...one, tagName: unusedTag(one.tagName) }));
  } catch (error) {
    const file = "components.js, the file that console.components names, cannot be loaded";
    throw new Error(`${file}. ${String(error)}`, { cause: error });
  }
}

let renamed = 0;
const unusedTag = (tag: string): string => (customElements.get(tag) ? `${tag}-${++renamed}` : tag);

/** A project's own come first, then rich, and then basic. */
export async function loadCatalogs(
  agents: AgentInfo[],
  own: LitComponentApi[],
): Promise<Drawable[]> {
  const elements = new Map(own.map((component) => [component.name, component]));
  const pages = await Promise.all(agents.map(({ name }) => client.listCatalogs(name)));
  const offered = new Map(pages.flatMap(({ items }) => items).map((one) => [one.id, one]));
  const rank = ({ id }: { id: string }): number => [richCatalog.id, basicCatalog.id].indexOf(id);
  const sorted = [...offered.values()].toSorted((a, b) => rank(a) - rank(b));
  return sorted.map(({ id, name: catalogName, document }) => {
    const schemas = (document as { components: Drawable["schemas"] }).components;
    // A catalog that extends only basic may have a Table of its own, which ours cannot draw.
    const isRich = [...richCatalog.components.keys()].every((name) => name in schemas);
    const { components: builtIn } = isRich ? richCatalog : basicCatalog;
    const added = Object.keys(schemas).filter((name) => !builtIn.has(name));
    for (const name of added) {
      if (!elements.has(name)) {
        elements.set(name, standIn(name, `console-stand-in-${++renamed}`));
      }
    }
    const used = [...own, ...added.flatMap((name) => elements.get(name) ?? [])];
    return { id, name: catalogName, schemas, elements: extendRichCatalog(id, used) };
  });
}

/** Shows a component that has no element by its name and properties. */
function standIn(name: string, tagName: string): LitComponentApi {
  const api = { name, schema: z.object({}).passthrough() };
  class StandIn extends A2uiLitElement<typeof api> {
    static override styles = css`
      code {
        display: block;
        padding: 0.5rem;
        border: 1px dashed;
        border-radius: 6px;
        font-size: 0.8rem;
      }
    `;

    protected override readonly api = api;

    protected override render(): unknown {
      return html`<code><b>${name}</b> ${JSON.stringify(this.controller.props)}</code>`;
    }
  }
  return { ...api, tagName, element: StandIn };
}
