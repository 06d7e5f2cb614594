import { html } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";

import type { ComponentSchema, Drawable } from "./catalogs.js";
import { drawing } from "./drawing.js";
import { foldedCode } from "./fold.js";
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
    const ids = this.catalogs.map(({ id, name }) => [id, name] as const);
    const components = Object.entries(catalog.schemas);
    return html`${picker("Catalog", ids, catalog.id, (id) => (this.chosen = id))}
      ${quiet(catalog.id)}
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
    ${foldedCode("Schema", rest)}
  </li>`;
}

/** Three rows with each field that the example's own strings could name. */
function sampleRows(words: ReadonlySet<string>): object[] {
  return [3, 5, 4].map((value) => Object.fromEntries([...words].map((word) => [word, value])));
}

/** An example names children and data that it does not bring, so samples stand in for them. */
function drawn({ id: catalogId, elements }: Drawable, name: string, example: object): unknown {
  const [words, bound] = [new Set<string>(), new Map<string, string>()];
  const root = JSON.parse(JSON.stringify(example), (key, value) => {
    if (key === "url" && name !== "Link") return ["Image", "Gallery"].includes(name) ? PICTURE : "";
    if (typeof value === "string" && value !== "root") words.add(value);
    if (typeof value?.path === "string") bound.set(value.path, key);
    return value;
  });
  if (root.children?.length === 0) return quiet("With no children, it draws nothing.");
  const sample = (key: string, path: string): unknown => {
    if (["children", "rows", "items"].includes(key)) return sampleRows(words);
    if (key === "tags") return ["One", "Two"];
    if (name === "Icon") return "star";
    // An input is best shown empty.
    return key === "value" && name !== "Metric" ? undefined : `[${path}]`;
  };
  const components = [
    { ...root, id: "root", component: name },
    ...[...words].map((id) => ({ id, component: "Text", text: id })),
  ];
  const message = (kind: string, body: object): Record<string, unknown> => ({
    version: "v0.9.1",
    [kind]: { surfaceId: "example", ...body },
  });
  const data = [...bound].map(([path, key]) => ({ path, value: sample(key, path) }));
  return drawing(elements, [
    message("createSurface", { catalogId }),
    ...data.filter(({ value }) => value).map((body) => message("updateDataModel", body)),
    message("updateComponents", { components }),
  ]);
}
