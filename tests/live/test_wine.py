"""DD on Windows' own Python, under Wine. Neither git nor a shell runs there."""

import json
import shutil
from pathlib import Path

import pytest

from deltadictum_hooks.install.hosts import HOSTS
from deltadictum_hooks.install.installation import Installation, commands_of
from deltadictum_hooks.install.plugin import plugin_settings
from tests.support.hook import Reply
from tests.support.project import Project
from tests.support.windows import Wine, windows_tool

pytestmark = pytest.mark.live
BODY = "Ciérralo: 关闭."


class Windows:
    """DD in a virtual environment, and a project in which `init` and `install` have run."""

    def __init__(self, wine):
        self.wine, environment = wine, wine.drive / "Zoë O'Neil/env"
        base = windows_tool("python/python.exe")
        self.run(base, "-m", "venv", "--without-pip", wine.name(environment), cwd=wine.drive)
        self.python, self.site = (
            environment / "Scripts/python.exe",
            environment / "Lib/site-packages",
        )
        (self.site / "libraries.pth").write_text(wine.name(windows_tool("libraries")))
        for name in ("deltadictum_core", "deltadictum_hooks", "deltadictum_capture"):
            source = Path(__import__(name).__file__).parent
            shutil.copytree(source, self.site / name, ignore=shutil.ignore_patterns("__pycache__"))
        self.project = Project(wine.drive / "my shop", wine.drive, git=False, opted_in=False)
        [home] = [user for user in (wine.drive / "users").iterdir() if user.name != "Public"]
        for host in HOSTS.values():
            (home / (host.home_folder or host.folder)).mkdir(parents=True)  # It is "found".
        self.dd("init")
        self.project.remember(body=BODY, paths=["src/**"])
        self.project.write("src/app.py")
        self.dd("install")
        self.dd("compile")  # A hook waits only briefly for that, and Wine is slow.

    def run(self, *argv, cwd=None, code=0, **options):
        done = self.wine.run(*argv, cwd=cwd or self.project.root, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def dd(self, *args, **options):
        return self.run(self.python, "-m", "deltadictum_core", *args, **options)

    def command(self, host, event):
        return commands_of(Installation(HOSTS[host], self.project.root).installed_groups())[event]


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    wine = Wine(tmp_path_factory.mktemp("wine"))
    try:
        yield Windows(wine)
    finally:
        wine.stop()


def test_install_needs_no_sh_in_any_harness(windows):
    for name, host in HOSTS.items():
        assert "& 'C:/Zoë O''Neil/env/Scripts/python.exe'" in windows.command(
            name, host.start_event
        )


def test_opencodes_plugin_starts_the_hook_without_a_shell_and_from_the_bundle(windows):
    settings = plugin_settings(windows.project.root / ".opencode/plugins/dd.js")
    python, *arguments = settings["direct"]
    call = {"tool": "read", "sessionID": "s", "callID": "c"}
    call["args"] = {"filePath": r"C:\my shop\src\app.py"}
    sent = {"hook": "tool.execute.after", "input": call, "output": {"output": "", "metadata": {}}}
    sent |= {"alone": True, "cwd": r"C:\my shop", "root": "s"}

    done = windows.run(python, "-X", "importtime", *arguments, input=json.dumps(sent))

    assert BODY in Reply(done.stdout).text
    # Python lists each module that it has imported by itself.
    assert "deltadictum_hooks.entry" in done.stderr
    assert "deltadictum_hooks.engine" not in done.stderr
    assert settings["shell"][0].endswith("powershell.exe")


def test_a_powershell_command_with_a_drive_letter_brings_a_memory(windows):
    direct = plugin_settings(windows.project.root / ".opencode/plugins/dd.js")["direct"]
    argv = ["codex" if word == "opencode" else word for word in direct]
    sent = {"session_id": "codex", "transcript_path": None, "cwd": r"C:\my shop", "turn_id": "1"}
    sent |= {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": "t"}
    sent["tool_input"] = {"command": r"Get-Content 'c:\my shop\src\app.py'"}

    assert BODY in Reply(windows.run(*argv, input=json.dumps(sent)).stdout).text
    assert not (windows.project.root / ".dd/local/hook.log").exists()


def test_doctor_notices_that_wines_powershell_runs_nothing(windows):
    report = windows.dd("doctor", code=1).stdout

    assert report.count("run in PowerShell, does not answer") == len(HOSTS)
