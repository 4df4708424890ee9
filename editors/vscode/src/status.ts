/** The status bar item: whether the answers in the active file are final. */

import * as vscode from "vscode";

import { LANGUAGE, type Status } from "./protocol";
import type { Phase, Server } from "./server";

const ICONS: Record<Status["state"], string> = {
  working: "loading~spin",
  ready: "check",
  stale: "history",
  failed: "error",
};

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Tracelore";
  const statuses = new Map<string, Status>();
  let phase: Phase = "starting";

  function draw(state: Status["state"], text: string, command: string, tooltip: string): void {
    item.text = `$(${ICONS[state]}) Tracelore: ${text.replaceAll("$(", "\\$(")}`;
    item.command = command;
    item.tooltip = tooltip;
    item.backgroundColor =
      state === "failed" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    item.show();
  }

  function update(): void {
    const document = vscode.window.activeTextEditor?.document;
    const status = document && statuses.get(document.uri.toString());
    if (document?.languageId !== LANGUAGE) item.hide();
    else if (phase === "stopped") draw("failed", "not running", "lore.restart", "Start the server");
    else if (phase === "starting") draw("working", "starting", "lore.showLog", "Show the log");
    else if (!status) item.hide();
    else if (status.state === "failed") draw("failed", status.text, "lore.showLog", "Show the log");
    else draw(status.state, status.text, "lore.showPanel", "Open the side panel");
  }

  update();
  return vscode.Disposable.from(
    item,
    server.onPhase((next) => {
      phase = next;
      statuses.clear();
      update();
    }),
    server.onStatus((status) => {
      statuses.set(status.uri, status);
      update();
    }),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => statuses.delete(uri.toString())),
  );
}
