/**
 * Answers of several lines, shown between the lines of a file.
 *
 * They are comment threads, the only stable API that makes room inside an editor.
 */

import * as vscode from "vscode";

import { type Block, type Blocks, LANGUAGE } from "./protocol";
import type { Server } from "./server";

interface Inset {
  thread: vscode.CommentThread;
  block: Block;
}

export function showInsets(server: Server): vscode.Disposable {
  const controller = vscode.comments.createCommentController("tracelore", "Tracelore");
  const shown = new Map<string, Inset[]>();

  function update({ uri, blocks }: Blocks): void {
    const old = shown.get(uri) ?? [];
    // Reusing threads keeps the text from jumping on each keystroke.
    const insets = blocks.map((block, index) => {
      const thread = old[index]?.thread ?? createThread(controller, uri, block.line);
      fill(thread, block, old[index]?.block);
      return { thread, block };
    });
    for (const { thread } of old.slice(blocks.length)) thread.dispose();
    shown.set(uri, insets);
  }

  function clear(uri: string): void {
    for (const { thread } of shown.get(uri) ?? []) thread.dispose();
    shown.delete(uri);
  }

  return vscode.Disposable.from(
    controller,
    server.onBlocks(update),
    server.onPhase(() => [...shown.keys()].forEach(clear)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => clear(uri.toString())),
  );
}

function createThread(
  controller: vscode.CommentController,
  uri: string,
  line: number,
): vscode.CommentThread {
  const thread = controller.createCommentThread(vscode.Uri.parse(uri), startOf(line), []);
  thread.label = "Tracelore";
  thread.canReply = false;
  thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  return thread;
}

function fill(thread: vscode.CommentThread, block: Block, before: Block | undefined): void {
  thread.range = startOf(block.line);
  if (JSON.stringify(block) === JSON.stringify(before)) return;
  const { title, text, stale } = block;
  thread.comments = [
    {
      author: { name: title },
      label: stale ? "stale" : undefined,
      body: new vscode.MarkdownString().appendCodeblock(text, stale ? "plaintext" : LANGUAGE),
      mode: vscode.CommentMode.Preview,
    },
  ];
}

function startOf(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}
