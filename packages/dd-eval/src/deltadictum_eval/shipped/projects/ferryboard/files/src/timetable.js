import { toMinutes } from "./time.js";

export const SAILINGS = [
  { from: "KLM", to: "SKA", departs: "07:15" },
  { from: "KLM", to: "TOR", departs: "09:40" },
  { from: "SKA", to: "KLM", departs: "10:05" },
  { from: "KLM", to: "ULV", departs: "13:30" },
  { from: "KLM", to: "SKA", departs: "17:45" },
  { from: "TOR", to: "KLM", departs: "18:20" },
  { from: "KLM", to: "SKA", departs: "23:50" },
];

// A sailing may carry `delay` (minutes) or `cancelled`.
export function upcoming(sailings, stop, now, limit = 3) {
  return sailings
    .filter((sailing) => sailing.from === stop)
    .filter((sailing) => toMinutes(sailing.departs) + (sailing.delay ?? 0) >= toMinutes(now))
    .slice(0, limit);
}
