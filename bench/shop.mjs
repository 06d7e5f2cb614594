// The made-up lamps, the fixed reply, and a server for the tools and a stand-in model.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const BASIC = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
const list = JSON.parse(readFileSync(new URL("project/views/lamp_list.json", import.meta.url)));

const lamps = Array.from({ length: 20 }, (_, index) => ({
  id: `lamp-${index}`,
  name: `Lamp No. ${index + 1}`,
  price: 49 + 7 * index,
  image: `/lamps/${index}.svg`,
  about: `A steel desk lamp, ${30 + index} cm tall, with a linen shade and warm light.`,
}));

export const block = (messages) => `<a2ui-json>${JSON.stringify(messages)}</a2ui-json>`;

const message = (kind, body) => ({ version: "v0.9.1", [kind]: { surfaceId: "lamps", ...body } });

/** About 3 KB: 12 components and 10 rows of data. */
export const REPLY = `Here are the desk lamps that I found.\n${block([
  message("deleteSurface"),
  message("createSurface", { catalogId: BASIC }),
  message("updateComponents", { components: list.components }),
  message("updateDataModel", { path: "/", value: { lamps: lamps.slice(0, 10) } }),
])}`;

/** Something that only a whole reply holds. */
export const PROOF = lamps[9].name;

export const BY_REFERENCE = block({
  showView: { view: "lamp_list", surfaceId: "lamps", data: { lamps: { $step: 1 } } },
});

const LIST_CALL = {
  index: 0,
  id: "1",
  type: "function",
  function: { name: "list_lamps", arguments: "{}" },
};

export async function openShop() {
  const shop = { modelCalls: 0 };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (request.url === "/list_lamps") return response.end(JSON.stringify(lamps));
    if (request.url === "/get_lamp") {
      return response.end(JSON.stringify(lamps.find(({ id }) => id === body.arguments.id)));
    }
    shop.modelCalls++;
    const choice =
      body.messages.at(-1).role === "tool"
        ? { delta: { content: BY_REFERENCE }, finish_reason: "stop" }
        : { delta: { tool_calls: [LIST_CALL] }, finish_reason: "tool_calls" };
    response.setHeader("content-type", "text/event-stream");
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(shop, { url: `http://127.0.0.1:${server.address().port}` });
}
