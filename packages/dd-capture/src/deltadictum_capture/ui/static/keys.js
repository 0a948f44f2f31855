// Shortcuts and selection. A key only presses the control that has it in `data-key`, so every
// page also works without this file.

const rows = [...document.querySelectorAll("[data-row]")];
const boxes = [...document.querySelectorAll("[name=ticked]")];
const everyBox = document.querySelector("[data-all]");
const selectedLabel = document.querySelector("[data-selected]");
const idleLabel = selectedLabel?.textContent;
let current = -1;
let leaving = false;

function moveTo(index, { focus = true } = {}) {
  rows[current]?.classList.remove("current");
  current = Math.max(0, Math.min(index, rows.length - 1));
  rows[current]?.classList.add("current");
  if (focus) {
    rows[current]?.focus({ preventScroll: true });
    rows[current]?.scrollIntoView({ block: "nearest" });
  }
}

function showSelection() {
  const ticked = boxes.filter((box) => box.checked).length;
  everyBox.checked = ticked === boxes.length;
  everyBox.indeterminate = ticked > 0 && ticked < boxes.length;
  selectedLabel.textContent = ticked ? `${ticked} selected` : idleLabel;
}

function nextQueue() {
  const links = [...document.querySelectorAll(".side nav a")];
  const here = links.findIndex((link) => link.hasAttribute("aria-current"));
  const onwards = [...links.slice(here + 1), ...links];
  onwards.find((link) => link.hasAttribute("data-waiting"))?.click();
}

function search() {
  const field = document.getElementById("search");
  if (field) field.select();
  else location.href = "/memories#search";
}

function press(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const inBulk = document.querySelector(`.bulk .buttons ${selector}`);
  const inRow = rows[current]?.querySelector(selector);
  if (inBulk && boxes.some((box) => box.checked)) inBulk.click();
  else if (inRow) inRow.click();
  else if (inBulk && rows[current]?.matches("tr")) {
    // A table's row has no buttons of its own.
    boxes[current].click();
    inBulk.click();
  } else {
    const controls = [...document.querySelectorAll(selector)];
    controls.find((control) => !control.closest("[data-row], .bulk .buttons"))?.click();
  }
}

const MOVES = {
  j: () => moveTo(current + 1),
  k: () => moveTo(current - 1),
  q: nextQueue,
  "/": search,
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || leaving || event.ctrlKey || event.metaKey || event.altKey) return;
  // A stray letter must not lead away from the editor, nor decide behind the list of keys.
  if (document.querySelector("#editor, #keys:popover-open") && event.key !== "?") return;
  if (Object.hasOwn(MOVES, event.key)) {
    event.preventDefault();
    MOVES[event.key]();
  } else if (!event.repeat) {
    // A key that is held down would decide on memories that nobody has read.
    press(event.key === "Enter" && event.target === rows[current] ? "o" : event.key);
  }
});

// After a decision, the memory that moved up into the same place is the current one.
document.addEventListener("submit", (event) => {
  if (!event.target.matches(".decisions, [action='/undo']")) return;
  if (leaving) event.preventDefault();
  leaving = true;
  sessionStorage.setItem("place", `${current} ${location.pathname}`);
});
addEventListener("pageshow", () => (leaving = false));

rows.forEach((row, index) => {
  for (const type of ["focusin", "click"]) {
    // A row's buttons grow when it becomes current, so that must wait for the end of a click.
    row.addEventListener(type, (event) => {
      if (type === "click" || event.target.matches(":focus-visible")) moveTo(index, { focus: false });
    });
  }
});
boxes.forEach((box) => box.addEventListener("change", showSelection));
everyBox?.addEventListener("change", () => {
  boxes.forEach((box) => (box.checked = everyBox.checked));
  showSelection();
});

const [place, path] = (sessionStorage.getItem("place") ?? "").split(" ");
sessionStorage.removeItem("place");
if (path === location.pathname && place >= 0) moveTo(Number(place));
else if (document.querySelector("[data-queue]")) moveTo(0, { focus: false });

// On a phone the navigation is a strip that scrolls sideways.
const strip = document.querySelector(".side nav");
const shown = strip.querySelector("[aria-current]");
if (shown) strip.scrollLeft = shown.offsetLeft - (strip.clientWidth - shown.clientWidth) / 2;

// A reload should not announce the same change again.
const address = new URL(location);
if (address.searchParams.has("notice")) {
  address.searchParams.delete("notice");
  history.replaceState(null, "", address);
}
