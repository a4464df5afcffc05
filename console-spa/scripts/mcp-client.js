// Makes one call with the official MCP client and prints its result, for the trials.
// Usage: INTERLOCK_URL=... INTERLOCK_TOKEN=... node mcp-client.js [TOOL ARGUMENTS]; with no tool, it lists them.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [name, input] = process.argv.slice(2);
const client = new Client({ name: "interlock-trial", version: "1" });
await client.connect(
  new StreamableHTTPClientTransport(new URL("/mcp", process.env.INTERLOCK_URL), {
    requestInit: { headers: { Authorization: `Bearer ${process.env.INTERLOCK_TOKEN}` } },
  }),
);
console.log(JSON.stringify(name ? await client.callTool({ name, arguments: JSON.parse(input) }) : await client.listTools()));
await client.close();
