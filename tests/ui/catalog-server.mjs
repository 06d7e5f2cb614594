// An MCP server on the official SDK, whose one resource is the text given as its argument.
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const http = createServer(async (request, response) => {
  if (request.headers["x-key"] !== "catalog-key") return response.writeHead(403).end();
  const server = new McpServer({ name: "catalogs", version: "1.0.0" });
  server.registerResource("shop", "a2ui://shop", {}, (uri) => ({
    contents: [{ uri: uri.href, text: process.argv[2] }],
  }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  return transport.handleRequest(request, response);
});

http.listen(0, "127.0.0.1", () => {
  console.error(`listening on http://127.0.0.1:${http.address().port}/mcp`);
});
