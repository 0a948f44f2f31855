"""What holds in every harness: its payloads, installing, `doctor` and recording."""

import json
import shutil

import pytest

from deltadictum_hooks.install.hosts import HOSTS
from deltadictum_hooks.install.installation import Installation
from deltadictum_hooks.install.probe import command_of
from deltadictum_hooks.process import answer
from tests.support.hook import PAYLOADS, Agent, recorded
from tests.support.installation import Copy
from tests.support.project import Project

NEWER = [name for name in HOSTS if name != "claude-code"]
STARTS = {
    "codex": "session_start",
    "grok-build": "session_start",
    "opencode": "event_session_created",
    "copilot-cli": "sessionStart-new",
    "gemini-cli": "SessionStart-startup",
}
FILES = {
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
    "grok-build": (".grok/hooks/dd.json", ".grok/hooks/dd.json"),
    "opencode": (".opencode/plugins/dd.js", ".config/opencode/plugins/dd.js"),
    "copilot-cli": (".github/hooks/dd.json", ".copilot/hooks/dd.json"),
    "gemini-cli": (".gemini/settings.json", ".gemini/settings.json"),
}
TEAM_HOOKS = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]}}\n'
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def names(host):
    return sorted(file.stem for file in (PAYLOADS / host).iterdir())


def tree(folder):
    return sorted(p for p in folder.rglob("*") if not {".git", ".dd"} & set(p.parts))


def start_session(project, host, cwd="."):
    command = command_of(
        Installation(HOSTS[host], project.root).installed_groups(), HOSTS[host].start_event
    )
    payload = json.dumps(recorded(project, host, STARTS[host]))
    done = project.run([shutil.which("sh"), "-c", command], input=payload, cwd=cwd)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}").get("systemMessage", "")


