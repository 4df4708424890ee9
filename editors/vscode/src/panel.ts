/** The side panel, which follows the cursor with the server's pictures. */

import * as vscode from "vscode";

import { LANGUAGE } from "./protocol";
import type { Server } from "./server";

const SETTLE_MS = 80;
const NOTHING_HERE =
  '<p class="empty">Put the cursor on a formula, a trace, a task or a plan to see it here.</p>';

export class SidePanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private editor: vscode.TextEditor | undefined;
  private timer: NodeJS.Timeout | undefined;
  private requests = 0;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly media: vscode.Uri,
  ) {
    this.listeners = vscode.Disposable.from(
      server.onStatus(() => this.follow()),
      server.onPhase(() => this.follow()),
      vscode.window.onDidChangeActiveTextEditor(() => this.follow()),
      vscode.window.onDidChangeTextEditorSelection(() => this.follow()),
    );
  }

  show(): void {
    if (this.panel) {
      this.panel.reveal(undefined, true);
    } else {
      const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      this.panel = vscode.window.createWebviewPanel("tracelore", "Tracelore", beside, {
        localResourceRoots: [this.media],
      });
      this.panel.onDidDispose(() => (this.panel = undefined));
    }
    this.follow();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
    this.panel?.dispose();
  }

  private follow(): void {
    // Focus on the panel itself, or on another kind of file, leaves the picture where it was.
    const active = vscode.window.activeTextEditor;
    if (active?.document.languageId === LANGUAGE) this.editor = active;
    clearTimeout(this.timer);
    if (this.panel) this.timer = setTimeout(() => void this.refresh(), SETTLE_MS);
  }

  private async refresh(): Promise<void> {
    const request = ++this.requests;
    const content =
      this.editor && !this.editor.document.isClosed
        ? await this.server.panelAt(this.editor).catch((error: unknown) => {
            this.server.log.warn(String(error));
          })
        : null;
    const webview = this.panel?.webview;
    if (webview && request === this.requests) {
      webview.html = this.page(webview, content?.html ?? NOTHING_HERE);
    }
  }

  private page(webview: vscode.Webview, body: string): string {
    const style = webview.asWebviewUri(vscode.Uri.joinPath(this.media, "panel.css"));
    const policy = `default-src 'none'; style-src ${webview.cspSource}`;
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${style.toString()}">
        </head>
        <body>${body}</body>
      </html>`;
  }
}
