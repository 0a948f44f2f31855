"""Writing a memory in the person's editor, in a draft that outlives any failure."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click
from attrs import evolve

from deltadictum_core import limits
from deltadictum_core.cli.output import say
from deltadictum_core.errors import DDError
from deltadictum_core.model.problems import InvalidFile
from deltadictum_core.state import local
from deltadictum_core.store.journal import ChangedMeanwhile

Saved = TypeVar("Saved")
# Takes the draft's content and its path, which is for messages.
Save = Callable[[bytes, str], Saved]


def compose(root: Path, text: str, save: Save[Saved], retry: str) -> Saved | None:
    """Open `text` in the editor until `save` takes it; None if it came back unchanged.

    When it cannot be saved, the error names the draft and the `retry` command that takes it.
    """
    editor = _editor()
    folder = local.ensure_folder(root.as_posix(), "drafts")
    descriptor, name = tempfile.mkstemp(prefix="memory-", suffix=".toml", dir=folder)
    draft, original = Path(name), text.encode("utf-8", "replace")
    with open(descriptor, "wb") as stream:
        stream.write(original)
    try:
        saved = _edit_until_saved(editor, draft, original, save)
    except (DDError, OSError, click.Abort, KeyboardInterrupt) as error:
        if isinstance(error, click.Abort):
            say(stderr=True)  # The question's line is still open.
        cause = str(error).rstrip(".") or "Interrupted"
        cause += "" if cause.endswith("?") else "."
        if not draft.exists() or draft.read_bytes() == original:
            draft.unlink(missing_ok=True)
            raise DDError(cause) from error
        kept = shlex.quote(_shown(draft))
        raise DDError(f"{cause} Your text is kept: fix it and run `{retry} {kept}`.") from error
    draft.unlink()
    return saved


def _edit_until_saved(editor: str, draft: Path, original: bytes, save: Save[Saved]) -> Saved | None:
    while True:
        _run(editor, draft)
        content = draft.read_bytes()
        if content == original or not content.strip():
            return None
        try:
            return save(content, _shown(draft))
        except DDError as error:
            if isinstance(error, ChangedMeanwhile) or not sys.stdin.isatty():
                raise
            _show_refusal(error)
            if not click.confirm("Edit it again?", default=True, err=True):
                raise DDError("Nothing was saved") from error


def _show_refusal(error: DDError) -> None:
    if not isinstance(error, InvalidFile):
        say(("Not saved: ", "bold red"), str(error), stderr=True)
        return
    say(("Not saved:", "bold red"), stderr=True)
    for problem in error.problems:
        say((f"  line {problem.line}: ", "dim"), str(evolve(problem, file="")), stderr=True)


def _shown(draft: Path) -> str:
    return Path(os.path.relpath(draft)).as_posix()


def _editor() -> str:
    if chosen := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        return chosen
    if not sys.stdin.isatty():
        # vi would wait for ever for a script or an agent.
        raise DDError("There is no terminal and no $EDITOR: set it, or pass `--file PATH`.")
    return "notepad" if sys.platform == "win32" else "vi"


def _run(editor: str, draft: Path) -> None:
    # Through the shell, as git does: the setting may hold options, as in `code --wait`.
    path = f'"{draft}"' if sys.platform == "win32" else shlex.quote(str(draft))
    if status := subprocess.call(f"{editor} {path}", shell=True):
        raise DDError(f"The editor `{editor}` exited with status {status}; check $EDITOR")


def read_draft(path: str) -> tuple[bytes, str]:
    """What `--file` names, to one byte past the size limit, as `Save` takes it."""
    with click.open_file(path, "rb") as stream:
        content: bytes = stream.read(limits.MEMORY_FILE_BYTES + 1)
    if path == "-":
        path = "stdin.json" if content.lstrip().startswith(b"{") else "stdin.toml"
    # The store takes a bare name for one in .dd/memories.
    return content, Path(path).as_posix() if Path(path).parent.parts else f"./{path}"
