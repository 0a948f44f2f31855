import { fare } from "./fares.js";

export function singleTicket(party, date) {
  return { kind: "single", date, price: fare(party) };
}

export function dayTicket(party, date) {
  return { kind: "day", date, price: Math.round(fare(party) * 2.5) };
}
