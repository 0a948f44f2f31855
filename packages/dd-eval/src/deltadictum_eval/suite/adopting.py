"""Adopting a project's guide in a throwaway clone, to compare the guide before and after."""

import os
from collections.abc import Iterable
from pathlib import Path

from attrs import evolve

from deltadictum_core.api.adopting import adopt, text_at_start
from deltadictum_core.api.extensions import create_layout
from deltadictum_core.api.local import file_name
from deltadictum_core.api.model import Memory, to_toml
from deltadictum_core.api.store import Store
from deltadictum_core.api.system import DDError, real_name
from deltadictum_eval.suite.model import GuideText, Project
from deltadictum_eval.workspace.clone import fresh_clone, git


def memory_files(memories: Iterable[Memory]) -> dict[str, str]:
    return {f".dd/memories/{file_name(each.id)}.toml": to_toml(each) for each in memories}


def with_guide_adopted(project: Project) -> Project:
    """The project with the memories and the guides that `adopt --accept --slim` leaves.

    The project's own memories are in place first, so a team's decisions on them stand.
    """
    with fresh_clone(evolve(project, setup=())) as clone:
        if absent := [name for name in project.guide if not (clone / name).is_file()]:
            raise DDError(f"{project.name} has no {absent[0]}: commit it, or correct the name.")
        create_layout(clone)
        for name, text in memory_files(project.memories).items():
            (clone / name).write_bytes(text.encode("utf-8", "replace"))
        # CLAUDE.md is often a link to AGENTS.md, which Claude Code would load in its absence.
        real = [real_name(clone.as_posix(), name) for name in project.guide]
        named = {name: (clone / name).read_bytes() for name in real}
        before = text_at_start(clone)
        adoption = adopt(clone, project.guide, accept=True, slim=True)
        if adoption.unread:
            name, cause = next(iter(adoption.unread.items()))
            raise DDError(f"{name} in {project.name} cannot be adopted: {cause}")
        at_start = GuideText(before, text_at_start(clone))
        # A guide can include other files with `@`, and those are slimmed too.
        slimmed = os.fsdecode(git(clone, "diff", "--name-only", "-z")).split("\0")[:-1]
        whole = {name: git(clone, "cat-file", "--filters", f"HEAD:{name}") for name in slimmed}
        guides = {
            name: GuideText(_text(content), _text(_content(clone / name)))
            for name, content in (whole | named).items()
        }
        memories = tuple(entry.memory for entry in Store(clone).load().entries)
    return evolve(project, memories=memories, guides=guides, at_start=at_start)


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.exists() else b""


def _text(content: bytes) -> str:
    return content.decode("utf-8", "surrogateescape")
