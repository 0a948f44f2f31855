import { STOPS } from "./stops.js";
import { toClock, toMinutes } from "./time.js";
import { upcoming } from "./timetable.js";

function statusOf(sailing) {
  if (sailing.cancelled) return "cancelled";
  return sailing.delay >= 5 ? "delayed" : "on-time";
}

export function departures(sailings, stop, now) {
  return upcoming(sailings, stop, now).map((sailing) => ({
    to: { code: sailing.to, name: STOPS[sailing.to].name },
    departs: sailing.departs,
    expected: toClock(toMinutes(sailing.departs) + (sailing.delay ?? 0)),
    status: statusOf(sailing),
  }));
}
