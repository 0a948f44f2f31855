"""Keeping a project's knowledge out of its clones, so that only the condition supplies it."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from attrs import evolve

from deltadictum_core.api import extensions
from deltadictum_core.api.export import CLAUDE_RULES, COPILOT, CURSOR, GUIDE
from deltadictum_core.api.model import Memory
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import InnerPath, Project, Task, inner_path
from deltadictum_eval.workspace.clone import git, text_of

# A shorter sentence can stand in two places by chance. A memory's whole text seldom does.
_TELLING_LETTERS, _TELLING_WHOLE = 30, 12


def without_knowledge(task: Task) -> Task:
    """The task with its guides, its memories' rule files and all that DD wrote hidden."""
    project = task.project
    skills = [f".claude/skills/{skill.name}" for skill in extensions.skills()]
    written = (GUIDE, CLAUDE_RULES, CURSOR, COPILOT, ".claude/settings.local.json", *skills)
    hide = dict.fromkeys((*project.hide, *written, *project.guides, *_sources(project)))
    return evolve(task, project=evolve(project, hide=tuple(map(InnerPath, hide))))


def _sources(project: Project) -> Iterator[str]:
    """The files that memories came from, but for those that `adopt --slim` has already cut."""
    letters_of = cache(lambda name: letters(text_of(project, name)))
    for memory in project.memories:
        record = memory.review.imported
        if not (record and (name := inner_path(record.source))):
            continue
        if not record.moved or any(letters(it) in letters_of(name) for it in _passages(memory)):
            yield name


def files_holding(clone: Path, text: str) -> list[str]:
    try:
        found = git(clone, "grep", "-IilzF", "-e", text)
    except DDError:  # Finding nothing is a failure to git.
        return []
    return os.fsdecode(found).split("\0")[:-1]


def files_repeating(clone: Path, memory: Memory) -> list[str]:
    """The files that hold a sentence of the memory, however it is wrapped or marked up."""
    found: set[str] = set()
    for passage in _passages(memory):
        wanted = letters(passage).casefold()
        for name in files_holding(clone, max(re.findall(r"\w+", passage), key=len)):
            if wanted in letters((clone / name).read_text("utf-8", "replace")).casefold():
                found.add(name)
    return sorted(found)


def _passages(memory: Memory) -> list[str]:
    sentences = re.split(r"(?<=[.!?])\s|\n\s*\n|\n\s*[-*+] ", memory.body)
    whole = [memory.body] if len(letters(memory.body)) >= _TELLING_WHOLE else []
    return [it for it in sentences if len(letters(it)) >= _TELLING_LETTERS] or whole


def letters(text: str) -> str:
    """The same however the text was wrapped, quoted or escaped."""
    return "".join(filter(str.isalnum, text))
