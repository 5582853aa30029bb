import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./harness";

test.use({ agents: ["claude-code"] });

test("the main screens name their controls and meet AA contrast in both themes", async ({ app, page, world }) => {
  world.init();
  world.tickets(
    { ref: "a", title: "Coupons", priority: "urgent", labels: ["bug"], criteria: ["Works"] },
    { title: "Tax", blockedBy: ["a"] },
  );
  await world.script("Work on", [{ write: "a.ts", content: '// A note\nconst a = "b";\n' }], [{ run: "touch b" }]);
  async function check() {
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      const axe = new AxeBuilder({ page }).setLegacyMode();
      const { violations } = await (colorScheme === "light"
        ? axe.withTags(["wcag2a", "wcag2aa"])
        : axe.withRules("color-contrast")
      ).analyze();
      expect
        .soft(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`)))
        .toEqual([]);
    }
  }

  await app.launch();
  await app.card("SHOP-1").click();
  await app.press("Start");
  await expect(page.getByRole("button", { name: "Allow once" })).toBeVisible();
  await check();
  await app.press("Allow once");
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(page.locator(".hljs-comment")).toBeVisible();
  await check();
  await page.keyboard.press("Control+1");
  await app.press("Filter");
  await app.card("SHOP-2").click({ modifiers: ["Control"] });
  await check();
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("combobox")).toBeFocused();
  await check();
});
