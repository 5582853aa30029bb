import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { Program } from "./processes";
import type { World } from "./world";

const busConfig = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`;

/** Gives a world a real, unlocked gnome-keyring on a bus of its own. Returns the function that stops them. */
export async function startKeyring(world: World): Promise<() => Promise<void>> {
  const home = join(world.dir, "keyring");
  mkdirSync(home, { mode: 0o700 });
  writeFileSync(join(home, "bus.conf"), busConfig);
  const { PATH } = process.env;
  const bus = new Program("dbus-daemon", ["--nofork", "--print-address", `--config-file=${home}/bus.conf`], {
    env: { PATH },
  });
  const address = await bus.firstLine();
  const env = { PATH, HOME: home, XDG_RUNTIME_DIR: home, DBUS_SESSION_BUS_ADDRESS: address };
  const keyring = new Program("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"], { env });
  keyring.process.stdin?.end("made-up password");
  const isLocked = [
    ...["--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets/collection/login"],
    ...["org.freedesktop.DBus.Properties.Get", "string:org.freedesktop.Secret.Collection", "string:Locked"],
  ];
  await expect(() =>
    expect(String(execFileSync("dbus-send", isLocked, { env, stdio: "pipe" }))).toContain("false"),
  ).toPass({
    intervals: [20],
  });
  world.env.DBUS_SESSION_BUS_ADDRESS = address;
  return async () => {
    await keyring.stop();
    await bus.stop();
  };
}