@pytest.fixture
def bare_path(project, tmp_path):
    """A PATH with git and a shell's basics, but no harness and no DD."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("git", "cat"):
        (folder / program).symlink_to(shutil.which(program))
    project.env["PATH"] = str(folder)
    return folder


@pytest.mark.parametrize("host", NEWER)
def test_every_recorded_payload_is_accepted(project, agent, host):
    project.remember(paths=["src/**"])
    replies = [agent.replay(host, name) for name in names(host)]
    assert any("Body of" in reply.text for reply in replies)
    allowed = {"systemMessage", "hookSpecificOutput", "decision", "reason"}
    if host == "copilot-cli":
        allowed = allowed - {"hookSpecificOutput"} | {"additionalContext"}
    assert {key for reply in replies for key in reply.output} <= allowed


@pytest.mark.parametrize("host", NEWER)
def test_fields_of_the_wrong_type_are_no_failure(project, monkeypatch, host):
    def spoilt(value):
        yield from (None, 7, ["x"], "x")
        for key, item in value.items() if isinstance(value, dict) else ():
            yield from (value | {key: each} for each in spoilt(item))

    (project.root / ".dd").rename(project.root / "not-opted-in")
    monkeypatch.chdir(project.root)
    for name in names(host):
        for payload in list(spoilt(recorded(project, host, name)))[4:]:
            assert answer(host, payload) == ""


@pytest.mark.parametrize("user", [False, True])
@pytest.mark.parametrize("host", NEWER)
def test_install_and_uninstall_leave_no_trace(project, host, user):
    args = ["--host", host, *["--user"] * user]
    folder = project.home if user else project.root
    assert "Would write" in project.dd("install", *args, "--dry-run").stdout
    assert tree(folder) == []

    project.dd("install", *args)

    assert (folder / FILES[host][user]).is_file()
    assert [file for file in tree(folder) if "dd-recall" in file.name]
    assert project.git("status", "--short") == ""
    assert not project.dd_json("install", *args)["changes"]
    names = {file.name for file in tree(project.home) if file.is_file()}
    assert not [name for name in names if name.startswith(("config", "trust"))]  # It takes none.
    project.dd("uninstall", *args)
    assert [file for file in tree(folder) if file.name != ".config"] == []


@pytest.mark.parametrize("host", NEWER)
def test_doctor_notices_hooks_that_have_never_run(project, host):
    step = HOSTS[host].trust_step
    assert step in project.dd("install", "--host", host).stderr
    for _ in range(2):  # Its own call of the hook does not count.
        said = project.dd("doctor").stdout
        assert all(text in said for text in ("answers", "has never run", step))

    assert start_session(project, host).startswith("DD: 0 live")

    assert "never run" not in project.dd("doctor").stdout


def test_an_upgrade_changes_no_handler_and_a_removal_is_told(project, tmp_path, bare_path):
    copy = Copy(tmp_path / 'it\'s a "copy" $HOME')
    for host in NEWER:
        copy.dd(project, "install", "--host", host)
    (copy.site / "deltadictum_core/__init__.py").write_text('__version__ = "9.9.9"', "utf-8")
    assert "Nothing to change" in copy.dd(project, "install").stdout

    shutil.rmtree(copy.folder)

    for host in NEWER:
        assert f"deltadictum install --host {host}" in start_session(project, host)
    assert project.dd("doctor", code=1).stdout.count("is gone") == len(NEWER)


@pytest.mark.parametrize("host", NEWER)
def test_a_new_worktree_needs_its_own_installation(project, tmp_path, host):
    project.remember()
    project.commit()
    project.dd("install", "--host", host)
    project.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Project(tmp_path / "linked", project.home, git=False)

    assert "in this worktree" in linked.dd("doctor", code=1).stdout
    linked.dd("install", "--host", host)
    assert "in this worktree" not in linked.dd("doctor").stdout


def test_an_unusable_folder_of_one_harness_does_not_trouble_the_others(project):
    project.write(".codex")
    (project.root / ".grok").symlink_to(project.home)
    project.dd("install", "--host", "opencode")
    project.dd("doctor")
    project.dd("uninstall")
    assert not (project.root / ".opencode").exists()


def test_another_plugin_of_the_same_name_is_left_alone(project):
    project.write(FILES["opencode"][0], "export const Mine = async () => ({});\n")
    assert "not DD's plugin" in project.dd("install", "--host", "opencode", code=1).stderr
    project.dd("uninstall")
    assert "Mine" in project.read(FILES["opencode"][0])


def test_with_no_host_install_sets_up_the_harnesses_that_it_finds(project, bare_path):
    assert "--host" in project.dd("install", code=1).stderr
    (bare_path / "codex").touch(0o755)
    project.dd("install")
    assert [file.name for file in tree(project.root) if file.parent == project.root] == [".codex"]

    (project.home / ".claude").mkdir()
    project.dd("install")

    assert (project.root / ".claude/settings.local.json").exists()
    assert project.git("status", "--short") == ""


def test_a_tracked_codex_file_gets_hooks_that_can_be_committed(project, tmp_path):
    project.write(".codex/hooks.json", TEAM_HOOKS)
    project.write("src/a.py")
    project.commit()

    assert "You can commit them" in project.dd("install", "--host", "codex").stderr

    text = project.read(".codex/hooks.json")
    assert '"make"' in text
    assert "python" not in text
    assert start_session(project, "codex", cwd="src").startswith("DD: 0 live")
    assert "answers" in project.dd("doctor").stdout
    [script] = project.root.glob(".git/deltadictum*")
    script.unlink()  # As in a teammate's clone.
    assert start_session(project, "codex") == ""
    assert "are not installed" in project.dd("doctor", code=1).stdout
    project.dd("install", "--host", "codex")
    assert project.read(".codex/hooks.json") == text
    project.dd("uninstall")
    assert json.loads(project.read(".codex/hooks.json")) == json.loads(TEAM_HOOKS)
    assert not script.exists()


def test_codex_with_both_scopes_is_told_that_it_would_run_twice(project):
    project.dd("install", "--host", "codex", "--user")
    assert "would also run" in project.dd("install", "--host", "codex").stderr
    assert "runs DD twice" in project.dd("doctor").stdout


def test_payloads_are_recorded_only_on_request_and_redacted(project, agent):
    given = {"command": f"curl -H 'Authorization: Bearer {TOKEN}'", "password": "hunter2-x9!"}
    secrets = {"tool_input": given, "output": list(TOKEN.encode()), "file": f"{project.home}/a"}
    agent.replay("codex", "pre_bash_ok", **secrets)
    assert not (project.root / ".dd/local/payloads").exists()

    Agent(project, env={"DD_RECORD": "1"}).replay("codex", "pre_bash_ok", **secrets)

    kept = json.loads(text := project.read(".dd/local/payloads/codex.jsonl"))
    assert (kept["tool_name"], kept["output"], kept["file"]) == ("Bash", ["[40 numbers]"], "~/a")
    assert kept["tool_input"]["command"].startswith("curl")
    assert TOKEN not in text
    assert "hunter2" not in text


def test_a_full_record_makes_way_for_the_newest(project):
    project.write(".dd/local/payloads/codex.jsonl", "x" * (2 << 20))
    Agent(project, env={"DD_RECORD": "1"}).replay("codex", "stop")
    assert json.loads(project.read(".dd/local/payloads/codex.jsonl"))["hook_event_name"] == "Stop"


def test_without_capture_only_shapes_are_recorded(project, tmp_path):
    Copy(tmp_path / "copy").dd(project, "install", "--host", "codex")
    project.env["DD_RECORD"] = "1"
    start_session(project, "codex")
    kept = json.loads(project.read(".dd/local/payloads/codex.jsonl"))
    assert (kept["hook_event_name"], kept["source"]) == ("SessionStart", "[7 characters]")
