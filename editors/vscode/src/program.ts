/** Finds the `tracelore` program, or says how to install it. */

import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import which from "which";

export async function findProgram(): Promise<string | undefined> {
  for (const candidate of candidates()) {
    const found = await which(candidate, { nothrow: true });
    if (found) return found;
  }
  return undefined;
}

export async function explainMissingProgram(): Promise<void> {
  const configured = configuredPath();
  const message = configured
    ? "The setting tracelore.path names no program. Correct it, or clear it to search the PATH."
    : 'The tracelore program was not found. Install it with "pipx install FOLDER", where ' +
      "FOLDER is a checkout of Tracelore, or set tracelore.path.";
  const choice = await vscode.window.showErrorMessage(message, "Locate It", "Try Again");
  if (choice === "Locate It") await askForProgram();
  if (choice === "Try Again") await vscode.commands.executeCommand("lore.restart");
}

async function askForProgram(): Promise<void> {
  const [chosen] = (await vscode.window.showOpenDialog({ title: "The tracelore program" })) ?? [];
  if (!chosen) return;
  const settings = vscode.workspace.getConfiguration("tracelore");
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const target = settings.inspect("path")?.workspaceValue === undefined ? Global : Workspace;
  await settings.update("path", chosen.fsPath, target);
}

function configuredPath(): string {
  const configured = vscode.workspace.getConfiguration("tracelore").get("path", "").trim();
  return configured.replace(/^~(?=[/\\])/, homedir);
}

function candidates(): string[] {
  // Opening a stranger's folder must not run a program that came with it.
  const trusted = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const folders = trusted.map((folder) => folder.uri.fsPath);

  const configured = configuredPath();
  if (configured) {
    const isRelative = !path.isAbsolute(configured) && path.basename(configured) !== configured;
    return isRelative ? folders.map((folder) => path.join(folder, configured)) : [configured];
  }
  const scripts = process.platform === "win32" ? "Scripts" : "bin";
  return [
    ...folders.map((folder) => path.join(folder, ".venv", scripts, "tracelore")),
    "tracelore",
    // pipx and uv install here, which an editor started from the desktop may not have on its PATH.
    path.join(homedir(), ".local", "bin", "tracelore"),
  ];
}
