import * as vscode from "vscode";

import { registerCursorCommands } from "./commands";
import { showInsets } from "./insets";
import { SidePanel } from "./panel";
import { Server } from "./server";
import { showStatus } from "./status";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server());
  const panel = new SidePanel(server, vscode.Uri.joinPath(context.extensionUri, "media"));
  context.subscriptions.push(
    panel,
    showStatus(server),
    showInsets(server),
    registerCursorCommands(server),
    vscode.commands.registerCommand("lore.showPanel", () => panel.show()),
    vscode.commands.registerCommand("lore.showLog", () => server.log.show()),
    vscode.commands.registerCommand("lore.restart", () => server.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("tracelore.path")) await server.restart();
      else if (change.affectsConfiguration("tracelore")) await server.sendSettings();
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
