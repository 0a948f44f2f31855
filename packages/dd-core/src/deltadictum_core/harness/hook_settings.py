"""Edit a harness's `{"hooks": {EVENT: [GROUP]}}` file as a guest.

A handler is ours when its command holds the caller's marker. Everything else is kept as it is.
A group lists its handlers under "hooks". In Copilot CLI's files, it is itself one handler.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deltadictum_core.errors import DDError
from deltadictum_core.harness.json_layout import rewritten, without_comments
from deltadictum_core.machine.files import replace_text

Json = dict[str, Any]
_BOM = "\ufeff"


def command_group(command: str, matcher: str | None = None, **options: object) -> Json:
    """A group of one handler that runs `command`."""
    handlers = {"hooks": [{"type": "command", "command": command, **options}]}
    return {"matcher": matcher, **handlers} if matcher else handlers


def read_settings(path: Path, *, comments: bool = False) -> Json:
    """The file's content; empty when there is no file. A broken one raises DDError."""
    text = _read(path)
    return _parse(without_comments(text) if comments else text, path)


def marked_groups(settings: Json, marker: str) -> dict[str, Json]:
    """For each event with a handler of ours, its group without anyone else's handlers."""
    return {
        event: group | {"hooks": ours} if "hooks" in group else group
        for event, groups in settings.get("hooks", {}).items()
        if isinstance(groups, list)
        for group in groups
        if (ours := _ours(group, marker))
    }


def set_handlers(
    path: Path,
    marker: str,
    groups: Mapping[str, Json],
    *,
    required: Json | None = None,
    comments: bool = False,
    dry_run: bool = False,
) -> bool:
    """Make `groups`, by event, the only handlers of ours; say whether that changes the file.

    No groups removes ours, and with them a file that held nothing else. A symbolic link is
    followed, so check a path that a repository controls with `paths.inside` first.
    `required` has the other settings without which the harness would skip the file.
    """
    settings = read_settings(path, comments=comments)
    wanted = _with_groups(settings, marker, groups, path)
    if groups and required:
        wanted = required | wanted
    elif wanted != settings and wanted == required:
        wanted = {}
    if wanted == settings:
        return False
    if not dry_run:
        write_settings(path, wanted)
    return True


def write_settings(path: Path, settings: Json) -> None:
    """Change only the text that must change. A plain file left with no settings is removed."""
    text = _read(path)
    bom = _BOM if text.startswith(_BOM) else ""
    body = text.removeprefix(_BOM)
    if not settings and not path.is_symlink() and without_comments(body) == body:
        path.unlink()
    else:
        whole = body if without_comments(body).strip() else f"{body.strip()}\n{{}}\n".lstrip()
        replace_text(path, bom + rewritten(whole, settings))


def _read(path: Path) -> str:
    if os.path.exists(path) and not os.path.isfile(path):
        raise _refusal(path, "is not a regular file")  # A pipe would keep us waiting for ever.
    try:
        return path.read_bytes().decode("utf-8")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise _refusal(path, f"cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        raise _refusal(path, "is not UTF-8") from error


def _parse(text: str, path: Path) -> Json:
    try:
        settings = json.loads(text.removeprefix(_BOM).rstrip() or "{}")
    except (ValueError, RecursionError) as error:
        raise _refusal(path, f"is not valid JSON ({error})") from error
    if not isinstance(settings, dict):
        raise _refusal(path, "does not hold a JSON object")
    if not isinstance(settings.get("hooks", {}), dict):
        raise _refusal(path, 'has a "hooks" that is not an object')
    return settings


def _refusal(path: Path, cause: str) -> DDError:
    return DDError(f"{path} {cause}. DD left it as it is; repair it and try again.")


def _ours(group: object, marker: str) -> list[Json]:
    handlers = group.get("hooks", [group]) if isinstance(group, dict) else None
    if not isinstance(handlers, list):
        return []
    return [h for h in handlers if isinstance(h, dict) and marker in handler_command(h)]


def handler_command(handler: Json) -> str:
    return str(handler.get("command") or handler.get("bash"))


def _with_groups(settings: Json, marker: str, groups: Mapping[str, Json], path: Path) -> Json:
    hooks = dict(settings.get("hooks", {}))
    for event in marked_groups(settings, marker) | dict(groups):
        present = hooks.get(event, [])
        if not isinstance(present, list):
            raise _refusal(path, f'has a "hooks.{event}" that is not a list')
        hooks[event] = _with_group(present, marker, groups.get(event))
        if not hooks[event]:
            del hooks[event]
    if hooks or not settings.get("hooks"):
        return settings | {"hooks": hooks} if hooks else settings
    return {key: value for key, value in settings.items() if key != "hooks"}


def _with_group(present: list[Any], marker: str, wanted: Json | None) -> list[Any]:
    """Ours keeps its place, since a harness may remember its trust in a handler by position."""
    result, unplaced = [], [wanted] if wanted else []
    for group in present:
        if not (ours := _ours(group, marker)):
            result.append(group)
        elif others := [handler for handler in group.get("hooks", ()) if handler not in ours]:
            result.append(group | {"hooks": others})
        elif unplaced:
            result.append(unplaced.pop())
    return result + unplaced
