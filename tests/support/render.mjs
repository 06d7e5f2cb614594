// Feeds a file of A2UI messages to the official processor, and prints the surfaces that it holds.
import { readFileSync } from "node:fs";
import { MessageProcessor } from "a2ui-reference/v0_9";
import { basicCatalog } from "a2ui-reference/v0_9/basic_catalog";

const processor = new MessageProcessor([basicCatalog]);
for (const message of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  processor.processMessages([message]);
}

const surfaces = {};
for (const [id, { componentsModel, dataModel }] of processor.model.surfacesMap) {
  const components = [...componentsModel.entries].map(([name, { properties }]) => [
    name,
    properties,
  ]);
  surfaces[id] = { components: Object.fromEntries(components), data: dataModel.get("/") };
}
console.log(JSON.stringify(surfaces));
