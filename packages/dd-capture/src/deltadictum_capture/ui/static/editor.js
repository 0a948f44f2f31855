// The dry run follows the typing, and nothing typed is lost: the page is left only once the server
// has saved it, and until then the browser keeps a draft.

const form = document.getElementById("editor");
const byId = (id) => document.getElementById(id);
const PAUSE_MILLISECONDS = 350;
// Projects take turns at one port, and so share the browser's storage.
const draftKey = `draft ${form.dataset.project} ${location.pathname}`;
let unsaved = form.hasAttribute("data-unsaved");
let sending = false;
let timer;
let latest = 0;

const typed = () => new URLSearchParams(new FormData(form));

function post(body, op) {
  body.set("op", op);
  return fetch(form.action, { method: "POST", body }).catch(() => null);
}

function keepDraft() {
  unsaved = true;
  localStorage.setItem(draftKey, typed());
}

function dropDraft() {
  unsaved = false;
  localStorage.removeItem(draftKey);
}

async function refresh() {
  const number = ++latest;
  const answer = await post(typed(), "preview");
  const html = answer?.ok ? await answer.text() : null;
  if (number !== latest) return;
  const panel = byId("dry-run");
  if (html === null) panel.textContent = "The dry run failed. Is deltadictum ui still running?";
  else panel.innerHTML = html; // The server's own template, with every value escaped.
  panel.setAttribute("aria-busy", "false");
}

function reveal(id) {
  byId(id).hidden = false;
  byId(id).focus();
}

// Shows the form that the server answers with. Says whether there was one.
async function redraw(answer) {
  const page = new DOMParser().parseFromString((await answer?.text()) ?? "", "text/html");
  const fresh = page.getElementById("editor");
  if (!fresh) {
    const reason = page.querySelector("main.alone p");
    if (reason) byId("unsent-why").replaceChildren(...reason.childNodes);
    reveal("unsent");
    return false;
  }
  form.setAttribute("action", fresh.getAttribute("action"));
  // A browser follows `autofocus` only while a page loads.
  const first = fresh.querySelector("[autofocus]");
  first?.removeAttribute("autofocus");
  form.replaceChildren(...fresh.childNodes);
  first?.focus();
  keepDraft();
  if (form.querySelector("[data-idle]")) refresh();
  return true;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (sending) return;
  sending = true;
  clearTimeout(timer);
  const op = event.submitter?.value ?? "save";
  let sent, answer;
  // The answer replaces the form, so it must have what was typed while it was on its way.
  do {
    sent = String(typed());
    answer = await post(typed(), op);
  } while (/^(try|add|remove)/.test(op) && sent !== String(typed()));
  if (answer?.redirected) {
    dropDraft();
    location.assign(answer.url);
  } else {
    await redraw(answer);
    sending = false;
  }
});

form.addEventListener("input", ({ target }) => {
  keepDraft();
  // What was said beside this field was about its old text.
  target.removeAttribute("aria-invalid");
  byId(`${target.name}-faults`)?.replaceChildren();
  byId("dry-run").setAttribute("aria-busy", "true");
  latest++;
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MILLISECONDS);
});

form.addEventListener("click", ({ target }) => target.closest("[data-discards]") && dropDraft());

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("save").click();
  } else if (event.key === "Escape" && !unsaved && !document.querySelector(":popover-open")) {
    byId("cancel").click();
  }
});

addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});

// Whoever came to change a trigger goes on from the end of its entries.
const entries = form.querySelector("textarea[autofocus]");
entries?.setSelectionRange(entries.value.length, entries.value.length);

const draft = localStorage.getItem(draftKey);
if (draft && !unsaved) {
  const body = new URLSearchParams(draft);
  body.set("back", typed().get("back"));
  form.inert = true;
  const answer = await post(body, "redraw");
  form.inert = false;
  if (await redraw(answer)) reveal("resumed");
}
