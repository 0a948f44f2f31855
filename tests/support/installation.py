"""Installed hook commands, and a copy of DD that a test may move, break or remove."""

import json
import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import attrs

import deltadictum_core
import deltadictum_hooks

LOCAL_SETTINGS = ".claude/settings.local.json"


def installed_command(settings_file, event):
    groups = json.loads(settings_file.read_text("utf-8-sig"))["hooks"][event]
    commands = [handler["command"] for group in groups for handler in group["hooks"]]
    [ours] = [command for command in commands if "deltadictum_hooks" in command]
    return ours


def run_installed(project, event, *, settings=None, cwd=".", env=None, **fields):
    """The output of the hook that the settings name, which must exit 0 and complain of nothing."""
    command = installed_command(settings or project.root / LOCAL_SETTINGS, event)
    payload = {
        "session_id": "session",
        "transcript_path": str(project.home / "session.jsonl"),
        "cwd": str(project.root / cwd),
        "hook_event_name": event,
    }
    argv = [shutil.which("sh"), "-c", command]
    done = project.run(argv, cwd=cwd, env=env, input=json.dumps(payload | fields))
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


def _libraries(folder):
    """Links to all that is installed here but DD, whose other packages a copy would find."""
    folder.mkdir()
    for entry in Path(attrs.__file__).parents[1].iterdir():
        if "deltadictum" not in entry.name:
            (folder / entry.name).symlink_to(entry, target_is_directory=entry.is_dir())
    return folder


class Copy:
    """Core and hooks in a virtual environment of their own, which borrows our libraries."""

    def __init__(self, folder, *, bytecode=True):
        """Our bytecode comes along to save compiling it again, but never the hook's bundle."""
        ignore = shutil.ignore_patterns("*.bin" if bytecode else "__pycache__")
        venv.create(folder, symlinks=sys.platform != "win32")
        self.folder = folder
        self.site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
        self.python = Path(sysconfig.get_path("scripts", "venv", {"base": folder})) / "python"
        # Relative, since Python reads this file in the locale's encoding.
        libraries = os.path.relpath(_libraries(folder / "libraries"), self.site)
        (self.site / "libraries.pth").write_text(libraries, "utf-8")
        for package in (deltadictum_core, deltadictum_hooks):
            source = Path(package.__file__).parent
            shutil.copytree(source, self.site / source.name, ignore=ignore)

    def dd(self, project, *args):
        done = project.run([self.python, "-B", "-m", "deltadictum_core", *args])
        assert done.returncode == 0, done.stderr
        return done

    def offer_skills(self, *names):
        """Add a package that offers these skills."""
        package = self.site / "deltadictum_lsp"
        package.mkdir(exist_ok=True)
        (package / "__init__.py").touch()
        (package / "extension.py").write_text(
            "from deltadictum_core.extensions import Skill\n"
            f"SKILLS = [Skill(n, 'Use: always', '{{deltadictum}} --version') for n in {names!r}]\n",
            "utf-8",
        )
        shutil.rmtree(package / "__pycache__", ignore_errors=True)
