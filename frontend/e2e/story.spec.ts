import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, keys, test } from "./harness";

test.use({ agents: ["claude-code"] });

test("from a folder to merged code, in the native window, and all still there after a restart", async ({
  native,
  world,
  display,
}) => {
  world.write(".downbeat/config.yaml", "setup:\n  - echo set-up ran here\n");
  world.commit("Add the set-up command");
  await world.script(
    "guest checkout",
    [{ text: "I will split this in two. " }, { tool: "create_ticket", args: { title: "Cart without a login" } }],
    [{ hold: "second" }, { tool: "create_ticket", args: { title: "Order lookup by email" } }],
    [{ text: "Both are on the board 🏴󠁧󠁢󠁳󠁣󠁴󠁿" }, { hold: "end" }],
  );
  await world.script(
    "Work on SHOP-1",
    [{ text: "Writing the cart. " }, { write: "cart.js", content: "export const guest = true;\n" }],
    [{ text: "Now a long think" }, { hold: "never" }],
  );
  await world.script("Continue where", [{ run: "git add cart.js" }], [{ text: "The cart is ready." }]);
  await native.launch();

  await test.step("pick a repository", async () => {
    await expect(async () => {
      await native.click("Choose a folder");
      await display.chooseInDialog("Choose a folder", world.repo);
      await expect
        .poll(() => native.text())
        .toMatch(/Choose who does the work|is not a git repository|There is no folder/);
      expect(await native.text()).toContain("Choose who does the work");
    }).toPass({ timeout: 60_000 });
    await native.sees("Ready");
    await native.sees("echo set-up ran here");
    await native.click("Go to the board");
  });

  await test.step("ask for a feature, and watch the cards appear", async () => {
    await native.type("Message", `Plan guest checkout${keys.enter}`);
    await native.sees("Cart without a login", "To do");
    expect(await native.text("To do")).not.toContain("Order lookup");
    await world.release("second");
    await native.sees("Order lookup by email", "To do");
    await native.sees("Both are on the board 🏴󠁧󠁢󠁳󠁣󠁴󠁿", "Transcript");
    await world.release("end");
    await native.sees("2 created", "Transcript");
  });

  await test.step("start one, allow an edit, stop, continue", async () => {
    await native.click("SHOP-1");
    await native.click("Start");
    await native.click("Trust");
    await native.sees("export const guest = true;", "Permission request");
    await native.sees("set-up ran here", "Transcript");
    const file = join(String(world.ticket("SHOP-1").worktree), "cart.js");
    expect(existsSync(file)).toBe(false);
    await native.click("Allow once");
    await native.sees("Now a long think", "Transcript");
    expect(existsSync(file)).toBe(true);
    await native.click("Stop");
    await native.sees("You stopped this run");
    expect(world.ticket("SHOP-1").status).toBe("in_progress");
    await native.click("Continue");
    await native.sees("git add cart.js", "Permission request");
    await native.click("Allow once");
    await native.sees("Ready for your review");
  });

  await test.step("read the diff and merge", async () => {
    await native.click("Changes");
    await native.sees("export const guest = true;", "Diff");
    await native.click("Merge");
    await native.sees("Merged into main");
    expect(world.read("cart.js")).toBe("export const guest = true;\n");
    expect(world.git("log", "-1", "--format=%s")).toContain("SHOP-1");
    await native.press(keys.control, "1");
    await native.sees("Cart without a login", "Done");
  });

  await test.step("restart, and go on with the thread", async () => {
    await native.resize(1200, 700);
    display.xdotool("windowmove", "--sync", display.windowNamed("Downbeat"), "130", "90");
    const place = native.position();
    await native.restart();
    await native.sees("Cart without a login", "Done");
    await native.sees("I will split this in two.", "Transcript");
    expect(await native.size()).toEqual([1200, 700]);
    await expect.poll(() => native.position()).toEqual(place);
    await world.script("What is left", [{ text: "Only the lookup." }]);
    await native.type("Message", `What is left?${keys.enter}`);
    await native.sees("Only the lookup.", "Transcript");
    expect(await world.lastRequest()).toContain("I will split this in two.");
  });
});
