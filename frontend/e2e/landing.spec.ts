import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "./harness";

test.use({ agents: ["claude-code"] });

const request = { number: 7, html_url: "https://host.invalid/7", state: "open", head: { sha: "abc" } };
const answers: Record<string, unknown> = {
  "commits/abc/check-runs": {
    check_runs: [{ name: "lint", conclusion: "failure", output: { summary: "No semicolon" } }],
  },
  "commits/abc/status": { statuses: [{ context: "deploy", state: "success" }] },
  "pulls/7/comments": [{ id: 1, body: "Rename this", path: "cart.js", line: 1, user: { login: "reviewer" } }],
};

test("try a ticket's dev server, push it for review, and send the feedback to the agent", async ({
  app,
  page,
  world,
}) => {
  // The real gh talks to this stand-in for GitHub.
  let opened = false;
  const host = createServer(({ method, url = "" }, response) => {
    const path = url.replace("/repos/acme/shop/", "").split("?")[0] ?? "";
    opened ||= method === "POST";
    const pulls = method === "POST" ? request : opened ? [request] : [];
    response
      .setHeader("Content-Type", "application/json")
      .end(JSON.stringify(path === "pulls" ? pulls : (answers[path] ?? [])));
  }).listen(join(world.dir, "host"));
  await once(host.unref(), "listening");
  mkdirSync(join(world.dir, "home/.config/gh"), { recursive: true });
  writeFileSync(join(world.dir, "home/.config/gh/config.yml"), `http_unix_socket: ${world.dir}/host\n`);
  world.env.GH_TOKEN = "made-up";

  world.write(".downbeat/config.yaml", "dev:\n  - echo serving on $PORT; cat\n");
  world.commit("Add the dev command");
  world.git("clone", "--bare", ".", join(world.dir, "origin"));
  world.git("config", `url.${world.dir}/origin.insteadOf`, "git@github.localhost:acme/shop.git");
  world.git("remote", "add", "origin", "git@github.localhost:acme/shop.git");
  world.git("fetch", "origin");
  world.init();
  world.tickets("Guest cart");
  await world.script("Work on SHOP-1", [{ write: "cart.js", content: "one\n" }]);
  await world.script("Rename this", [{ text: "Renamed it." }]);
  world.cli("start", "SHOP-1", "--allow", "all");
  await app.launch();
  await app.press("Settings");
  await app.pick(/^Landing/, "Lands on GitHub");
  await page.keyboard.press("Control+1");
  await app.card("SHOP-1").click();

  await app.press("Run");
  const dev = page.getByRole("region", { name: "Dev server" });
  await expect(dev).toContainText(/localhost:(\d+).*serving on \1/);
  await app.press("Push for review");
  const review = page.getByRole("region", { name: "Pull request" });
  await expect(review).toContainText(/Request 7.*1 check failed.*1 passed.*Rename this/);
  expect(world.git("show", "origin/shop-1-guest-cart:cart.js")).toBe("one");

  await app.press("Send to the agent");
  await expect(app.panel.getByRole("log")).toContainText("Renamed it.");
  expect(await world.lastRequest()).toContain("No semicolon");
  await expect(review).not.toContainText("Rename this");
  await app.press("Stop the dev server");
  await expect(dev).toBeHidden();
});
