// The current row of a list. It is always one that the person can see, and it is still the current
// one when they come back from a decision, the editor or another page.

export const rows = [...document.querySelectorAll("[data-row]")];
const names = rows.map((row) => row.dataset.row);
const bar = document.querySelector(".bulk");
// Less of a row than this, at an edge of the window, does not show what it is.
const SEEN_PIXELS = 120;
let index = -1;

const address = new URL(location);
const afterChange = address.searchParams.has("notice");
address.searchParams.delete("notice");
// A reload should not announce the same change again.
if (afterChange) history.replaceState(null, "", address);
const storageKey = `place ${address.pathname}${address.search}`;

export const currentRow = () => rows[index];

function isSeen(row) {
  const { top, bottom, height } = row.getBoundingClientRect();
  const seen = Math.min(bottom, innerHeight) - Math.max(top, bar.getBoundingClientRect().bottom);
  return seen >= Math.min(height - 1, SEEN_PIXELS);
}

function mark(wanted) {
  rows[index]?.classList.remove("current");
  index = Math.max(0, Math.min(wanted, rows.length - 1));
  rows[index]?.classList.add("current");
  if (rows.length) sessionStorage.setItem(storageKey, JSON.stringify({ names, index }));
}

function moveTo(wanted, block = "nearest") {
  mark(wanted);
  rows[index]?.focus({ preventScroll: true });
  rows[index]?.scrollIntoView({ block });
}

// If the current row is out of sight, the first row in sight becomes current. Says whether it was.
export function catchUp() {
  if (!currentRow() || isSeen(currentRow())) return false;
  const first = rows.findIndex(isSeen);
  if (first >= 0) mark(first);
  return true;
}

export function step(by) {
  const onward = document.querySelector(by > 0 ? "[rel=next]" : "[rel=prev]");
  if (catchUp()) moveTo(index);
  else if (currentRow() && !rows[index + by] && onward) onward.click();
  else moveTo(currentRow() ? index + by : Math.max(rows.findIndex(isSeen), 0));
}

// The row that an undo brought back, or else the former one, or the next that is still here.
function resumed(was) {
  const returned = names.findIndex((name) => !was.names.includes(name));
  if (returned >= 0 && document.querySelector(".notice.undone")) return returned;
  const kept = was.names.slice(was.index).find((name) => names.includes(name));
  if (kept) return names.indexOf(kept);
  return afterChange ? names.findLastIndex((name) => was.names.includes(name)) + 1 : 0;
}

rows.forEach((row, at) => {
  for (const type of ["focusin", "click"]) {
    // A row's buttons grow when it becomes current, so that must wait for the end of a click.
    row.addEventListener(type, (event) => {
      if (type === "click" || event.target.matches(":focus-visible")) mark(at);
    });
  }
});

const was = JSON.parse(sessionStorage.getItem(storageKey));
if (rows.length) history.scrollRestoration = "manual";
if (was && resumed(was) > 0) moveTo(resumed(was), "start");
else if (was || document.querySelector("[data-queue]")) mark(0);
addEventListener("scroll", catchUp);
