"""Tidying a proposal: dropping the keys that only DD sets, and adding missing triggers."""

import json
import re
from typing import Any

from deltadictum_capture.asking import template
from deltadictum_capture.asking.template import BLANK
from deltadictum_capture.inbox.context import AdmissionContext
from deltadictum_core.api.model import listed

_RECORDS = ("id", "status", "origin", "review", "hold", "replaces")
_SILENT_RECORDS = ("schema_version", "project_id", "created", "updated", "lesson")
# Other keys there are kept unread by the store, and so could carry anything.
_OWN_KEYS = {
    "evidence": ("type", "summary", "path", "lines"),
    "revisit_when": ("kind", "description", "date", "path"),
}
_PLACE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?")


def draft_of(context: AdmissionContext, data: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The keys to store, and notes for the agent on what DD did to them."""
    draft = {key: value for key, value in data.items() if key not in _RECORDS + _SILENT_RECORDS}
    notes = []
    if ignored := [key for key in _RECORDS if data.get(key)]:
        notes.append(f"a proposal cannot set {', '.join(ignored)}; DD left that out.")
    root = context.session.root
    if draft.get("evidence"):
        draft["evidence"] = [_as_evidence(item) for item in listed(draft["evidence"])]
    for name, keys in _OWN_KEYS.items():
        if draft.get(name):
            draft[name] = [_from_root(_only(item, keys), root) for item in listed(draft[name])]
    if draft.get("triggers"):
        draft["triggers"] = [_from_root(item, root) for item in listed(draft["triggers"])]
    elif suggested := _suggested(context, draft):
        draft["triggers"] = suggested
        notes.append(f"it had no triggers, so DD took the session's: {json.dumps(suggested)}")
    return draft, notes


def _as_evidence(item: object) -> object:
    """Agents also cite a bare path, leave the type out, and write `path:10-24`."""
    if isinstance(item, str):
        item = {"summary": item} if " " in item.strip() else {"path": item}
    if not isinstance(item, dict):
        return item
    if place := _PLACE.fullmatch(str(item.get("path"))):
        item = item | {"path": place[1], "lines": [int(place[2]), int(place[3] or place[2])]}
    given = {key: value for key, value in item.items() if (key, value) != ("summary", BLANK)}
    return {"type": "file" if "path" in item else "note"} | given


def _only(item: object, keys: tuple[str, ...]) -> object:
    return {key: item[key] for key in keys if key in item} if isinstance(item, dict) else item


def _from_root(item: object, root: str) -> object:
    """Agents' tools take absolute paths, so agents write them here too."""
    if not isinstance(item, dict):
        return item
    paths = {key: item[key] for key in ("path", "paths", "not_paths") if key in item}
    return item | {key: _relative(value, root) for key, value in paths.items()}


def _relative(value: object, root: str) -> object:
    if isinstance(value, list):
        return [_relative(each, root) if isinstance(each, str) else each for each in value]
    return value.replace("\\", "/").removeprefix(f"{root}/") if isinstance(value, str) else value


def _suggested(context: AdmissionContext, draft: dict[str, Any]) -> list[dict[str, Any]]:
    """Triggers on the files that the draft cites or names, or else on what the turn was about."""
    items = listed(draft.get("evidence") or [])
    cited = [str(item.get("path")) for item in items if isinstance(item, dict)]
    named = re.findall(r"[\w./-]*\w", f"{draft.get('title')} {draft.get('body')}")
    files = [path for path in cited + named if path in context.coverage.files]
    return template.on_files(files) or template.for_turn(context.history)
