import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, test } from "./harness";
import { built, Program } from "./harness/processes";

test("the official MCP client works the backlog over stdio and HTTP, and the open window follows", async ({
  world,
  app,
  page,
}) => {
  world.init();
  await app.launch();
  const options = { cwd: world.repo, env: world.env };
  const server = new Program(built("downbeat"), ["serve", "--json"], options);
  const { url, token } = JSON.parse(await server.firstLine());
  const transports = {
    stdio: new StdioClientTransport({ command: built("downbeat"), args: ["mcp"], ...options }),
    http: new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: { Authorization: `Bearer ${token}` } },
    }),
  };
  try {
    for (const [name, transport] of Object.entries(transports)) {
      const client = new Client({ name, version: "1" });
      await client.connect(transport);
      expect(client.getServerVersion()?.name).toBe("downbeat");
      expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual(
        expect.arrayContaining(["list_tickets", "search_tickets", "get_ticket", "claim_ticket", "apply_plan"]),
      );
      const call = (tool: string, args: Record<string, unknown>) => client.callTool({ name: tool, arguments: args });
      const title = `Sent over ${name}`;
      const { key } = (await call("create_ticket", { title })).structuredContent as { key: string };
      await expect(page.locator(`[data-status=todo] [data-key="${key}"]`)).toContainText(title);

      await call("claim_ticket", { key });
      await expect(page.locator(`[data-status=in_progress] [data-key="${key}"]`)).toBeVisible();
      expect(await call("update_ticket", { key, baseVersion: 1, title: "Late" })).toMatchObject({
        isError: true,
        content: [{ text: expect.stringContaining("Read it again") }],
      });
      expect((await call("search_tickets", { query: name })).structuredContent).toMatchObject({ tickets: [{ key }] });
      await client.close();

      const [run] = world.cli<{ id: string; author: { name: string } }[]>("runs");
      expect(run?.author.name).toBe(name);
      expect(world.cli("undo", run?.id ?? "")).toMatchObject({ reverted: 1, kept: 0 });
      await expect(page.locator(`[data-key="${key}"]`)).toHaveCount(0);
    }
  } finally {
    await server.stop();
  }
});
