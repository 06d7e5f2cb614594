import "../../../client/src/lit/surface.ts";

import { A2uiLitElement } from "@a2ui/lit/v0_9";
import { ContextProvider } from "@lit/context";
import { html, render } from "lit";
import { z } from "zod";

import { basicCatalog, extendRichCatalog, richCatalog } from "../../../client/src/lit/catalog.ts";
import { localizationContext } from "../../../client/src/lit/localization.ts";

/** A project's own component, with one of ours inside its shadow root. */
const api = { name: "Frame", schema: z.object({ child: z.string() }) };
class Frame extends A2uiLitElement {
  api = api;
  render() {
    return html`<blockquote>${this.renderNode(this.controller.props.child)}</blockquote>`;
  }
}

const own = extendRichCatalog("own", [{ ...api, tagName: "own-frame", element: Frame }]);
export const catalogs = [richCatalog, basicCatalog, own];

export function mount(main, { localization, upload }) {
  new ContextProvider(main, { context: localizationContext, initialValue: localization });
  const draw = (one) =>
    html`<surfaced-surface .surface=${one} .upload=${upload}></surfaced-surface>`;
  return (surfaces) => render(surfaces.map(draw), main);
}
