// No tabs, trailing blanks or very long lines.
import { readdirSync, readFileSync } from "node:fs";

const root = new URL("../", import.meta.url);
for (const folder of ["src", "public", "test", "tools"]) {
  for (const name of readdirSync(new URL(folder, root)).filter((it) => it.endsWith(".js"))) {
    const lines = readFileSync(new URL(`${folder}/${name}`, root), "utf8").split(/\r?\n/);
    lines.forEach((line, index) => {
      if (!/\t| $/.test(line) && line.length <= 120) return;
      console.error(`${folder}/${name}:${index + 1}: tab, trailing blank or long line`);
      process.exitCode = 1;
    });
  }
}
