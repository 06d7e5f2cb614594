// The shop with a key: the real Codex program, with a local double in the place of its model.

import { once } from "node:events";
import { createServer } from "node:http";

import { expect } from "@playwright/test";

import { button, cardNames, cards, lastTurn, press, test, type } from "./fixtures.mjs";

/** Starts the shop on Codex. `next()` gives the model's next turn, for the test to play. */
async function startWithModel(startShop) {
  const model = createServer().listen(0, "127.0.0.1").unref();
  await once(model, "listening");
  await startShop({
    OPENAI_API_KEY: "for-the-double",
    SURFACED_AGENTS__SHOP__BASE_URL: `http://127.0.0.1:${model.address().port}/v1`,
  });
  return async function next() {
    const [request, response] = await once(model, "request");
    request.resume();
    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (type, fields) =>
      response.write(`data: ${JSON.stringify({ type: `response.${type}`, ...fields })}\n\n`);
    const end = (item) => {
      send("output_item.done", { item });
      send("completed", { response: { id: "r" } });
      response.end();
    };
    const message = (content) => ({ type: "message", id: "m", role: "assistant", content });
    let text = "";
    return {
      write(delta) {
        if (!text) send("output_item.added", { item: message([]) });
        text += delta;
        send("output_text.delta", { item_id: "m", delta });
      },
      finish: () => end(message([{ type: "output_text", text }])),
      call(name, input) {
        const call = { call_id: name, namespace: "mcp__app", name };
        end({ type: "function_call", ...call, arguments: JSON.stringify(input) });
      },
    };
  };
}

test("with a key Codex runs the shop, and shows a tool's lamps by naming a view", async ({
  page,
  startShop,
}) => {
  const next = await startWithModel(startShop);
  await expect(page.getByText("every lamp and price is made up")).toContainText("Codex answers");

  const [first] = await Promise.all([next(), type(page, "Something to stand by the sofa")]);
  first.call("search_lamps", { filters: { kinds: ["floor"] } });
  const second = await next();
  second.write("Two would do.\n<ui lamps>\nlamp_list {$1}\n</ui>");
  second.finish();
  await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
  await expect(cardNames(page)).toHaveText(["Willow", "Stilt"]);

  // The double answers nothing more, so this click cannot have used it.
  await press(page, button(cards(page).last(), "Details"));
  await expect(lastTurn(page)).toContainText("Oak and cotton");
});

test("the first card is visible while Codex is still writing the second", async ({
  page,
  startShop,
}) => {
  const next = await startWithModel(startShop);

  const [model] = await Promise.all([next(), type(page, "Compare two lamps")]);
  model.write("<ui pair>\nGrid\n Card\n  ## Heron\n Card\n  ## Wr");
  await expect(cardNames(page)).toHaveText(["Heron"]);
  await expect(cards(page).first()).toBeInViewport();
  await expect(page.getByRole("status")).toHaveText("Working…");

  model.write("en\n</ui>");
  model.finish();
  await expect(cardNames(page)).toHaveText(["Heron", "Wren"]);
  await expect(lastTurn(page)).toHaveAttribute("data-status", "completed");
});
