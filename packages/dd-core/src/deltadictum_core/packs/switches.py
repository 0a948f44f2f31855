"""Switching a pack's topic off for the whole team, in `.dd/config.json`."""

import json
from collections.abc import Iterable
from pathlib import Path

from deltadictum_core.errors import DDError
from deltadictum_core.harness.json_layout import rewritten
from deltadictum_core.settings import CONFIG, load_settings, read_settings_file
from deltadictum_core.store.disk import locked, replace_file
from deltadictum_core.store.rewrite import saved_like


def switch_topics(root: Path, topics: Iterable[str], *, off: bool) -> None:
    """The rest of the file keeps its layout."""
    with locked(root):
        text, data = read_settings_file(root, CONFIG)
        settings = load_settings(root)
        for problem in settings.problems:
            if problem.field in ("packs", "packs.off"):
                raise DDError(str(problem))
        now = set(settings.packs_off)
        wanted = sorted(now.union(topics) if off else now.difference(topics))
        data.pop("packs.off", None)
        data["packs"] = (data.get("packs") or {}) | {"off": wanted}
        if data["packs"] == {"off": []}:
            del data["packs"]
        if wanted != sorted(now):
            before = (root / CONFIG).read_bytes() if text else b""
            replace_file(root / CONFIG, saved_like(before, rewritten(_valid(text), data)))


def _valid(text: str) -> str:
    """What DD reads leniently may not be JSON, and then it is laid out anew."""
    try:
        json.loads(text)
    except ValueError:
        return "{}\n"
    return text
