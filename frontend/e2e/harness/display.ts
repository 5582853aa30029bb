import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { expect } from "@playwright/test";
import { Program } from "./processes";

/** A private X server with a window manager, so that tests never touch the real screen. */
export class Display {
  private constructor(
    readonly name: string,
    private readonly programs: Program[],
  ) {}

  static async start(): Promise<Display> {
    const env = { PATH: process.env.PATH, HOME: tmpdir() };
    const server = new Program(
      "Xvfb",
      ["-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp", "-noreset"],
      { env },
    );
    const name = `:${await server.firstLine()}`;
    const manager = new Program("openbox", ["--sm-disable", "--startup", "echo ready"], {
      env: { ...env, DISPLAY: name, XDG_CACHE_HOME: "/dev/null", XDG_CONFIG_HOME: "/dev/null" },
    });
    await manager.firstLine();
    return new Display(name, [manager, server]);
  }

  /** For what lies outside the page: the system's dialogs, and the window itself. */
  xdotool = (...args: string[]) => this.run("xdotool", args);

  /** Takes the pixels from the X server; WebKitWebDriver's own screenshot never answers for this view. */
  capture(title: string, path: string) {
    this.run("import", ["-silent", "-window", this.windowNamed(title), "-strip", path]);
  }

  private run(program: string, args: string[]): string {
    const env = { PATH: process.env.PATH, DISPLAY: this.name };
    return execFileSync(program, args, { env, encoding: "utf8", stdio: "pipe", timeout: 30_000 }).trim();
  }

  windowNamed(title: string): string {
    return this.xdotool("search", "--sync", "--onlyvisible", "--name", `^${title}$`).split("\n")[0] ?? "";
  }

  /** Answers GTK's file dialog, which drops keys until it has settled and gives no sign of when that is. */
  async chooseInDialog(title: string, path: string) {
    const dialog = this.windowNamed(title);
    this.xdotool("windowactivate", "--sync", dialog, "sleep", "0.7", "type", path);
    await expect(() =>
      expect(() =>
        this.xdotool("getwindowname", dialog, "sleep", "0.7", "key", "Delete", "sleep", "0.3", "key", "Return"),
      ).toThrow(),
    ).toPass({ intervals: [200], timeout: 30_000 });
  }

  async stop() {
    for (const program of this.programs) await program.stop();
  }
}
