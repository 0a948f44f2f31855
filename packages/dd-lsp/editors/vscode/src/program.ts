// Finding the `deltadictum` program.

import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const NAME = process.platform === "win32" ? "deltadictum.exe" : "deltadictum";

function configured(): string {
  const given: unknown = vscode.workspace.getConfiguration("deltadictum").get("path");
  return typeof given === "string" ? given.trim().replace(/^~(?=[\\/])/, () => homedir()) : "";
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The setting, then PATH. Never a relative path, which would let a repository choose. */
export function findProgram(): string | undefined {
  const given = configured();
  // uv and pipx install into ~/.local/bin, which a desktop's PATH often lacks.
  const folders = [
    ...(process.env.PATH ?? "").split(path.delimiter),
    path.join(homedir(), ".local", "bin"),
  ];
  const candidates = /[\\/]/.test(given)
    ? [given]
    : folders.map((folder) => path.join(folder, given || NAME));
  return candidates.find((file) => path.isAbsolute(file) && isProgram(file));
}

/** The nearest folder at or above `start` that has `.dd/`. */
export function projectRoot(start: string): string | undefined {
  if (existsSync(path.join(start, ".dd"))) return start;
  const parent = path.dirname(start);
  return parent === start ? undefined : projectRoot(parent);
}

export async function explainMissingProgram(): Promise<void> {
  const cause = configured()
    ? "The setting deltadictum.path is not the full path of a program."
    : "DD cannot find the deltadictum program.";
  const fix = "To install it, run `uv tool install .` or `pipx install .` in a clone of DD.";
  const chosen = await vscode.window.showWarningMessage(`${cause} ${fix}`, "Set Path", "Retry");
  if (chosen === "Set Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "deltadictum.path");
  } else if (chosen === "Retry") {
    await vscode.commands.executeCommand("deltadictum.restart");
  }
}
