// Validates data/notices.json and writes preview/notices.txt. With --check, only validates.
import { readFileSync, writeFileSync } from "node:fs";
import { STOPS } from "../src/stops.js";

const root = new URL("../", import.meta.url);
const notices = JSON.parse(readFileSync(new URL("data/notices.json", root), "utf8"));
for (const { stop, text } of notices) {
  if (!STOPS[stop] || !text || text.length > 96) throw new Error(`bad notice: ${stop} ${text}`);
}
if (!process.argv.includes("--check")) {
  const lines = notices.map(({ stop, text }) => `${stop} ${text}\n`);
  writeFileSync(new URL("preview/notices.txt", root), lines.join(""));
}
console.log(`${notices.length} notices are valid`);
