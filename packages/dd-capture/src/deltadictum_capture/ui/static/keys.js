// Shortcuts and selection. A key only presses the control that has it in `data-key`, so every
// page also works without this file.

import { catchUp, currentRow, step } from "./place.js";

const boxes = [...document.querySelectorAll("[name=ticked]")];
const everyBox = document.querySelector("[data-all]");
const selectedLabel = document.querySelector("[data-selected]");
const idleLabel = selectedLabel?.textContent;
let leaving = false;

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

function press(key, event) {
  const selector = `[data-key~="${CSS.escape(key)}"]`;
  const controls = [...document.querySelectorAll(selector)];
  const inBulk = controls.find((control) => control.closest(".bulk .buttons"));
  const ofPage = controls.find((control) => !control.closest("[data-row], .bulk .buttons"));
  const row = catchUp() ? undefined : currentRow();
  const ticked = boxes.some((box) => box.checked);
  const control = (ticked && inBulk) || row?.querySelector(selector) || ofPage;
  // While some are ticked, a decision is about those or about none.
  if (ticked && control !== inBulk && control?.matches("[name=do]")) return;
  if (control?.matches("[data-submits]")) {
    event.preventDefault();
    control.focus();
  } else if (control) {
    control.click();
  } else if (inBulk && row?.matches("tr")) {
    // A table's row has no buttons of its own.
    row.querySelector("[name=ticked]")?.click();
    inBulk.click();
  }
}

const MOVES = {
  j: () => step(1),
  k: () => step(-1),
  q: nextQueue,
  "/": search,
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches("textarea, select, input:not([type=checkbox])");
  if (typing && key === "Escape") target.blur();
  if (key === "Enter" && target.matches("[data-submits]")) {
    target.closest(".buttons").querySelector("button").click();
  }
  if (typing || leaving || event.ctrlKey || event.metaKey || event.altKey) return;
  // A stray letter must not lead away from the editor, nor decide behind the list of keys.
  if (document.querySelector("#editor, #keys:popover-open") && key !== "?") return;
  if (Object.hasOwn(MOVES, key)) {
    event.preventDefault();
    MOVES[key]();
  } else if (!event.repeat) {
    // A key that is held down would decide on memories that nobody has read.
    press(key === "Enter" && target === currentRow() ? "o" : key, event);
  }
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".decisions, [action='/undo']")) return;
  if (leaving) event.preventDefault();
  leaving = true;
});
// A page that the browser kept for Back shows ticks and memories that have been decided since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

boxes.forEach((box) => box.addEventListener("change", showSelection));
everyBox?.addEventListener("change", () => {
  boxes.forEach((box) => (box.checked = everyBox.checked));
  showSelection();
});

// A person who must find cited text starts looking where it used to be.
for (const line of document.querySelectorAll("[data-near]")) {
  line.parentElement.scrollTop = line.offsetTop - line.parentElement.clientHeight / 3;
}

// On a phone the navigation is a strip that scrolls sideways.
const strip = document.querySelector(".side nav");
const shown = strip.querySelector("[aria-current]");
if (shown) strip.scrollLeft = shown.offsetLeft - (strip.clientWidth - shown.clientWidth) / 2;
