"""Installed hook commands in PowerShell 7 for Linux, by themselves and in real harnesses."""

import json
import shutil
import sys

import pytest

from deltadictum_hooks.install.hosts import HOSTS
from deltadictum_hooks.install.installation import Installation, commands_of
from deltadictum_hooks.install.two_shells import posix_half
from tests.hooks.test_team import PAYLOADS, clone_of, put_dd_on_path
from tests.live.test_harnesses import heard, play
from tests.support import codex, offline
from tests.support.harnesses import find_harness
from tests.support.hook import recorded
from tests.support.installation import Copy
from tests.support.project import DELTADICTUM
from tests.support.windows import QUIET, pwsh, with_pwsh_as_login_shell

pytestmark = pytest.mark.live
BODY = "Body of testing/close-stores."
AS_ON_WINDOWS = (
    "from deltadictum_hooks.install import launcher, shells; "
    "launcher.WINDOWS = shells.WINDOWS = True; "
    "from deltadictum_core.cli import main;main()"
)
READ = [{"id": "read", "read": "src/app.py"}, {"text": "Done."}]


@pytest.fixture
def tools(tmp_path):
    """A folder for PATH, with neither `sh` nor DD."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    for name in ("pwsh", "pwsh.exe"):
        (folder / name).symlink_to(pwsh())
    return folder


@pytest.fixture
def shop(project):
    project.env |= QUIET
    project.remember(paths=["src/**"])
    project.write("src/app.py")
    project.commit()
    return project


def dd_as_on_windows(project, *args, python=sys.executable):
    done = project.run([python, "-c", AS_ON_WINDOWS, *args])
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run(project, target, moment, cwd="."):
    """What the hook prints in PowerShell at the session's "start", or at a "call"."""
    start, event, call = PAYLOADS[target.host.name]
    event, name = (target.host.start_event, start) if moment == "start" else (event, call)
    group = target.installed_groups()[event]
    command = group.get("powershell") or group["hooks"][0]["command"]
    if target.host.name == "gemini-cli":
        command += "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
    argv = [pwsh(), "-NoProfile", "-NonInteractive", "-Command", command]
    payload = json.dumps(recorded(project, target.host.name, name))
    done = project.run(argv, input=payload, cwd=cwd, env=QUIET)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_codex_with_pwsh_as_its_shell_gets_a_memory_and_a_hold(shop, tmp_path):
    shop.write("data/ledger.db")
    removing = [{"on": ["run"], "commands": ["Remove-Item"]}]
    shop.remember("data/keep", hold=True, triggers=removing)
    shop.dd("install", "--host", "codex")
    steps = [
        {"id": "read", "run": r"Get-Content -Path .\src\app.py"},
        {"id": "held", "run": r"Remove-Item .\data\ledger.db"},
        {"id": "look", "run": "'KEPT-' + (Test-Path data/ledger.db)"},
        {"id": "repeat", "run": r"Remove-Item .\data\ledger.db"},
        {"text": "Done."},
    ]
    program = with_pwsh_as_login_shell(tmp_path / "codex", find_harness("codex"))

    session = offline.run(codex, program, shop, "Tidy up.", steps, env=QUIET)

    assert session.returncode == 0, session.stderr
    assert session.saw_before(BODY, "held")
    assert heard(session, BODY) == 1
    assert session.saw_before("Body of data/keep.", "look")
    assert heard(session, "KEPT-True") == 1
    assert not (shop.root / "data/ledger.db").exists()
    assert not (shop.root / ".dd/local/hook.log").exists()


def test_doctor_probes_codex_through_the_login_shell(shop, tmp_path):
    find_harness("codex")  # Namespaces work.
    doctor = [with_pwsh_as_login_shell(tmp_path / "dd", *DELTADICTUM), "doctor"]
    shop.dd("install", "--host", "codex")
    assert "run in PowerShell, answers" in shop.run(doctor).stdout

    settings = json.loads(shop.read(".codex/hooks.json"))
    for [group] in settings["hooks"].values():
        group["hooks"][0]["command"] = posix_half(group["hooks"][0]["command"])
    shop.write(".codex/hooks.json", json.dumps(settings))

    assert "run in PowerShell, fails" in shop.run(doctor).stdout
    assert "hooks.json answers" in shop.dd("doctor").stdout


