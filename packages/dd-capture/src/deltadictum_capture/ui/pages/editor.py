"""Writing a memory and changing one. Whatever goes wrong, the form comes back as it was typed."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from attrs import evolve
from starlette.exceptions import HTTPException
from starlette.responses import Response

from deltadictum_capture.ui import form as forms
from deltadictum_capture.ui.differences import differences
from deltadictum_capture.ui.drafts import by_control, judge_draft, judge_for_trial
from deltadictum_capture.ui.dry_run import dry_run
from deltadictum_capture.ui.form import Form
from deltadictum_capture.ui.links import exactly, local, name_in_address
from deltadictum_capture.ui.notices import notice_of
from deltadictum_capture.ui.pages.memory import preview_of
from deltadictum_capture.ui.request import PageRequest
from deltadictum_core.api import review
from deltadictum_core.api.lint import Context, Coverage
from deltadictum_core.api.model import (
    EventKind,
    InvalidMemory,
    Kind,
    Mark,
    Memory,
    Problem,
    Review,
    to_data,
    to_toml,
)
from deltadictum_core.api.review import TopicTaken
from deltadictum_core.api.sources import PERSONAL, PROJECT, Source, placed_in_project
from deltadictum_core.api.store import ChangedMeanwhile, Entry
from deltadictum_core.api.system import DDError, top_level


def show(request: PageRequest) -> Response:
    if not request.name:
        return _page(request, None, forms.blank_form())
    entry = _editable(request, request.entry())
    memory = _narrowed(request, entry) if request.field("narrow") else _as_written(entry)
    form = forms.form_of(to_data(memory))
    return _page(request, entry, form, focus=request.field("focus"), **_trial(request, entry, form))


def _editable(request: PageRequest, entry: Entry) -> Entry:
    try:
        request.memories.store_to_change(entry.source)
    except DDError as error:
        raise HTTPException(409, str(error)) from None
    return entry


def _as_written(entry: Entry) -> Memory:
    return entry.written or entry.memory


def _source(request: PageRequest, entry: Entry | None) -> Source:
    """A form remembers it, or a personal memory whose file went would be saved in the project."""
    if entry:
        return entry.source
    named = (s for s in (*request.memories.sources, PERSONAL) if s.label == request.field("source"))
    return next(named, PROJECT)


def _read(
    request: PageRequest, entry: Entry | None, form: Form
) -> tuple[dict[str, Any], Memory | None, Context]:
    """What a draft is judged by: its keys, the saved memory, and the store that it belongs to."""
    source = _source(request, entry)
    store, coverage = request.memories.store_of(source), request.state.coverage
    coverage = Coverage.of(store.root) if source.kind == "package" else coverage
    # Loading lists the folder again, which a large store would feel at every keystroke.
    snapshot = request.state.snapshot if request.memories.sources == [source] else store.load()
    context = Context(store.root, snapshot, coverage)
    start = store.root
    if source == PERSONAL:
        start = Path(top_level(request.state.root.as_posix()) or request.state.root)
    return forms.data_of(form, start), _as_written(entry) if entry else None, context


def _narrowed(request: PageRequest, entry: Entry) -> Memory:
    """The memory with the narrower trigger that `health` suggests for it."""
    hub, memory = request.state.hubs.get(entry.memory.id), _as_written(entry)
    # What suits this repository is no advice for a memory that serves them all.
    if hub is None or hub.narrower is None or entry.source == PERSONAL:
        return memory
    folder = f"{entry.source.name}/" if entry.source.kind == "package" else ""

    def from_its_folder(globs: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(glob.removeprefix(folder) for glob in globs)

    paths, not_paths = map(from_its_folder, (hub.narrower.paths, hub.narrower.not_paths))
    narrower = evolve(hub.narrower, paths=paths, not_paths=not_paths)
    triggers = (narrower if n == hub.clause else t for n, t in enumerate(memory.triggers))
    return evolve(memory, triggers=tuple(triggers))


def submit(request: PageRequest) -> Response:
    form, op = forms.read_form(request.fields), request.field("op")
    try:
        entry = exactly(request.state.snapshot, request.name) if request.name else None
    except DDError as error:
        if op == "preview":
            return request.render("dry_run", **_trial(request, None, form))
        gone = f"{error}. Its file was removed or damaged meanwhile; saving makes a new memory."
        return _page(request, None, form, 409, [Problem("", 1, "", gone)])
    entry = _editable(request, entry) if entry else None
    if op == "preview":
        return request.render("dry_run", **_trial(request, entry, form))
    if op == "try":
        return _page(request, entry, form, focus="dry-run", **_trial(request, entry, form))
    if op == "redraw" or op.startswith(("add ", "remove ")):
        return _page(request, entry, form, focus=forms.rearrange(form, op))
    # Saving over a change takes a button of its own, which names the version that was shown.
    version = op.removeprefix("overwrite ") if op.startswith("overwrite ") else None
    return _save(request, entry, form, version or request.field("version"))


def _trial(request: PageRequest, entry: Entry | None, form: Form) -> dict[str, Any]:
    state, draft = request.state, judge_for_trial(*_read(request, entry, form))
    if draft.memory is None:
        return {"problems": draft.problems, "run": None}
    source = _source(request, entry)
    memory = placed_in_project(draft.memory, source, state.root)
    arriving = evolve(memory, review=Review(reviewed=Mark("person")))
    return {
        "problems": draft.problems,
        "tried": memory,
        "run": dry_run(state, memory, entry.memory if entry else None),
        "delivery": preview_of(arriving, source, state.context),
    }


def _save(request: PageRequest, entry: Entry | None, form: Form, version: str) -> Response:
    if entry and entry.version != version:
        return _conflict(request, entry, form)
    draft = judge_draft(*_read(request, entry, form))
    if draft.memory is None or draft.errors:
        return _page(request, entry, form, 422, draft.problems)
    source = _source(request, entry)
    store = request.memories.store_to_change(source)
    try:
        if entry:
            receipt = review.update(store, entry, draft.memory)
        else:
            receipt = review.add(store, draft.memory)
    except ChangedMeanwhile:
        return submit(evolve(request))  # A new visit sees the file as it is now.
    except DDError as error:
        return _page(request, entry, form, 422, _problems_of(error))
    saved = evolve(receipt.entry, source=source) if receipt.entries else entry
    assert saved is not None
    notice = notice_of(f"{'Saved' if entry else 'Added'} {saved.memory.topic}", {source: receipt})
    address = f"/memory/{name_in_address(request.memories.load(), saved)}"
    return request.redirect(request.field("back") or address, notice)


def _problems_of(error: DDError) -> list[Problem]:
    if isinstance(error, InvalidMemory):
        return list(error.problems)
    return [Problem("", 1, "topic" if isinstance(error, TopicTaken) else "", str(error))]


def _conflict(request: PageRequest, entry: Entry, form: Form) -> Response:
    data, saved, context = _read(request, entry, form)
    mine, theirs = judge_draft(data, saved, context).memory, _as_written(entry)
    conflict = {
        "differences": differences(theirs, mine or data),
        "theirs": to_toml(theirs),
        "mine": to_toml(mine) if mine else "",
    }
    return _page(request, entry, form, 409, conflict=conflict)


def _page(
    request: PageRequest,
    entry: Entry | None,
    form: Form,
    status: int = 200,
    problems: Iterable[Problem] = (),
    **values: Any,
) -> Response:
    problems = list(problems)
    return request.render(
        "editor",
        status,
        entry=entry,
        source=_source(request, entry),
        form=form,
        version=request.fields.get("version", entry.version if entry else ""),
        back=local(request.field("back")) if request.field("back") else "",
        unsaved="op" in request.fields,
        refused=status >= 400,
        problems=problems,
        placed=by_control(problems),
        has_check=forms.has_check(form),
        kinds=get_args(Kind),
        events=get_args(EventKind),
        trigger_keys=forms.TRIGGER_KEYS,
        check_groups=forms.check_groups(),
        **values,
    )
