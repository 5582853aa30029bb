import { expect, keys, test } from "./harness";

const release = `title: Release
input:
  type: object
  required: [name]
  properties: {name: {type: string, description: What to call it}, rounds: {type: integer, default: 2}}
steps:
  - name: stages
    loop:
      until: round == input.rounds
      steps:
        - {name: build, command: 'echo "build \${{ round }}" >> log'}
        - {name: approve, ask: [{id: go, text: "Ship stage \${{ round }}?", options: [Ship it, Hold]}]}
  - name: after
    parallel:
      - {name: file, tool: {name: create_ticket, args: {title: "Announce \${{ input.name }}"}}}
      - {name: chase, if: steps.approve.go == "Hold", command: "true"}
`;

test("natively: a workflow blocked on a question in a loop survives a kill, takes its answer and finishes", async ({
  native,
  world,
}, info) => {
  world.init();
  world.write(".downbeat/workflows/release.yaml", release);
  await native.launch();
  for (const name of ["Workflows", "Review", "Trust"]) await native.click(name);
  await native.type("name", "Spring");
  await native.click("Start");
  await native.click("Ship it");
  await native.sees("Ship stage 2?", "Question");
  await native.sees("stages[2]/approve", "Question");
  await native.sees("waiting", "Step approve");
  await native.screenshot(info.outputPath("waiting.png"));

  await native.kill();
  await native.launch();
  // The window's place is saved a second late, so a kill may lose it.
  for (const name of ["Workflows", "Needs you"]) await native.click(name);
  await native.sees("Ship stage 2?", "Question");
  await native.type("Message", `ship it${keys.enter}`);
  await native.sees("Completed", "Runs");
  await native.sees("skipped", "Step chase");
  await native.evaluate(() => document.documentElement.setAttribute("data-theme", "dark"));
  await native.screenshot(info.outputPath("finished.png"));
  expect(world.read("log")).toBe("build 1\nbuild 2\n");
  expect(world.ticket("SHOP-1").title).toBe("Announce Spring");
});

test("a file shows its error and then its tests as it is saved, and a failed run resumes", async ({
  app,
  page,
  world,
}) => {
  world.init();
  const file = (args: string) =>
    `title: Close it\nsteps:\n  - {name: close, tool: {name: update_ticket, args: {key: SHOP-1, ${args}}}}\n`;
  world.write(".downbeat/workflows/close.yaml", `${file("status: done")}stps: []\n`);
  await app.launch();
  await app.press("Workflows");
  await expect(page.getByRole("alert")).toContainText('close.yaml, line 4: unknown field "stps"');

  world.write(".downbeat/workflows/close.test.yaml", "cases: [{stubs: {close: {}}}, {name: unstubbed}]");
  world.write(".downbeat/workflows/close.yaml", file("status: done"));
  await app.press("Run its tests");
  await expect(page.getByRole("main")).toContainText(/1 of 2 cases passed.*unstubbed.*needs a stub/s);

  await app.press("Start");
  const runs = page.getByRole("region", { name: "Runs" });
  await expect(runs).toContainText("there is no ticket SHOP-1");
  world.tickets("Here now");
  await runs.getByRole("button", { name: "Resume" }).click();
  await expect(runs).toContainText("Completed");
  expect(world.ticket("SHOP-1").status).toBe("done");
});

test("with nothing installed, the panel offers workflows as a menu and under /", async ({ app, world }) => {
  world.init();
  await app.launch();
  await app.press("Show what works without one");
  await app.press("Capture a ticket");
  await expect(app.panel).toContainText("What needs doing?");
  await app.send("Print labels");
  await expect(app.card("SHOP-1")).toContainText("Print labels");

  const composer = app.panel.getByRole("textbox", { name: "Message" });
  await composer.fill("/next");
  await app.panel.getByRole("option", { name: /What should I do next/ }).click();
  await expect(app.panel).toContainText(/Ready to start:\s*SHOP-1 Print labels/);
  await expect(composer).toHaveValue("");
});

test.describe(() => {
  test.use({ agents: ["claude-code"] });

  test("an epic is drafted on a card, edited there and created", async ({ app, page, world }, info) => {
    world.init();
    const tickets = [
      { ref: "cart", title: "Cart without a login" },
      { ref: "mail", title: "Send a receipt", blockedBy: ["cart"] },
    ];
    await world.script("Guests can buy", [
      { tool: "submit_result", args: { epic: { title: "Guest checkout" }, tickets } },
    ]);
    await app.launch();
    for (const name of ["Workflows", "Plan an epic"]) await app.press(name);
    await page.getByRole("textbox", { name: "goal" }).fill("Guests can buy");
    await app.press("Start");
    await app.panel.getByRole("checkbox", { name: "Include ticket 2" }).click();
    await expect(app.panel).toContainText("last changed by you");
    await page.screenshot({ path: info.outputPath("plan.png") });
    await app.press("Create these tickets");
    await expect(app.panel).toContainText("2 created");
    expect(world.ticket("SHOP-2")).toMatchObject({ title: "Cart without a login", parent: "SHOP-1" });
  });
});
