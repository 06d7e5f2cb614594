// A Chat Completions server on loopback, in place of a remote model.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * `decide({ model, prompt, system, request, results })` gives a text, or `[tool, arguments]`, now or
 * later. `prompt` is all that it was sent, `request` is the turn's own text, and `results` are those
 * of its tool calls so far. With `{ partial }` it sends that text and then stalls, or with
 * `isCutOff` too, ends as at its limit of tokens. With `{ status, error }` it refuses the request.
 */
export async function startModel(decide) {
  const server = createServer(async (incoming, response) => {
    const { model, messages } = await json(incoming);
    const of = (role) => messages.filter((message) => message.role === role);
    const textOf = ({ content }) => content?.map?.(({ text }) => text).join("\n") ?? content;
    const said = of("user").map(textOf);
    const answer = await decide({
      model,
      prompt: messages.map(textOf).join("\n"),
      system: textOf(messages[0]),
      request: said.slice(said.findLastIndex((text) => text.includes("# Date\n"))).join("\n"),
      results: of("tool").map(({ content }) => JSON.parse(content)),
    });
    if (answer.status) {
      response.writeHead(answer.status, { "content-type": "application/json" });
      return response.end(JSON.stringify({ error: answer.error }));
    }
    const isCall = Array.isArray(answer);
    const call = { name: answer[0], arguments: JSON.stringify(answer[1]) };
    const delta = isCall
      ? {
          tool_calls: [
            { index: 0, id: `call${messages.length}`, type: "function", function: call },
          ],
        }
      : { content: answer.partial ?? answer };
    const finish_reason = isCall ? "tool_calls" : answer.isCutOff ? "length" : "stop";
    const chunks = [
      { choices: [{ index: 0, delta }] },
      { choices: [{ index: 0, delta: {}, finish_reason }] },
      { choices: [], usage: { prompt_tokens: 1200, completion_tokens: 34, total_tokens: 1234 } },
    ];
    response.setHeader("content-type", "text/event-stream");
    const frames = [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"];
    const events = frames.map((data) => `data: ${data}\n\n`);
    if (answer.partial && !answer.isCutOff) response.write(events[0]);
    else response.end(events.join(""));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/v1`;
}
