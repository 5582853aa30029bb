import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { built, freePort, Program, root } from "./processes";
import type { World } from "./world";

/** The real backend, with its pages shown in the test's browser. */
export class BrowserApp {
  private program?: Program;

  constructor(
    private readonly world: World,
    private readonly page: Page,
  ) {}

  async launch() {
    const devserver = `127.0.0.1:${await freePort()}`;
    const env = { ...this.world.env, devserver, assetdir: join(root, "frontend/dist") };
    this.program = new Program(built("downbeat-browser"), [], { env, cwd: this.world.env.HOME });
    await expect(() => fetch(`http://${devserver}/icon.png`)).toPass({ intervals: [20], timeout: 60_000 });
    await this.page.goto(`http://${devserver}`);
    await expect(this.page.getByRole("main")).toBeVisible();
  }

  get output() {
    return this.program?.output ?? "";
  }

  /** SIGKILL is a crash. */
  async stop(signal?: NodeJS.Signals) {
    await this.program?.stop(signal);
  }

  async restart(signal?: NodeJS.Signals) {
    await this.stop(signal);
    await this.launch();
  }

  get panel() {
    return this.page.getByRole("complementary", { name: "Agent" });
  }

  openBoard = (name: string) =>
    this.page.getByRole("navigation").getByRole("button", { name, exact: true }).last().click();

  column = (title: string) => this.page.getByRole("region", { name: title, exact: true });

  card = (key: string) => this.page.getByRole("main").getByRole("option", { name: new RegExp(`^${key}\\b`) });

  /** The keys of a column's cards, top to bottom. */
  async keysIn(title: string) {
    return (await this.column(title).getByRole("option").allInnerTexts()).map((text) => text.split(/\s/)[0]);
  }

  press = (name: string | RegExp) => this.page.getByRole("button", { name, exact: true }).click();

  /** Opens a menu and picks the item whose name begins with `item`. */
  async pick(menu: string | RegExp, item: string) {
    await this.press(menu);
    await this.page
      .getByRole("menu")
      .locator("[role^=menuitem]")
      .filter({ hasText: new RegExp(`^${item}`) })
      .click();
  }

  async send(text: string) {
    const composer = this.panel.getByRole("textbox", { name: "Message" });
    await composer.fill(text);
    await composer.press("Enter");
    await expect(composer).toHaveValue("");
  }
}
