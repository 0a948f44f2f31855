"""Writing a memory and changing one. Whatever goes wrong, the form comes back as it was typed."""

from collections.abc import Iterable
from typing import Any, get_args

from attrs import evolve
from starlette.responses import Response

from deltadictum_capture.ui import form as forms
from deltadictum_capture.ui.actions import notice_of
from deltadictum_capture.ui.differences import differences
from deltadictum_capture.ui.drafts import by_control, judge_draft, judge_for_trial
from deltadictum_capture.ui.dry_run import dry_run
from deltadictum_capture.ui.form import Form
from deltadictum_capture.ui.links import local, name_in_address
from deltadictum_capture.ui.pages.memory import preview_of
from deltadictum_capture.ui.request import PageRequest
from deltadictum_core.api import review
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
from deltadictum_core.api.store import ChangedMeanwhile, Entry
from deltadictum_core.api.system import DDError


def show(request: PageRequest) -> Response:
    if not request.name:
        return _page(request, None, forms.blank_form())
    entry = request.entry()
    memory = _narrowed(request, entry.memory) if request.field("narrow") else entry.memory
    form = forms.form_of(to_data(memory))
    return _page(request, entry, form, **_trial(request, entry, form))


def _narrowed(request: PageRequest, memory: Memory) -> Memory:
    """The memory with the narrower trigger that `health` suggests for it."""
    hub = request.state.hubs.get(memory.id)
    if hub is None or hub.narrower is None:
        return memory
    triggers = (hub.narrower if n == hub.clause else t for n, t in enumerate(memory.triggers))
    return evolve(memory, triggers=tuple(triggers))


def submit(request: PageRequest) -> Response:
    form, op = forms.read_form(request.fields), request.field("op")
    try:
        entry = request.state.snapshot.find(request.name) if request.name else None
    except DDError as error:
        gone = f"{error}. Its file was removed or damaged meanwhile; saving makes a new memory."
        return _page(request, None, form, 409, [Problem("", 1, "", gone)])
    if op == "preview":
        return request.render("dry_run", **_trial(request, entry, form))
    if op == "try":
        return _page(request, entry, form, focus="dry-run", **_trial(request, entry, form))
    if op.startswith(("add ", "remove ")):
        return _page(request, entry, form, focus=forms.rearrange(form, op))
    # Saving over a change takes a button of its own, which names the version that was shown.
    version = op.removeprefix("overwrite ") if op.startswith("overwrite ") else None
    return _save(request, entry, form, version or request.field("version"))


def _trial(request: PageRequest, entry: Entry | None, form: Form) -> dict[str, Any]:
    state, saved = request.state, entry.memory if entry else None
    draft = judge_for_trial(forms.data_of(form), saved, state.context)
    if draft.memory is None:
        return {"problems": draft.problems, "run": None}
    arriving = evolve(draft.memory, review=Review(reviewed=Mark("person")))
    return {
        "problems": draft.problems,
        "run": dry_run(state, draft.memory, saved),
        "delivery": preview_of(arriving, state.context),
    }


def _save(request: PageRequest, entry: Entry | None, form: Form, version: str) -> Response:
    if entry and entry.version != version:
        return _conflict(request, entry, form)
    draft = judge_draft(forms.data_of(form), entry.memory if entry else None, request.state.context)
    if draft.memory is None or draft.errors:
        return _page(request, entry, form, 422, draft.problems)
    try:
        if entry:
            receipt = review.update(request.store, entry.name, draft.memory, expected=version)
        else:
            receipt = review.add(request.store, draft.memory)
    except ChangedMeanwhile:
        return submit(evolve(request))  # A new visit sees the file as it is now.
    except DDError as error:
        return _page(request, entry, form, 422, _problems_of(error))
    saved = receipt.entry if receipt.entries else entry
    assert saved is not None
    notice = notice_of(f"{'Saved' if entry else 'Added'} {saved.memory.topic}", receipt)
    address = f"/memory/{name_in_address(request.store.load(), saved)}"
    return request.redirect(request.field("back") or address, notice)


def _problems_of(error: DDError) -> list[Problem]:
    if isinstance(error, InvalidMemory):
        return list(error.problems)
    return [Problem("", 1, "topic" if isinstance(error, TopicTaken) else "", str(error))]


def _conflict(request: PageRequest, entry: Entry, form: Form) -> Response:
    data = forms.data_of(form)
    mine = judge_draft(data, entry.memory, request.state.context).memory
    conflict = {
        "differences": differences(entry.memory, mine or data),
        "theirs": to_toml(entry.memory),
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
