const ADULT = 640;
const CHILD = 320;

export function fare({ adults = 0, children = 0 }) {
  return adults * ADULT + children * CHILD;
}

export function winterFare(party) {
  return Math.round(fare(party) * 0.8);
}

export function groupFare(people) {
  return Math.round(people * ADULT * 0.85);
}

export function dogFare(dogs) {
  return dogs * 100;
}
