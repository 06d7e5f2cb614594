// An HTTP tool and an MCP server that ask an OpenID provider whose token they were sent, and that
// are careless enough to quote it. Usage: own-tools.mjs ISSUER SECRET

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const [issuer, client_secret] = process.argv.slice(2);
const sessions = new Map();

async function callerOf({ headers }) {
  if (headers["x-api-key"] === client_secret) return { user: "the operator" };
  const token = headers.authorization?.replace("Bearer ", "") ?? "none";
  const body = new URLSearchParams({ token, client_id: "billing", client_secret });
  const reply = await fetch(`${issuer}/token/introspection`, { method: "POST", body });
  const { active, sub, aud } = await reply.json();
  console.error(`was sent ${token}`);
  return active ? { user: sub, audience: aud, token } : undefined;
}

/** A session answers for whoever opened it. */
async function openSession(caller) {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
    onsessionclosed: () => console.error(`closed a session of ${caller.user}`),
  });
  const server = new McpServer({ name: "own", version: "1" });
  server.registerTool("who", {}, () => ({ content: [], structuredContent: caller }));
  await server.connect(transport);
  return transport;
}

const http = createServer(async (request, response) => {
  const caller = await callerOf(request);
  if (!caller) return response.writeHead(401).end();
  if (request.url !== "/mcp")
    return response.setHeader("content-type", "application/json").end(JSON.stringify(caller));
  const transport = sessions.get(request.headers["mcp-session-id"]) ?? (await openSession(caller));
  await transport.handleRequest(request, response);
});
http.listen(0, "127.0.0.1", () => {
  console.error(`listening on http://127.0.0.1:${http.address().port}`);
});
