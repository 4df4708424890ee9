/** A real VS Code on loopback, with the packaged extension and a profile of its own. */

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

const EXTENSION = path.join(__dirname, "..", "..", "tracelore.vsix");

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Dark Modern",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class CodeServer {
  readonly password = randomUUID();
  url = "";
  private readonly home = mkdtempSync(path.join(tmpdir(), "tracelore-vscode-"));
  private child: ChildProcess | undefined;

  async start(): Promise<void> {
    const profile = [
      ...["--config", this.write("config.yaml", `auth: password\npassword: ${this.password}\n`)],
      ...["--user-data-dir", path.join(this.home, "data")],
      ...["--extensions-dir", path.join(this.home, "extensions")],
    ];
    const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    // Without VSCODE_CLI, the PATH would be a login shell's instead of ours.
    const env = { ...process.env, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
    execFileSync("code-server", [...profile, "--install-extension", EXTENSION], { env });
    this.child = spawn(
      "code-server",
      [...profile, ...offline, "--disable-workspace-trust", "--bind-addr", "127.0.0.1:0"],
      { env, detached: true, stdio: ["ignore", "pipe", "pipe"] },
    );
    this.url = await addressOf(this.child);
  }

  async stop(): Promise<void> {
    if (this.child?.pid && this.child.exitCode === null) {
      // The group holds the extension hosts, and the language servers that they started.
      process.kill(-this.child.pid, "SIGKILL");
      await once(this.child, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  configure(settings: object): void {
    this.write("data/User/settings.json", JSON.stringify(QUIET_SETTINGS));
    this.write("data/Machine/settings.json", JSON.stringify(settings));
  }

  /** The address of a window on a new folder that holds just this file. */
  windowOn(name: string, text: string): string {
    const file = this.write(path.join(randomUUID(), "project", name), text);
    const payload = JSON.stringify([
      ["openFile", `vscode-remote://${new URL(this.url).host}${file}`],
    ]);
    return `${this.url}/?${new URLSearchParams({ folder: path.dirname(file), payload })}`;
  }

  private write(name: string, text: string): string {
    const file = path.join(this.home, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
    return file;
  }
}

function addressOf(child: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = "";
    const read = (chunk: Buffer): void => {
      output += chunk.toString();
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
      if (address) resolve(address);
    };
    child.stdout?.on("data", read);
    child.stderr?.on("data", read);
    child.on("error", reject);
    child.on("exit", () => reject(new Error(`code-server ended:\n${output}`)));
  });
}
