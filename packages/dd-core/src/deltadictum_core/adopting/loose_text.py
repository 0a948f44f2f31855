"""Triggers for a text that stands in no guide, such as something that a person said."""

from collections.abc import Sequence
from pathlib import Path

from deltadictum_core.adopting.code_spans import names_in
from deltadictum_core.adopting.cues import is_rare, read_cues
from deltadictum_core.adopting.drafts import triggers_of
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.adopting.vocabulary import Cue
from deltadictum_core.importing.scope import Scope
from deltadictum_core.machine import git
from deltadictum_core.model.memory import Trigger

_MOST_CUES, _WIDEST_SHARE = 4, 0.3


def triggers_for_texts(root: Path, texts: Sequence[str]) -> list[tuple[Trigger, ...]]:
    """For each text, triggers on what it is about or else on what it names; none without a cue."""
    repository = Repository(root, git.project_files(root))
    if names := {name for text in texts for name in names_in(text)}:
        repository.scan(names, lambda: None)
    return [triggers_of(Scope(()), _cues(text, repository), repository) for text in texts]


def _cues(text: str, repository: Repository) -> frozenset[Cue]:
    reading = read_cues(text, repository, ())
    files = [glob for glob in reading.files if repository.share_of_sources([glob]) < _WIDEST_SHARE]
    named = [
        *(Cue("command", command) for command in reading.commands),
        *(Cue("file", glob) for glob in files),
        *(Cue("symbol", symbol) for symbol in reading.symbols if is_rare(symbol, repository)),
    ]
    return reading.deciding or frozenset(named[:_MOST_CUES])
