"""The line that has the agent judge whether a person's words are a lasting rule."""

from pathlib import Path

from deltadictum_capture.inbox.watch import inbox_path
from deltadictum_core.api.model import load_settings

LIMIT = 300
_LINE = (
    "DD - if what the user {said} holds beyond today's task, save it: write {inbox}/NAME.json "
    'with topic, kind ("decision"), title, body, not_derivable and triggers{example}. '
    "If not, ignore this."
)
_EXAMPLE = ' (like [{"on":["run"],"commands":["git commit"]}])'


def is_wanted(root: str) -> bool:
    return load_settings(Path(root)).capture_hint


def hint(root: str, *, refusal: bool) -> str:
    """At most `LIMIT` characters. The example of a trigger gives way to a long path."""
    said = "said in refusing" if refusal else "just said"
    inbox = inbox_path(root, LIMIT - len(_LINE.format(said=said, inbox="", example="")))
    line = _LINE.format(said=said, inbox=inbox, example=_EXAMPLE)
    fits = len(line.encode("utf-16-le", "replace")) <= 2 * LIMIT
    return line if fits else _LINE.format(said=said, inbox=inbox, example="")
