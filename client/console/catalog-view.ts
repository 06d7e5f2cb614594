import { html } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";

import { LitRenderer } from "../src/lit/index.js";
import type { ComponentSchema, Drawable } from "./catalogs.js";
import { code, picker, quiet, View } from "./view.js";

/** Stands in for an example's picture, whose address may be anywhere. */
const PICTURE = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 12"><path fill="#cdd9ec" d="M0 0h32v12H0z"/><path fill="#6f8fc0" d="m4 12 8-8 5 5 3-3 7 6z"/></svg>',
)}`;

/** Every component of a catalog, with each valid example drawn. */
@customElement("catalog-view")
export class CatalogView extends View {
  @property({ attribute: false }) catalogs: Drawable[] = [];
  @state() private chosen?: string;

  protected override render(): unknown {
    const catalog = this.catalogs.find(({ id }) => id === this.chosen) ?? this.catalogs[0];
    if (!catalog) return quiet("No agent offers a catalog.");
    const ids = this.catalogs.map(({ id }) => [id, id] as const);
    const components = Object.entries(catalog.schemas);
    return html`${picker("Catalog", ids, catalog.id, (id) => (this.chosen = id))}
      <ul class="cards gallery">
        ${keyed(
          catalog,
          components.map(([name, schema]) => card(catalog, name, schema)),
        )}
      </ul>`;
  }
}

function card(catalog: Drawable, name: string, schema: ComponentSchema): unknown {
  const { "x-examples": examples, ...rest } = schema;
  return html`<li>
    <h2>${name}</h2>
    ${quiet(schema.description ?? "")}
    ${examples?.valid?.map(
      (example) =>
        html`<figure>
          ${drawn(catalog, name, example)}
          <figcaption>${code(JSON.stringify(example))}</figcaption>
        </figure>`,
    )}
    <details>
      <summary>Schema</summary>
      ${code(rest)}
    </details>
  </li>`;
}

/** An example names children and data that it does not bring, so words stand in for them. */
function drawn({ id: catalogId, elements }: Drawable, name: string, example: object): unknown {
  const [words, data] = [new Set<string>(), new Map<string, unknown>()];
  const root = JSON.parse(JSON.stringify(example), (key, value) => {
    if (key === "url") return ["Image", "Gallery"].includes(name) ? PICTURE : "";
    if (typeof value === "string" && value !== "root") words.add(value);
    if (key === "children" && value.path) data.set(value.path, [{}, {}]);
    if (["text", "label"].includes(key) && value.path) data.set(value.path, `[${value.path}]`);
    return value;
  });
  const components = [
    { ...root, id: "root", component: name },
    ...[...words].map((id) => ({ id, component: "Text", text: id })),
  ];
  const renderer = new LitRenderer([elements], { onAction() {}, onError() {} });
  const apply = (kind: string, body: object): void =>
    renderer.apply({ version: "v0.9.1", [kind]: { surfaceId: "example", ...body } });
  try {
    apply("createSurface", { catalogId });
    for (const [path, value] of data) apply("updateDataModel", { path, value });
    apply("updateComponents", { components });
  } catch (error) {
    return html`<p class="problem">${String(error)}</p>`;
  }
  return html`<surfaced-surface .surface=${renderer.surfaces.get("example")}></surfaced-surface>`;
}
