// The review UI: one `deltadictum ui` process a project, for as long as the window is open.

import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import * as vscode from "vscode";

// Any free port, since other windows and projects may have a review open too.
const ARGUMENTS = ["ui", "--port", "0", "--no-browser"];

const running = new Map<string, { child: ChildProcess; address: Promise<string> }>();

function start(program: string, root: string): Promise<string> {
  const child = spawn(program, ARGUMENTS, { cwd: root, windowsHide: true });
  const address = new Promise<string>((resolve, reject) => {
    let errors = "";
    child.stderr.on("data", (data) => (errors = (errors + data).slice(-1000)));
    createInterface({ input: child.stdout }).on("line", (line) => {
      const found = /http:\/\/\S+/.exec(line);
      if (found) resolve(found[0]);
    });
    child.on("error", reject);
    child.on("close", () => {
      running.delete(root);
      reject(new Error(errors.trim() || "deltadictum ui stopped without giving its address."));
    });
  });
  running.set(root, { child, address });
  return address;
}

export async function openReview(program: string, root: string): Promise<void> {
  const address = await (running.get(root)?.address ?? start(program, root));
  const uri = vscode.Uri.parse(address);
  if (await arrivesUnchanged(uri)) await vscode.env.openExternal(uri);
  else void offerAddress(address);
}

/** A remote window may route a link through a proxy or another port, which the UI refuses. */
async function arrivesUnchanged(uri: vscode.Uri): Promise<boolean> {
  const routed = await vscode.env.asExternalUri(uri);
  return routed.authority.replace("localhost", "127.0.0.1") === uri.authority;
}

async function offerAddress(address: string): Promise<void> {
  const advice = "Paste that into a browser on its machine, or forward the port under its number.";
  const message = `The review UI is at ${address} ${advice}`;
  if (await vscode.window.showInformationMessage(message, "Copy Address")) {
    await vscode.env.clipboard.writeText(address);
  }
}

export function stopReviews(): void {
  for (const { child } of running.values()) child.kill();
}
