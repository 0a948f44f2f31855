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
  await vscode.env.openExternal(vscode.Uri.parse(address));
}

export function stopReviews(): void {
  for (const { child } of running.values()) child.kill();
}
