// pi runs every tool without asking. This extension asks Downbeat first, and adds Downbeat's tools and instructions.
import { readFileSync, rmSync } from "node:fs";

export default function (pi) {
  const settingsFile = process.env.DOWNBEAT_PI_SETTINGS;
  const { marker, instructions, server, url, token } = JSON.parse(readFileSync(settingsFile, "utf8"));

  pi.on("tool_call", async (event, ctx) => {
    const request = JSON.stringify({ id: event.toolCallId, tool: event.toolName, input: event.input });
    const answer = await ctx.ui.input(marker + request, "", { signal: ctx.signal });
    if (answer !== marker) return { block: true, reason: answer || "The request was withdrawn." };
  });
  pi.on("before_agent_start", (event) => ({ systemPrompt: `${event.systemPrompt}\n\n${instructions}` }));
  if (url) pi.registerMcpServer(server, { url, exposure: "direct", headers: { Authorization: `Bearer ${token}` } });

  // This takes the token off the disk, and shows Downbeat that the guard is in place.
  rmSync(settingsFile);
}
