"""The skills that DD's packages offer, as files in a host's folder."""

import json
from pathlib import Path

from deltadictum_core.api import extensions
from deltadictum_hooks.install.installation import Installation
from deltadictum_hooks.install.launcher import cli_command_in

_SIGNATURE = "Written by `deltadictum install`, which overwrites changes."


def offered_skills(target: Installation) -> dict[Path, str]:
    """The text of each skill's files."""
    texts: dict[Path, str] = {}
    for skill in extensions.skills():
        file = target.file(target.host.skill_file.format(skill.name))
        texts |= {file: _text(skill, target)} | extras_of(target, file)
    return texts


def extras_of(target: Installation, skill_file: Path) -> dict[Path, str]:
    extras = {skill_file.parent / name: text for name, text in target.host.skill_extras.items()}
    return {
        file: f"# {_SIGNATURE}\n{text}" for file, text in extras.items() if target.may_write(file)
    }


def written_skills(target: Installation) -> dict[Path, str]:
    """The text of each skill file that DD wrote, whether or not a package still offers it."""
    pattern = Path(target.host.skill_file.format("*"))
    if not target.may_write(target.folder / pattern.parts[0]):
        return {}
    patterns = [pattern, *(pattern.parent / name for name in target.host.skill_extras)]
    found = [file for each in patterns for file in target.folder.glob(each.as_posix())]
    files = [file for file in found if target.may_write(file) and file.is_file()]
    texts = {file: file.read_text("utf-8", "replace") for file in sorted(files)}
    return {file: text for file, text in texts.items() if _SIGNATURE in text}


def _text(skill: extensions.Skill, target: Installation) -> str:
    command = "deltadictum" if target.team else cli_command_in(target.host)
    body = skill.body_for(command, None if target.team else target.root).strip()
    description = json.dumps(skill.description, ensure_ascii=False)
    if target.host.skill_file.endswith(".toml"):
        prompt = json.dumps(body, ensure_ascii=False)
        return f"# {_SIGNATURE}\ndescription = {description}\nprompt = {prompt}\n"
    # Only a person may invoke it: otherwise its description would be in every request.
    return (
        f"---\nname: {skill.name}\ndescription: {description}\n"
        f"disable-model-invocation: true\n---\n{body}\n\n<!-- {_SIGNATURE} -->\n"
    )
