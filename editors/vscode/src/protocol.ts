/** What the server says beyond standard LSP. docs/server.md is the reference. */

import {
  NotificationType,
  RequestType,
  type TextDocumentPositionParams,
} from "vscode-languageclient";

export const LANGUAGE = "lore";

export interface Status {
  uri: string;
  state: "working" | "ready" | "stale" | "failed";
  text: string;
}

export interface Block {
  line: number;
  title: string;
  text: string;
  stale: boolean;
}

export interface Blocks {
  uri: string;
  blocks: Block[];
}

export interface Panel {
  /** A fragment in which the server has escaped the user's text. */
  html: string;
}

export const statusNotification = new NotificationType<Status>("tracelore/status");
export const blocksNotification = new NotificationType<Blocks>("tracelore/blocks");
export const panelRequest = new RequestType<TextDocumentPositionParams, Panel | null, void>(
  "tracelore/panel",
);
