"""A new memory's file, begun from a selection."""

import re
import uuid
from pathlib import Path, PurePosixPath
from typing import Any

from lsprotocol import types

from deltadictum_core.api.delivery import citation
from deltadictum_core.api.output import template
from deltadictum_core.api.store import memories_folder, write_new
from deltadictum_lsp.workspace.document import Document

_HEADING = "# A new memory. It becomes live when you fill in the empty values and save.\n"


def write_draft(document: Document, selection: types.Range) -> Path:
    """Its required values are left empty, so the store skips the file until they are filled in."""
    given = {"triggers": [_trigger(document, selection)]}
    given["evidence"] = [_evidence(document, selection)]
    stem = re.sub(r"[\W_]+", "-", PurePosixPath(document.path).stem.lower())[:40].strip("-")
    folder = memories_folder(document.root)
    folder.mkdir(exist_ok=True)
    file = folder / f"{stem or 'memory'}-{uuid.uuid4().hex[:8]}.toml"
    write_new(file, (_HEADING + template(given).partition("\n")[2]).encode())
    return file


def _trigger(document: Document, selection: types.Range) -> dict[str, Any]:
    text = document.text
    selected = text.content[text.offset(selection.start) : text.offset(selection.end)].strip()
    paths = [re.sub(r"[*{}]", "?", document.path)]  # A glob cannot quote these.
    if len(selected) > 2 and selected.isidentifier():
        return {"on": ["search", "edit", "write"], "paths": paths, "symbols": [selected]}
    return {"on": ["read", "edit", "write"], "paths": paths}


def _evidence(document: Document, selection: types.Range) -> dict[str, Any]:
    text = document.text
    start, end = sorted(text.offset(each) for each in (selection.start, selection.end))
    # The last character decides, so a selection of whole lines leaves out the one after them.
    offsets = [min(at, len(text.content) - 1) for at in (start, max(start, end - 1))]
    first, last = (text.content.count("\n", 0, max(at, 0)) + 1 for at in offsets)
    sha256, size = citation(text.data, (first, last))
    cited = {"lines": [first, last], "sha256": sha256, "size": size}
    return {"type": "file", "path": document.path} | cited
