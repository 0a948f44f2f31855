"""The guides that a session pays for before it has done anything."""

from pathlib import Path

from deltadictum_core.adopting.guides import read_guides
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.machine import git


def text_at_start(root: Path) -> str:
    """What Claude Code loads in every session: one root guide, its includes and standing rules."""
    guides, _ = read_guides(Repository(root, git.project_files(root)))
    entry = next((guide.entry for guide in guides if guide.entry), None)
    loaded = [it for it in guides if it.entry == entry or it.path.startswith(".claude/rules/")]
    return "\n".join(guide.body for guide in loaded if guide.loading == "always on")
