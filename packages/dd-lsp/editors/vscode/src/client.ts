// The connection to `deltadictum lsp`.

import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  type ClientCapabilities,
  ExecuteCommandRequest,
  type InitializeParams,
  LanguageClient,
  type Middleware,
} from "vscode-languageclient/node";

const SERVER_SETTINGS = ["diagnostics", "oldFindings", "codeLens", "inlayHints", "hover", "debounceMs"];

export interface Memory {
  topic: string;
  headline: string;
  body: string;
  uri: string;
}

function settings(): Record<string, unknown> {
  const section = vscode.workspace.getConfiguration("deltadictum");
  return Object.fromEntries(SERVER_SETTINGS.map((key) => [key, section.get(key)]));
}

// VS Code can ask for text and offer a list, which the protocol cannot.
const middleware: Middleware = {
  async executeCommand(command, args, next) {
    if (command === "deltadictum.choose") {
      return vscode.commands.executeCommand("deltadictum.listMemories");
    }
    if (command !== "deltadictum.dispute") return next(command, args);
    const why = await vscode.window.showInputBox({ prompt: "What is wrong with this memory?" });
    return why === undefined ? undefined : next(command, [...args, why]);
  },
};

export class Client extends LanguageClient {
  constructor(program: string) {
    super(
      "deltadictum",
      "DD",
      { command: program, args: ["lsp"], options: { cwd: homedir() } },
      { documentSelector: [{ scheme: "file" }], initializationOptions: settings, middleware },
    );
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    const capabilities: ClientCapabilities = params.capabilities;
    capabilities.experimental = { deltadictumChanged: true };
  }

  sendSettings(): Promise<void> {
    return this.sendNotification("workspace/didChangeConfiguration", { settings: settings() });
  }

  memoriesOf(document: vscode.TextDocument): Promise<Memory[]> {
    return this.run("deltadictum.memoriesOf", document);
  }

  saveSelection({ document, selection }: vscode.TextEditor): Promise<void> {
    const range = this.code2ProtocolConverter.asRange(selection);
    return this.run("deltadictum.saveSelection", document, range);
  }

  private run<T>(command: string, document: vscode.TextDocument, ...rest: unknown[]): Promise<T> {
    const uri = this.code2ProtocolConverter.asUri(document.uri);
    return this.sendRequest(ExecuteCommandRequest.type, { command, arguments: [uri, ...rest] });
  }
}