def test_each_harnesss_command_delivers_and_blocks_nothing_once_dd_is_gone(shop, tmp_path, tools):
    copy = Copy(tmp_path / "Zoë’s $HOME #> o'dd")
    shop.env["PATH"] = str(tools)
    targets = [Installation(HOSTS[name], shop.root) for name in PAYLOADS]
    for name in PAYLOADS:
        dd_as_on_windows(shop, "install", "--host", name, python=copy.python)
    for target in targets:
        assert BODY in run(shop, target, "call", cwd="src"), target.host.name
    gemini = targets[-1]
    in_sh = ["/bin/sh", "-c", commands_of(gemini.installed_groups())["SessionStart"]]
    start = json.dumps(recorded(shop, "gemini-cli", "SessionStart-startup"))
    assert "DD: 1 live" in shop.run(in_sh, input=start).stdout

    shutil.rmtree(copy.site / "deltadictum_hooks")
    assert run(shop, gemini, "call") == ""
    shutil.rmtree(copy.folder)
    assert run(shop, targets[-2], "call") == ""  # Copilot CLI would block at a failure too.
    assert "DD is broken" in shop.run(in_sh, input=start, env={"PATH": "/usr/bin:/bin"}).stdout
    assert "DD is broken" in json.loads(run(shop, gemini, "start", cwd="src"))["systemMessage"]
    assert run(shop, gemini, "start", cwd="..") == ""

    put_dd_on_path(tools)
    assert "DD: 1 live" in run(shop, gemini, "start")


def test_a_users_hooks_answer_doctor(shop, tools):
    shop.env["PATH"] = str(tools)
    for name in HOSTS:
        dd_as_on_windows(shop, "install", "--user", "--host", name)

    assert dd_as_on_windows(shop, "doctor").count("run in PowerShell, answers") == len(HOSTS)


def test_a_teams_hooks_from_linux_serve_a_teammate_in_powershell(project, tmp_path, tools):
    host = "copilot-cli"
    project.dd("install", "--team", "--host", host)
    clone = clone_of(project, tmp_path, tools)
    team = Installation(HOSTS[host], clone.root, team=True)
    assert "uv tool install" in json.loads(run(clone, team, "start"))["systemMessage"]
    assert run(clone, team, "call") == ""

    put_dd_on_path(tools)
    assert "DD: 1 live" in run(clone, team, "start")
    assert BODY in run(clone, team, "call", cwd="src")
    assert (tools / "runs").read_text() == "\n"

    clone.dd("install", "--user", "--host", host)
    assert run(clone, team, "start") == ""
    (tools / "deltadictum").unlink()
    assert run(clone, team, "start") == ""


def test_a_tracked_codex_file_does_nothing_in_powershell_until_install(shop, tmp_path, tools):
    shop.write(".codex/hooks.json", "{}")
    shop.commit()
    shop.dd("install", "--host", "codex")
    clone = clone_of(shop, tmp_path, tools)
    target = Installation(HOSTS["codex"], clone.root)
    assert run(clone, target, "call") == ""

    clone.dd("install", "--host", "codex")
    assert BODY in run(clone, target, "call")


def test_claude_code_runs_the_command_in_powershell(shop, tools):
    dd_as_on_windows(shop, "install", "--host", "claude-code")
    settings = json.loads(shop.read(".claude/settings.local.json"))
    for [group] in settings["hooks"].values():
        # Its choice on Windows without Git Bash. The POSIX half must not be the one that answers.
        command = group["hooks"][0]["command"].replace("dd_rescue=", "exit 0; dd_rescue=")
        group["hooks"][0] |= {"shell": "powershell", "command": command}
    shop.write(".claude/settings.local.json", json.dumps(settings))

    env = QUIET | {"PATH": f"{tools}:/usr/bin:/bin"}
    assert heard(play("claude-code", shop, "Look.", READ, env=env), BODY) == 1


@pytest.mark.parametrize("host", ["grok-build", "gemini-cli", "opencode"])
def test_a_harness_that_rewrites_or_wraps_the_command_runs_the_one_for_windows(shop, tools, host):
    shop.env["PATH"] = str(tools)
    dd_as_on_windows(shop, "install", "--host", host)

    assert heard(play(host, shop, "Look.", READ, env=QUIET), BODY) == 1
