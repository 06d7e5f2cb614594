// An MCP server behind the official SDK's OAuth middleware. Anyone may open a session and list its
// tools, so a bad token shows only at the call. Usage: oauth-mcp.mjs ISSUER SECRET

import { once } from "node:events";

import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import {
  getOAuthProtectedResourceMetadataUrl,
  mcpAuthMetadataRouter,
} from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const [issuer, client_secret] = process.argv.slice(2);
const oauthMetadata = await (await fetch(`${issuer}/.well-known/openid-configuration`)).json();
const app = createMcpExpressApp();
const http = app.listen(0, "127.0.0.1");
await once(http, "listening");
const resourceServerUrl = new URL(`http://127.0.0.1:${http.address().port}/mcp`);

async function verifyAccessToken(token) {
  const body = new URLSearchParams({ token, client_id: "billing", client_secret });
  const reply = await fetch(oauthMetadata.introspection_endpoint, { method: "POST", body });
  const { active, sub, aud, exp } = await reply.json();
  if (!active || aud !== resourceServerUrl.href) throw new InvalidTokenError("Not for this server");
  return { token, clientId: "surfaced", scopes: [], expiresAt: exp, extra: { user: sub } };
}

const authenticate = requireBearerAuth({
  verifier: { verifyAccessToken },
  resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(resourceServerUrl),
});
const OPEN = ["initialize", "notifications/initialized", "tools/list"];

async function serve(request, response) {
  const server = new McpServer({ name: "notes", version: "1" });
  server.registerTool("who", {}, ({ authInfo }) => ({
    content: [],
    structuredContent: authInfo.extra,
  }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
}

app.use(mcpAuthMetadataRouter({ oauthMetadata, resourceServerUrl, scopesSupported: ["openid"] }));
app.post("/mcp", (request, response, next) =>
  OPEN.includes(request.body.method) ? next() : authenticate(request, response, next),
);
app.post("/mcp", (request, response, next) => void serve(request, response).catch(next));
console.error(`listening on ${resourceServerUrl.origin}`);
