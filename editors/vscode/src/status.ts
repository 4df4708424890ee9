/** The status bar item: whether the answers in the active file are final. */

import * as vscode from "vscode";

import { LANGUAGE, type Status } from "./protocol";
import type { Phase, Server } from "./server";

interface Look {
  icon: string;
  command: string;
  tooltip: string;
  alarming?: boolean;
}

const LOOKS: Record<Status["state"] | Exclude<Phase, "running">, Look> = {
  starting: { icon: "loading~spin", command: "lore.showLog", tooltip: "Show the log" },
  working: { icon: "loading~spin", command: "lore.stop", tooltip: "Stop searching" },
  ready: { icon: "pulse", command: "lore.showPanel", tooltip: "Open the side panel" },
  stale: { icon: "history", command: "workbench.actions.view.problems", tooltip: "Show errors" },
  failed: { icon: "error", command: "lore.showLog", tooltip: "Show the log", alarming: true },
  stopped: { icon: "error", command: "lore.restart", tooltip: "Start the server", alarming: true },
};
const ALARM = new vscode.ThemeColor("statusBarItem.errorBackground");

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Tracelore";
  const statuses = new Map<string, Status>();
  let phase: Phase = "starting";

  function draw(look: Look, text: string): void {
    item.text = `$(${look.icon}) Tracelore: ${text}`;
    item.command = look.command;
    item.tooltip = look.tooltip;
    item.backgroundColor = look.alarming ? ALARM : undefined;
    item.show();
  }

  function update(): void {
    const document = vscode.window.activeTextEditor?.document;
    const status = document && statuses.get(document.uri.toString());
    if (document?.languageId !== LANGUAGE) item.hide();
    else if (phase !== "running") draw(LOOKS[phase], phase);
    else if (status) draw(LOOKS[status.state], status.text);
    else item.hide();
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
