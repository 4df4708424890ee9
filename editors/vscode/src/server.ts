/** The connection to the language server, across restarts. */

import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  State,
} from "vscode-languageclient/node";

import { explainMissingProgram, findProgram } from "./program";
import * as protocol from "./protocol";

export type Phase = "starting" | "running" | "stopped";

export class Server {
  readonly log = vscode.window.createOutputChannel("Tracelore", { log: true });

  private readonly phases = new vscode.EventEmitter<Phase>();
  private readonly statuses = new vscode.EventEmitter<protocol.Status>();
  private readonly blocks = new vscode.EventEmitter<protocol.Blocks>();
  readonly onPhase = this.phases.event;
  readonly onStatus = this.statuses.event;
  readonly onBlocks = this.blocks.event;

  private client: LanguageClient | undefined;
  private lastRestart = Promise.resolve();

  /** Restarts queue up, so that two never leave two servers running. */
  restart(): Promise<void> {
    this.lastRestart = this.lastRestart
      .then(() => this.stop())
      .then(() => this.start())
      .catch((error: unknown) => {
        this.log.error(String(error));
        this.phases.fire("stopped");
      });
    return this.lastRestart;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // The client kills a server that does not stop in time, and then throws.
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  async sendSettings(): Promise<void> {
    await this.running?.sendNotification(DidChangeConfigurationNotification.type, {
      settings: settings(),
    });
  }

  async panelAt(editor: vscode.TextEditor): Promise<protocol.Panel | null> {
    const client = this.running;
    if (!client) return null;
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(
      editor.document,
      editor.selection.active,
    );
    return client.sendRequest(protocol.panelRequest, place);
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  private get running(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  private async start(): Promise<void> {
    const program = await findProgram();
    if (!program) {
      this.phases.fire("stopped");
      void explainMissingProgram();
      return;
    }
    this.log.info(`Starting ${program}`);
    const client = new LanguageClient(
      "tracelore",
      "Tracelore",
      { command: program, args: ["lsp"] },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({
          scheme,
          language: protocol.LANGUAGE,
        })),
        initializationOptions: settings,
        outputChannel: this.log,
        // The status item already shows the same progress, and stops the search when clicked.
        middleware: { handleWorkDoneProgress: () => undefined },
      },
    );
    client.onNotification(protocol.statusNotification, (status) => this.statuses.fire(status));
    client.onNotification(protocol.blocksNotification, (blocks) => this.blocks.fire(blocks));
    client.onDidChangeState(({ newState }) => this.phases.fire(phaseOf(newState)));
    this.client = client;
    await client.start();
  }
}

function phaseOf(state: State): Phase {
  if (state === State.Starting) return "starting";
  return state === State.Running ? "running" : "stopped";
}

function settings(): object {
  const chosen = vscode.workspace.getConfiguration("tracelore");
  const multiline = chosen.get("insets") ? "notification" : "off";
  return { tracelore: { ...chosen, multiline, arrows: true } };
}
