import assert from "node:assert/strict";
import test from "node:test";
import { departures } from "../src/api.js";
import { sailingLine } from "../src/signs.js";
import { dayTicket } from "../src/tickets.js";
import { SAILINGS, upcoming } from "../src/timetable.js";
import { windWarning } from "../src/weather.js";

const late = { from: "KLM", to: "SKA", departs: "07:15", delay: 20 };

test("the next sailings from a stop", () => {
  const times = upcoming(SAILINGS, "KLM", "09:00").map((sailing) => sailing.departs);
  assert.deepEqual(times, ["09:40", "13:30", "17:45"]);
});

test("a late sailing has an expected time", () => {
  const [departure] = departures([late], "KLM", "07:00");
  assert.equal(departure.expected, "07:35");
  assert.equal(departure.status, "delayed");
});

test("a sign's line fills its width", () => {
  assert.equal(sailingLine(late), "07:15 Skarra        LATE");
});

test("a day ticket costs two and a half singles", () => {
  assert.equal(dayTicket({ adults: 1, children: 1 }, "2026-06-01").price, 2400);
});

test("a gale brings a warning", () => {
  assert.equal(windWarning([12, 15]), null);
  assert.match(windWarning([30, 41]), /GALE/);
});
