import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, keys, test } from "./harness";

test.use({ agents: ["claude-code"] });

test("natively: add a model, ask about this ticket, steer, answer, switch to Claude Code, and save a playbook", async ({
  native,
  world,
}) => {
  world.env.MODEL_KEY = "made-up";
  world.init();
  world.tickets("Coupons ignore letter case");
  await world.script("Is this ticket ready", [
    { text: "Reading it." },
    { hold: "steer" },
    { tool: "get_ticket", args: { key: "SHOP-1" } },
  ]);
  await world.script("gift cards too", [
    { tool: "ask_person", args: { question: "Which cards?", options: ["Paper", "Digital"] } },
  ]);
  await world.script("Digital", [{ text: "Digital cards it is." }]);
  await native.launch();

  for (const name of ["Settings", "Models", "Add a model"]) await native.click(name);
  await native.fill("Address", world.modelUrl);
  await native.type("Model id", "scripted");
  await native.click("Take the key");
  await native.fill("Environment variable", "MODEL_KEY");
  await native.click("Add");
  await native.sees("MODEL_KEY", "Models");

  await native.press(keys.control, "1");
  for (const name of ["SHOP-1", "Agent:", "Built-in model"]) await native.click(name);
  await native.sees("Built-in model", "Agent");
  await native.type("Message", `Is this ticket ready?${keys.enter}`);
  await native.sees("Reading it.", "Transcript");
  expect(await world.lastRequest()).toContain("Coupons ignore letter case");

  await native.type("Message", `Think of gift cards too${keys.enter}`);
  await native.sees("Sent, not read yet", "Queued messages");
  await world.release("steer");
  await native.click("Digital");
  await native.sees("Digital cards it is.", "Transcript");
  expect(await native.text("Transcript")).toMatch(
    /Reading it.*Get ticket.*gift cards too\s+during the run.*Which cards\?/s,
  );

  await world.script("Carry on", [{ text: "I know where we were." }]);
  for (const name of ["Agent:", "Claude Code"]) await native.click(name);
  await native.sees("Claude Code", "Agent");
  await native.type("Message", `Carry on${keys.enter}`);
  await native.sees("I know where we were.", "Transcript");
  expect(await world.lastRequest()).toMatch(/gift cards too.*Digital cards it is/s);
  await expect.poll(() => native.text()).not.toContain("1 running");

  world.write(
    ".downbeat/playbooks/pricing/SKILL.md",
    "---\nname: pricing\ndescription: When a price changes\n---\nAsk finance.\n",
  );
  await world.script("One more", [{ text: "Noted." }]);
  await native.type("Message", `One more thing${keys.enter}`);
  await native.sees("Noted.", "Transcript");
  expect(await world.lastRequest()).toContain("When a price changes");
});

test("messages sent before the agent can read them are edited, removed, and delivered once", async ({
  app,
  page,
  world,
}) => {
  const go = join(world.dir, "go");
  world.write(".downbeat/config.yaml", `setup:\n  - until test -e ${go}; do sleep 0.05; done\n`);
  world.commit("Add a slow set-up");
  world.init();
  world.tickets("Coupons");
  await world.script("Use tabs", [{ text: "Tabs it is." }]);
  await app.launch();
  await app.card("SHOP-1").click();
  await app.press("Start");
  await expect(app.panel.getByRole("button", { name: "Stop" })).toBeVisible();
  await app.send("Use spaces");
  await app.send("Never mind this");
  const queued = page.getByRole("list", { name: "Queued messages" }).getByRole("listitem");
  await queued.nth(1).getByRole("button", { name: "Remove" }).click();
  await expect(queued).toHaveCount(1);
  await app.press("Edit queued message");
  await page.getByRole("dialog").getByRole("textbox").fill("Use tabs");
  await app.press("Save");
  await expect(queued).toHaveText([/Use tabs/]);

  writeFileSync(go, "");
  await expect(app.panel).toContainText("Tabs it is.");
  await expect(queued).toHaveCount(0);
  expect((await world.lastRequest()).match(/Use tabs|Use spaces|Never mind this/g)).toEqual(["Use tabs"]);
});
