import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect } from "@playwright/test";
import { built, Program } from "./processes";

/** One part of a reply by the scripted model. All the fields are in engines/enginetest/script.go. */
export type Step = Record<string, unknown>;

/** Someone's machine, thrown away after the test: a home, a data folder, a repository and a scripted model. */
export class World {
  readonly repo: string;

  private constructor(
    readonly dir: string,
    /** The whole environment of every program that the test starts. */
    readonly env: Record<string, string>,
    readonly modelUrl: string,
    private readonly model: Program,
  ) {
    this.repo = join(dir, "home", "shop");
  }

  static async create(agents: string[], display: string): Promise<World> {
    const dir = realpathSync(mkdtempSync(join(tmpdir(), "downbeat-")));
    const model = new Program(built("scripted-model"), [dir, ...agents], { env: { PATH: process.env.PATH } });
    const { url, env } = JSON.parse(await model.firstLine());
    const own = {
      DOWNBEAT_HOME: join(dir, "data"),
      DISPLAY: display,
      // No session bus: nothing reaches a real keychain, and GTK does not start one.
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      NO_AT_BRIDGE: "1",
      GSETTINGS_BACKEND: "memory",
    };
    const world = new World(dir, { ...env, ...own }, url, model);
    world.write("README.md", "# Shop\n");
    world.git("init");
    world.commit("Begin");
    return world;
  }

  /** Paths are relative to the repository. */
  write(path: string, text: string) {
    mkdirSync(dirname(join(this.repo, path)), { recursive: true });
    writeFileSync(join(this.repo, path), text);
  }

  read = (path: string) => readFileSync(join(this.repo, path), "utf8");

  private run = (program: string, args: string[]) =>
    execFileSync(program, args, {
      cwd: this.repo,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: Infinity,
    });

  git = (...args: string[]) => this.run("git", args).trim();

  commit(message: string) {
    this.git("add", "--all");
    this.git("commit", "--message", message);
  }

  /** Runs the command line in the repository, and returns what `--json` prints. */
  cli = <T = Record<string, unknown>>(...args: string[]): T =>
    JSON.parse(this.run(built("downbeat"), [...args, "--json"]));

  /** Makes the repository the project Shop, whose keys are SHOP-1, SHOP-2 and so on. */
  init = () => this.cli("init", "--name", "Shop", "--prefix", "SHOP", "--trust");

  tool = (name: string, args: object) => this.cli("tool", name, JSON.stringify(args));

  /** Adds tickets in order; a string is a title. */
  tickets(...tickets: (string | object)[]) {
    this.tool("apply_plan", {
      allowSimilar: true,
      tickets: tickets.map((one) => (typeof one === "string" ? { title: one } : one)),
    });
  }

  ticket = (key: string) => this.cli("ticket", "show", key);

  /** Scripts the turn whose message contains `when`. Each reply answers one request of that turn. */
  async script(when: string, ...replies: Step[][]) {
    const response = await fetch(`${this.modelUrl}/script`, {
      method: "POST",
      body: JSON.stringify([{ when, replies }]),
    });
    if (!response.ok) throw new Error(await response.text());
  }

  /** Lets a reply go on past its `{ hold: name }`. */
  async release(name: string) {
    await fetch(`${this.modelUrl}/release/${name}`, { method: "POST" });
  }

  /** What the model was last sent, as JSON text. */
  async lastRequest(): Promise<string> {
    const requests: unknown[] | null = await (await fetch(`${this.modelUrl}/requests`)).json();
    return JSON.stringify(requests?.at(-1) ?? null);
  }

  /** The living processes that this world's Downbeat started for agents: those with its home and a session. */
  agentProcesses(): { pid: number; name: string }[] {
    return readdirSync("/proc").flatMap((pid) => {
      try {
        const env = readFileSync(`/proc/${Number(pid)}/environ`, "utf8").split("\0");
        const ours = env.includes(`HOME=${this.env.HOME}`) && env.some((pair) => pair.startsWith("DOWNBEAT_SESSION="));
        return ours ? { pid: Number(pid), name: readFileSync(`/proc/${pid}/comm`, "utf8") } : [];
      } catch {
        return [];
      }
    });
  }

  async destroy() {
    await this.model.stop();
    // An agent may still be writing as it is ended.
    await expect(() => rmSync(this.dir, { recursive: true, force: true })).toPass({ timeout: 15_000 });
  }
}
