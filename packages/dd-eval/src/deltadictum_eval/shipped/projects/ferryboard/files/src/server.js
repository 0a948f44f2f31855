import { createServer } from "node:http";
import { departures } from "./api.js";
import { STOPS } from "./stops.js";
import { SAILINGS } from "./timetable.js";

function reply(response, status, data) {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify(data));
}

export function makeServer(clock = () => new Date().toTimeString().slice(0, 5)) {
  return createServer((request, response) => {
    const [, resource, stop] = request.url.split("?")[0].split("/");
    if (resource === "departures" && Object.hasOwn(STOPS, stop)) {
      return reply(response, 200, departures(SAILINGS, stop, clock()));
    }
    return reply(response, 404, { error: "not found" });
  });
}
