import assert from "node:assert/strict";
import { test } from "node:test";

import { basicCatalog, SurfacedChat, SurfaceRenderer } from "@surfaced/client/react";
import { createElement } from "react";
import { renderToString } from "react-dom/server";

test("the chat renders on a server, which has no DOM", () => {
  const html = renderToString(
    createElement(SurfacedChat, { locale: "es", urlFragment: true }, "Hola"),
  );
  assert.match(html, /Hola.*Enviar/s);
});

test("a command carries only what the user has edited, with lists whole", () => {
  const renderer = new SurfaceRenderer([basicCatalog], { onAction() {}, onError: assert.fail });
  const apply = (kind, surfaceId, body) =>
    renderer.apply({ version: "v0.9.1", [kind]: { surfaceId, ...body } });
  for (const id of ["edited", "untouched"]) {
    apply("createSurface", id, { catalogId: basicCatalog.id });
    const value = { rows: [1, 2, 3], form: { name: "", note: "" }, answers: ["a", "b"] };
    apply("updateDataModel", id, { value });
  }

  renderer.surfaces.get("edited").dataModel.set("/form/name", "Ada").set("/answers/1", "c");

  assert.deepEqual(renderer.dataModels(), {
    edited: { form: { name: "Ada" }, answers: ["a", "c"] },
  });
});
