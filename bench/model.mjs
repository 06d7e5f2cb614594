// A Chat Completions double. A trial says how each message is to be answered.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const SCRIPT = /Follow script (\d+)\./g;
const CHUNK_START =
  '{"id":"chatcmpl-1","object":"chat.completion.chunk","created":1767225600,"model":"double"';

/** The config of an agent that the double answers for. More of its keys may follow. */
export const modelAgent = (name) => `
[agents.${name}]
adapter = "openai"
model = "double"
base_url = "{{model}}"
`;

export async function openModel() {
  const scripts = [];
  const model = {
    calls: 0,
    /** A message command, whose every model request is answered by `script(reply)`. */
    messageFor: (script) => ({
      type: "message",
      text: `Follow script ${scripts.push(script) - 1}.`,
    }),
  };
  const server = createServer(async (request, response) => {
    // A worker that is stopped may leave a request unfinished.
    const body = await json(request).catch(() => null);
    if (!body) return response.destroy();
    model.calls++;
    // A request for a repair ends with a message of the server's, which names none.
    const named = (message) => [...JSON.stringify(message).matchAll(SCRIPT)].at(-1)?.[1];
    const number = named(body.messages.findLast(named) ?? "");
    if (!number) return response.writeHead(400).end("No message names a script.");
    scripts[number](new Reply(response, body));
  });
  // The worker's pool decides when to close a connection, so that it never sends on a closing one.
  server.keepAliveTimeout = 0;
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }).unref(), "listening");
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}/v1` });
}

class Reply {
  constructor(response, { messages, tools }) {
    const lastMessage = messages.at(-1);
    this.systemPrompt = messages[0].content;
    this.request = lastMessage.content;
    this.hasTools = tools !== undefined;
    this.response = response;
    this.toolResult = lastMessage.role === "tool" ? lastMessage.content : undefined;
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  }

  /** Sends text at once. It frames the HTTP chunk itself, where Node would make four writes. */
  write(content) {
    const event = chunk({ content }, null);
    this.response.socket?.write(`${Buffer.byteLength(event).toString(16)}\r\n${event}\r\n`);
  }

  end(content) {
    this.#finish({ content }, "stop");
  }

  callTool(name, args = {}) {
    const call = {
      index: 0,
      id: "1",
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    };
    this.#finish({ tool_calls: [call] }, "tool_calls");
  }

  #finish(delta, reason) {
    this.response.end(`${chunk(delta, reason)}data: [DONE]\n\n`);
  }
}

function chunk(delta, reason) {
  const choice = JSON.stringify({ index: 0, delta, finish_reason: reason });
  return `data: ${CHUNK_START},"choices":[${choice}]}\n\n`;
}
