// Draws the A2UI that it is handed, with no dialog around it: `?framework=react&locale=de`.

import { SurfaceRenderer } from "../../../client/src/chat/renderer.ts";
import { Localization } from "../../../client/src/labels/index.ts";

const { framework = "lit", ...settings } = Object.fromEntries(new URLSearchParams(location.search));
const localization = new Localization(settings);
const { catalogs, mount } = await (framework === "lit" ? import("./lit.js") : import("./react.js"));
const [actions, errors] = [[], []];
const renderer = new SurfaceRenderer(catalogs, {
  localization,
  onAction: (action) => actions.push(action),
  onError: (error) => errors.push(error),
});

async function upload(file) {
  if (file.size === 0) throw new Error("The file is empty.");
  return file.name;
}

const show = mount(document.querySelector("main"), { localization, upload });

window.stage = {
  actions,
  errors,
  edits: () => renderer.dataModels(),
  apply(messages) {
    for (const message of messages) renderer.apply(message);
    show([...renderer.surfaces.values()]);
  },
  clear() {
    renderer.reset();
    show([]);
  },
};
