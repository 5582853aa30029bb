import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join, resolve } from "node:path";
import type { Readable } from "node:stream";

export const root = resolve(import.meta.dirname, "../../..");

/** A program that `make test-programs` built. */
export const built = (name: string) => join(root, "build/tools", name);

export function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A program in a process group of its own, with its output kept for a failure's report. */
export class Program {
  output = "";
  readonly process: ChildProcess;
  /** Also waits for the descendants that share its output. */
  readonly ended: Promise<unknown>;

  constructor(path: string, args: string[], options: SpawnOptions) {
    this.process = spawn(path, args, { detached: true, ...options });
    this.ended = once(this.process, "close");
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream?.on("data", (data) => {
        this.output += data;
      });
    }
  }

  async firstLine(): Promise<string> {
    const failed = this.ended.then(() => Promise.reject(new Error(`${this.process.spawnfile} ended: ${this.output}`)));
    const [data] = await Promise.race([once(this.process.stdout as Readable, "data"), failed]);
    return String(data).split("\n")[0] ?? "";
  }

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    const { pid, exitCode, signalCode } = this.process;
    if (pid && exitCode === null && signalCode === null) process.kill(-pid, signal);
    await this.ended;
  }
}
