"""For a harness with no settings for hooks: a plugin, which holds the same settings on one line."""

import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from deltadictum_core.api.extensions import Json
from deltadictum_core.api.system import DDError
from deltadictum_hooks.install import launcher, shells
from deltadictum_hooks.install.hosts import OPENCODE

_LINE = "const SETTINGS = "


def plugin_text(template: str, groups: Mapping[str, Json]) -> str:
    hooks = {event: [group] for event, group in groups.items()}
    # PowerShell is slow to start, so it is only the second choice.
    direct = launcher.direct_start(OPENCODE) if shells.powershell_of(OPENCODE) else None
    settings = json.dumps({"hooks": hooks, "shell": shells.shell_of(OPENCODE), "direct": direct})
    source = files("deltadictum_hooks.install").joinpath(template).read_text("utf-8")
    return source.replace(f"{_LINE}{{}};", f"{_LINE}{settings};")


def plugin_settings(file: Path) -> Json:
    """The settings inside DD's plugin; empty if the file is missing or is not DD's."""
    try:
        text = file.read_text("utf-8", "replace") if file.is_file() else ""
        settings = json.loads(text.partition(f"\n{_LINE}")[2].partition(";\n")[0])
    except OSError as error:
        raise DDError(f"{file} cannot be read ({error.strerror}). Repair it.") from error
    except ValueError:
        return {}
    is_ours = isinstance(settings, dict) and isinstance(settings.get("hooks"), dict)
    return dict(settings) if is_ours else {}
