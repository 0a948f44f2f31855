"""Keeping a project's knowledge out of its clones, so that only the condition supplies it."""

import os
import re
from pathlib import Path

from attrs import evolve

from deltadictum_core.api import extensions
from deltadictum_core.api.export import CLAUDE_RULES, COPILOT, CURSOR, GUIDE
from deltadictum_core.api.model import Memory
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import InnerPath, Task, inner_path
from deltadictum_eval.workspace.clone import git

# A shorter sentence can stand in two places by chance.
_TELLING_LETTERS = 30


def without_knowledge(task: Task) -> Task:
    """The task with its guides, its memories' rule files and all that DD wrote hidden."""
    project = task.project
    skills = [f".claude/skills/{skill.name}" for skill in extensions.skills()]
    written = (GUIDE, CLAUDE_RULES, CURSOR, COPILOT, ".claude/settings.local.json", *skills)
    records = filter(None, (memory.review.imported for memory in project.memories))
    sources = filter(None, (inner_path(record.source) for record in records))
    hide = dict.fromkeys((*project.hide, *written, *project.guides, *sources))
    return evolve(task, project=evolve(project, hide=tuple(map(InnerPath, hide))))


def files_holding(clone: Path, text: str) -> list[str]:
    try:
        found = git(clone, "grep", "-IlzF", "-e", text)
    except DDError:  # Finding nothing is a failure to git.
        return []
    return os.fsdecode(found).split("\0")[:-1]


def files_repeating(clone: Path, memory: Memory) -> list[str]:
    """The files that hold a sentence of the memory, however it is wrapped or marked up."""
    found: set[str] = set()
    for sentence in re.split(r"(?<=[.!?])\s|\n\s*\n|\n\s*[-*+] ", memory.body):
        if len(wanted := letters(sentence)) >= _TELLING_LETTERS:
            longest = max(re.findall(r"\w+", sentence), key=len)
            names = files_holding(clone, longest)
            texts = {name: (clone / name).read_text("utf-8", "replace") for name in names}
            found |= {name for name, text in texts.items() if wanted in letters(text)}
    return sorted(found)


def letters(text: str) -> str:
    """The same however the text was wrapped, quoted or escaped."""
    return "".join(filter(str.isalnum, text))
