import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { keys, test } from "./harness";
import { root } from "./harness/processes";

// Not a test: `make screenshots` walks the native window through a small project, to judge its look and for the docs.

test.use({ agents: ["claude-code"] });

const folder = join(root, "build/tools/screenshots");

const before =
  "export function findCoupon(code: string, coupons: Coupon[]) {\n  return coupons.find((coupon) => coupon.code === code);\n}\n";
const after = `export function findCoupon(code: string, coupons: Coupon[]) {
  const wanted = normalise(code);
  return coupons.find((coupon) => normalise(coupon.code) === wanted);
}

// Codes are printed in capitals and typed in any case.
const normalise = (code: string) => code.trim().toUpperCase();
`;

test("screenshots", async ({ native, world }) => {
  test.setTimeout(300_000);
  mkdirSync(folder, { recursive: true });
  const shoot = async (name: string) => {
    for (const [theme, width, height] of [
      ["dark", 1000, 640],
      ["dark", 1440, 860],
      ["light", 1440, 860],
    ] as const) {
      await native.resize(width, height);
      await native.evaluate((chosen) => document.documentElement.setAttribute("data-theme", chosen), theme);
      await native.screenshot(join(folder, `${name}-${theme}-${width}.png`));
    }
  };

  world.write("src/coupons.ts", before);
  world.commit("Add coupons");
  await native.launch();
  await native.sees("Open a repository");
  await shoot("welcome");
  await native.type("Folder", world.repo + keys.enter);
  await native.sees("Ready");
  await shoot("setup");
  await native.click("Settings");
  for (const [what, name] of [
    ["project", "Shop"],
    ["board", "Storefront"],
  ] as const) {
    await native.click(`Rename the ${what}`);
    await native.fill("Name", name + keys.enter);
    await native.sees(name, "Project");
  }

  world.tickets(
    {
      title: "Coupon codes ignore letter case",
      labels: ["bug"],
      body: "`save10` is refused, although the leaflet says **SAVE10**.",
      criteria: ["Any mix of cases works", "Spaces around a code are ignored"],
    },
    { title: "Round tax per line, not per order", priority: "urgent" },
    { title: "Lazy-load the product gallery", labels: ["perf"] },
    { title: "Size guide opens behind the header on Safari", labels: ["bug"] },
    { title: "Keep the cart across devices", status: "done" },
    { title: "Show stock level on the product page", status: "done" },
    { title: "Retry failed payment webhooks", status: "done", labels: ["bug"] },
  );
  await world.script(
    "Work on SHOP-1",
    [{ read: "src/coupons.ts" }],
    [{ write: "src/coupons.ts", content: after }],
    [{ run: "git diff --stat" }],
    [{ text: "Coupon lookup now compares trimmed, upper-case codes, so `save10` and `SAVE10` find the same coupon." }],
  );
  await world.script("Work on SHOP-2", [{ text: "I will run the tax tests first." }, { run: "npm test -- tax" }]);
  await world.script("Work on SHOP-3", [{ text: "Reading the gallery." }, { hold: "never" }]);
  const plan = {
    epic: { title: "Guest checkout" },
    tickets: [
      { ref: "cart", title: "Cart without a login", priority: "high" },
      { ref: "lookup", title: "Order lookup by email", blockedBy: ["cart"] },
      { title: "Offer an account after the order is placed", blockedBy: ["cart", "lookup"] },
    ],
  };
  await world.script(
    "drop off",
    [{ tool: "search_tickets", args: { query: "checkout" } }, { read: "src/coupons.ts" }],
    [
      {
        text: "Nothing in the backlog covers it. SHOP-5 already keeps carts by device, so I built on that and split the rest in three.",
      },
      { tool: "apply_plan", args: plan },
    ],
    [
      {
        tool: "ask_person",
        args: {
          question: "Should SHOP-9 wait for SHOP-1? Both change the cart.",
          options: ["Add the dependency", "Leave it"],
        },
      },
    ],
    [{ text: "The plan is on the board." }],
  );

  for (const [key, sign] of [
    ["SHOP-3", "Reading the gallery"],
    ["SHOP-2", "Allow once"],
    ["SHOP-1", "Allow once"],
  ] as const) {
    await native.press(keys.control, "1");
    await native.click(key);
    await native.click("Start");
    await native.sees(sign);
  }
  await shoot("ticket");
  await native.click("Allow once");
  await native.sees("Ready for your review");
  await native.click("Changes");
  await native.sees("normalise", "Diff");
  await shoot("review");

  await native.press(keys.control, "1");
  await native.click("Leave out SHOP-1");
  await native.type(
    "Message",
    `People drop off at the login step. Plan guest checkout, one PR per ticket.${keys.enter}`,
  );
  await native.sees("4 created");
  for (const name of ["More for this thread", "Rename thread"]) await native.click(name);
  await native.fill("Title", `Guest checkout${keys.enter}`);
  await native.click("Message");
  await shoot("board");
  await native.press(keys.control, "k");
  await native.type("Search and commands", "ca");
  await native.sees("Tickets");
  await shoot("palette");
  await native.press(keys.escape);
  await native.click("SHOP-8");
  await native.click("Graph");
  await native.sees("Order lookup");
  await shoot("graph");
  await native.press(keys.control, "1");
  await native.click("Layout");
  await native.click("List");
  await native.click("Filter");
  await shoot("list");
  await native.click("Settings");
  await native.sees("Commands");
  await shoot("settings");
});
