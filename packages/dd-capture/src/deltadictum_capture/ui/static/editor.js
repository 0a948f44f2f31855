// The dry run follows the typing, and leaving asks before it loses any.

const form = document.getElementById("editor");
const panel = document.getElementById("dry-run");
const PAUSE_MILLISECONDS = 350;
let unsaved = form.hasAttribute("data-unsaved");
let timer;
let latest = 0;

async function refresh() {
  const number = ++latest;
  const body = new URLSearchParams(new FormData(form));
  body.set("op", "preview");
  const answer = await fetch(form.action, { method: "POST", body }).catch(() => null);
  const html = answer?.ok ? await answer.text() : null;
  if (number !== latest) return;
  if (html === null) panel.textContent = "The dry run failed. Is deltadictum ui still running?";
  else panel.innerHTML = html; // The server's own template, with every value escaped.
  panel.setAttribute("aria-busy", "false");
}

form.addEventListener("input", ({ target }) => {
  unsaved = true;
  // What was said beside this field was about its old text.
  target.removeAttribute("aria-invalid");
  document.getElementById(`${target.name}-faults`)?.replaceChildren();
  panel.setAttribute("aria-busy", "true");
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MILLISECONDS);
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    document.getElementById("save").click();
  }
});

if (unsaved && panel.querySelector("[data-idle]")) refresh();

form.addEventListener("submit", () => (unsaved = false));
document.getElementById("cancel").addEventListener("click", () => (unsaved = false));
addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});
