"""The skills that DD's packages offer, as files in a host's folder."""

import json
from pathlib import Path

from deltadictum_core import extensions
from deltadictum_hooks.install.launcher import cli_command
from deltadictum_hooks.install.places import Place

_SIGNATURE = "<!-- Written by `deltadictum install`, which overwrites changes. -->"


def offered_skills(place: Place) -> dict[Path, str]:
    """The text of each skill, by its file."""
    return {place.file(f"skills/{s.name}/SKILL.md"): _text(s) for s in extensions.skills()}


def written_skills(place: Place) -> dict[Path, str]:
    """The same for those that DD wrote earlier, whether or not a package still offers them."""
    files = [f for f in place.folder.glob("skills/*/SKILL.md") if place.holds(f) and f.is_file()]
    texts = {file: file.read_text("utf-8", "replace") for file in sorted(files)}
    return {file: text for file, text in texts.items() if _SIGNATURE in text}


def _text(skill: extensions.Skill) -> str:
    # Only a person may invoke it: otherwise its description would be in every request.
    return (
        f"---\nname: {skill.name}\n"
        f"description: {json.dumps(skill.description, ensure_ascii=False)}\n"
        f"disable-model-invocation: true\n---\n"
        f"{skill.body_for(cli_command()).strip()}\n\n{_SIGNATURE}\n"
    )
