/** The server's commands, offered in the palette for the line of the cursor. */

import * as vscode from "vscode";

import type { Server } from "./server";

// The client registers the server's own ids, so the palette's ids differ from them.
const AT_CURSOR: Record<string, (uri: string, line: number) => [string, ...unknown[]]> = {
  "lore.askMe": (uri, line) => ["tracelore.askMe", uri, line],
  "lore.labelPositive": (uri, line) => ["tracelore.label", uri, line, "+"],
  "lore.labelNegative": (uri, line) => ["tracelore.label", uri, line, "-"],
  "lore.alternatives": (uri, line) => ["tracelore.alternatives", uri, line],
  "lore.searchLonger": (uri, line) => ["tracelore.searchLonger", uri, line],
  "lore.stop": (uri) => ["tracelore.stop", uri],
};

export function registerCursorCommands(server: Server): vscode.Disposable {
  const registered = Object.entries(AT_CURSOR).map(([id, callAt]) =>
    vscode.commands.registerCommand(id, async () => {
      const editor = vscode.window.activeTextEditor;
      if (!server.isRunning) await server.restart();
      if (!editor || !server.isRunning) return;
      const call = callAt(editor.document.uri.toString(), editor.selection.active.line);
      await vscode.commands.executeCommand(...call);
    }),
  );
  return vscode.Disposable.from(...registered);
}
