// Starts the language server where a project uses DD, and adds a status bar item and commands.

import * as vscode from "vscode";
import { Client } from "./client";
import { explainMissingProgram, findProgram, projectRoot } from "./program";
import { openReview, stopReviews } from "./review";

let client: Client | undefined;
let starting: Promise<void> | undefined;
let status: vscode.StatusBarItem;

/** The active file's project, or else the first workspace folder's. */
function currentProject(): string | undefined {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri);
  return [vscode.window.activeTextEditor?.document.uri, ...folders]
    .map((uri) => (uri?.scheme === "file" ? projectRoot(uri.fsPath) : undefined))
    .find(Boolean);
}

async function start(): Promise<void> {
  const program = findProgram();
  if (!program) return void explainMissingProgram();
  const fresh = new Client(program);
  fresh.onNotification("deltadictum/changed", updateStatus);
  await fresh.start();
  client = fresh;
  await updateStatus();
}

function explainFailure(error: unknown): void {
  const cause = error instanceof Error ? error.message : String(error);
  const fix = "Run `deltadictum lsp --help` in a terminal to check the installation.";
  void vscode.window.showErrorMessage(`DD's language server did not start (${cause}). ${fix}`);
}

/** A window without a DD project gets no server and no message. */
async function startIfNeeded(): Promise<void> {
  if (!starting && currentProject()) starting = start().catch(explainFailure);
  await starting;
}

async function stop(): Promise<void> {
  await starting;
  const old = client;
  client = starting = undefined;
  status.hide();
  await old?.dispose().catch(() => undefined);
}

async function restart(): Promise<void> {
  await stop();
  await startIfNeeded();
}

async function updateStatus(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const wanted = vscode.workspace.getConfiguration("deltadictum").get("statusBar");
  const asked = editor && wanted ? client?.memoriesOf(editor.document) : undefined;
  const count = (await asked?.catch(() => undefined))?.length;
  if (editor !== vscode.window.activeTextEditor) return;
  if (!count) return status.hide();
  status.text = `DD: ${count} ${count === 1 ? "memory" : "memories"}`;
  status.show();
}

/** Wraps a command that needs a project and the program, and says which of them is missing. */
function inProject(action: (client: Client, root: string) => Promise<unknown>) {
  return async () => {
    const root = currentProject();
    if (!root) {
      return vscode.window.showWarningMessage("This project has no .dd/: run `deltadictum init`.");
    }
    await (client ? starting : restart());
    return client && action(client, root);
  };
}

async function listMemories(client: Client): Promise<unknown> {
  const editor = vscode.window.activeTextEditor;
  const memories = editor ? await client.memoriesOf(editor.document) : [];
  if (!memories.length) return vscode.window.showInformationMessage("This file has no memories.");
  const items = memories.map(({ headline, topic, body, uri }) => {
    return { label: headline, description: topic, detail: body, uri };
  });
  const options = { title: "This file's memories", matchOnDescription: true, matchOnDetail: true };
  const chosen = await vscode.window.showQuickPick(items, options);
  return chosen && vscode.window.showTextDocument(vscode.Uri.parse(chosen.uri));
}

async function saveMemory(client: Client): Promise<unknown> {
  const editor = vscode.window.activeTextEditor;
  if (editor) return client.saveSelection(editor);
  return vscode.window.showInformationMessage("Select the code that the memory is about.");
}

async function review(_: Client, root: string): Promise<void> {
  const program = findProgram();
  await (program ? openReview(program, root) : explainMissingProgram());
}

async function reconfigure(change: vscode.ConfigurationChangeEvent): Promise<void> {
  if (change.affectsConfiguration("deltadictum.path")) await restart();
  else if (change.affectsConfiguration("deltadictum")) await client?.sendSettings();
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  status = vscode.window.createStatusBarItem("memories", vscode.StatusBarAlignment.Right);
  status.name = "DD memories";
  status.tooltip = "List this file's memories";
  status.command = "deltadictum.listMemories";
  context.subscriptions.push(
    status,
    vscode.commands.registerCommand("deltadictum.listMemories", inProject(listMemories)),
    vscode.commands.registerCommand("deltadictum.saveMemory", inProject(saveMemory)),
    vscode.commands.registerCommand("deltadictum.openReview", inProject(review)),
    vscode.commands.registerCommand("deltadictum.restart", restart),
    vscode.window.onDidChangeActiveTextEditor(() => startIfNeeded().then(updateStatus)),
    vscode.window.onDidChangeWindowState(startIfNeeded),
    vscode.workspace.onDidChangeWorkspaceFolders(startIfNeeded),
    vscode.workspace.onDidChangeConfiguration(reconfigure),
  );
  await startIfNeeded();
}

export function deactivate(): Promise<void> {
  stopReviews();
  return stop();
}
