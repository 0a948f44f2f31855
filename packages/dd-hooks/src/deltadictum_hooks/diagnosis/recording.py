"""Keeping redacted payloads under `DD_RECORD=1`, for a report about a harness that changed."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from deltadictum_core.api import local
from deltadictum_hooks.capture import is_installed

FOLDER = "payloads"
_FILE_BYTES = 2 * 1024 * 1024
_TEXT_LENGTH, _SCANNED_LENGTH, _MOST_ITEMS, _DEPTH = 2000, 256 * 1024, 50, 12
# Their values are the harness's own words, so even a record of shapes keeps them.
_NAMING_KEYS = ("hook_event_name", "hookEventName", "hook", "tool_name", "toolName", "tool")

Clean = Callable[[str, str], str]


def record(root: str, host: str, payload: dict[str, Any]) -> None:
    """Append a payload. A full file replaces the one older file, and a new one is begun."""
    rows = [_cleaned(payload, "", _redacted if is_installed() else _shape, _DEPTH)]
    with suppress(OSError):
        path = f"{local.ensure_folder(root, FOLDER)}/{host}"
        if not local.append_rows(f"{path}.jsonl", rows, _FILE_BYTES):
            os.replace(f"{path}.jsonl", f"{path}.older.jsonl")
            local.append_rows(f"{path}.jsonl", rows, _FILE_BYTES)


def _cleaned(value: Any, key: str, clean: Clean, depth: int) -> Any:
    if isinstance(value, str):
        return clean(key, value)
    if not isinstance(value, (dict, list)):
        return value
    if not depth:
        return "[nested too deeply]"
    if isinstance(value, dict):
        cleaned = {}
        for name, item in list(value.items())[:_MOST_ITEMS]:
            kept = name if name.isidentifier() and clean is _shape else clean("", name)
            cleaned[kept] = _cleaned(item, name, clean, depth - 1)
        return cleaned
    if value and all(isinstance(item, int) for item in value):  # Text as bytes hides its secrets.
        return [f"[{len(value)} numbers]"]
    return [_cleaned(item, key, clean, depth - 1) for item in value[:_MOST_ITEMS]]


def _redacted(key: str, text: str) -> str:
    """The text, redacted and then cut. Its key may be all that marks it as a secret."""
    if len(text) > _SCANNED_LENGTH:
        return _shape(key, text)
    redaction = __import__("deltadictum_capture.redaction", fromlist=["scrub"])
    safe = str(redaction.scrub(text))
    labelled = f'{key}="{safe}"'
    if safe == text and redaction.redact(labelled) != labelled:
        safe = redaction.MARK
    home = os.path.expanduser("~").rstrip("/")
    for spelling in (f"{home}/", f"{home}\\", home.replace("\\", "/") + "/") if home else ():
        safe = safe.replace(spelling, f"~{spelling[-1]}")
    return safe if len(safe) <= _TEXT_LENGTH else f"{safe[:_TEXT_LENGTH]}[cut]"


def _shape(key: str, text: str) -> str:
    """The text's length alone: without capture's redaction, no text is safe to keep."""
    return text[:80] if key in _NAMING_KEYS else f"[{len(text)} characters]"
