import { STOPS } from "./stops.js";

export const WIDTH = 24;

export function sailingLine(sailing) {
  let remark = "";
  if (sailing.cancelled) remark = "CANC";
  else if (sailing.delay >= 5) remark = "LATE";
  const start = `${sailing.departs} ${STOPS[sailing.to].name}`;
  return start.padEnd(WIDTH - 4).slice(0, WIDTH - 4) + remark.padStart(4);
}
