"""`install` and `uninstall` are guests in the user's files."""

import json
import stat

import pytest

from tests.support.installation import LOCAL_SETTINGS, Copy, installed_command, run_installed
from tests.support.project import Project

INSTALL = ("install", "--host", "claude-code")
TOOL_EVENTS = {"PreToolUse", "PostToolUse", "PostToolUseFailure"}
OTHER_EVENTS = {"SessionStart", "UserPromptSubmit", "PostToolBatch", "Stop", "SubagentStop"}
THEIRS = """{
    "permissions": {"allow": ["Bash(ls)", "Read(\\u00e9/日本語)"], "budget": 1.50},
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard"}]}
        ],
        "Notification": []
    }
}
"""


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_install_registers_every_event_and_leaves_git_clean(project):
    project.write("src/app.py")
    project.commit()

    project.dd(*INSTALL, cwd="src")

    hooks = json.loads(project.read(LOCAL_SETTINGS))["hooks"]
    assert set(hooks) == TOOL_EVENTS | OTHER_EVENTS
    for event, [group] in hooks.items():
        assert ("matcher" in group) == (event == "PostToolUse")
        assert [set(handler) for handler in group["hooks"]] == [{"type", "command", "timeout"}]
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "before",
    [None, THEIRS, "\ufeff" + THEIRS.replace("\n", "\r\n"), '{"model":"opus"}'],
    ids=["no file", "their hooks", "from Windows", "one line"],
)
def test_a_second_install_changes_nothing_and_uninstall_restores_every_byte(project, before):
    if before:
        project.write(LOCAL_SETTINGS, before)
    untouched = everything_in(project.root)

    project.dd(*INSTALL)
    installed = everything_in(project.root)
    assert installed != untouched
    assert "Nothing to change" in project.dd(*INSTALL).stdout
    assert everything_in(project.root) == installed

    project.dd("uninstall")
    assert everything_in(project.root) == untouched


def test_other_settings_survive_with_their_layout_and_permissions(project):
    file = project.write(LOCAL_SETTINGS, THEIRS)
    file.chmod(0o600)

    project.dd(*INSTALL)

    kept = [line.rstrip(",") for line in project.read(LOCAL_SETTINGS).splitlines()]
    assert all(line.rstrip(",") in kept for line in THEIRS.splitlines())
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_handler_added_to_our_group_survives_uninstall(project):
    project.dd(*INSTALL)
    settings = json.loads(project.read(LOCAL_SETTINGS))
    theirs = {"type": "command", "command": "deltadictum lint"}
    settings["hooks"]["Stop"][0]["hooks"].append(theirs)
    project.write(LOCAL_SETTINGS, json.dumps(settings))

    project.dd("uninstall", "--host", "claude-code")

    assert json.loads(project.read(LOCAL_SETTINGS)) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}


@pytest.mark.parametrize(
    "content", [b'{"a": 1,}', b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": {}}}', b"\xff\xfe{"]
)
def test_a_broken_settings_file_is_refused_untouched(project, content):
    project.write(LOCAL_SETTINGS, content)
    before = everything_in(project.root)

    [line] = project.dd(*INSTALL, code=1).stderr.splitlines()

    assert "settings.local.json" in line
    assert everything_in(project.root) == before


def test_a_broken_file_stops_uninstall_and_doctor_only_if_dd_was_in_it(project):
    project.write(".gemini/settings.json", "{\n}\n")
    project.commit()
    project.write(LOCAL_SETTINGS, '{"a": 1,}')
    untouched = everything_in(project.root / ".gemini")
    for host in ("codex", "gemini-cli"):
        project.dd("install", "--host", host)
    assert "not valid JSON" not in project.dd("doctor").stdout

    installed = project.read(".gemini/settings.json")
    project.write(".gemini/settings.json", installed + ",")
    assert "not valid JSON" in project.dd("uninstall", code=1).stderr
    assert (project.root / ".codex/hooks.json").exists()

    project.write(".gemini/settings.json", installed)
    project.dd("uninstall")
    assert everything_in(project.root / ".gemini") == untouched


def test_a_dry_run_says_what_would_change_and_changes_nothing(project):
    before = everything_in(project.root)
    assert project.dd(*INSTALL, "--dry-run").stdout == (
        "Would write DD's hooks to .claude/settings.local.json\n"
        "Would write a skill to .claude/skills/dd-save/SKILL.md\n"
        "Would write a skill to .claude/skills/dd-recall/SKILL.md\n"
        "Would write a skill to .claude/skills/dd-review/SKILL.md\n"
        "Would write a skill to .claude/skills/dd-adopt/SKILL.md\n"
        "Would write a skill to .claude/skills/dd-learn/SKILL.md\n"
        "Would write DD's git exclusions to .git/info/exclude\n"
    )
    assert everything_in(project.root) == before

    project.dd(*INSTALL)
    installed = everything_in(project.root)
    changes = project.dd_json("uninstall", "--dry-run")["changes"]
    assert [change["action"] for change in changes] == ["remove"] * 7
    assert everything_in(project.root) == installed


def test_a_tracked_settings_file_gets_a_warning(project):
    project.write(LOCAL_SETTINGS, "{}")
    project.commit()

    assert "git rm --cached" in project.dd(*INSTALL).stderr


def test_a_link_out_of_the_project_is_not_followed(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (project.root / ".claude").symlink_to(tmp_path / "outside")

    assert "symbolic link" in project.dd(*INSTALL, code=1).stderr
    assert everything_in(tmp_path / "outside") == {}


def test_installing_in_a_worktree_covers_the_repository_and_dirties_nothing(project, tmp_path):
    project.remember()
    project.commit()
    worktree = tmp_path / "worktree"
    project.git("worktree", "add", "-q", worktree)

    project.dd(*INSTALL, cwd=worktree)

    for checkout in (project.root, worktree):
        assert (checkout / LOCAL_SETTINGS).exists()
        assert project.git("-C", checkout, "status", "--porcelain") == ""
    project.dd("uninstall")
    assert not (worktree / ".claude").exists()


def test_user_install_covers_opted_in_projects_only(project, tmp_path):
    project.remember()
    other = Project(tmp_path / "other", project.home, git=False, opted_in=False)
    dotfile, settings = tmp_path / "dotfile.json", project.home / ".claude/settings.json"
    dotfile.write_text(THEIRS, "utf-8")
    settings.parent.mkdir()
    settings.symlink_to(dotfile)

    assert "--user" in other.dd(*INSTALL, code=1).stderr
    other.dd(*INSTALL, "--user")

    greeting = run_installed(project, "SessionStart", settings=settings, source="startup")
    assert "1 live memory" in greeting["systemMessage"]
    assert run_installed(other, "SessionStart", settings=settings, source="startup") == {}
    assert everything_in(other.root) == {}
    assert "uninstall --user" in project.dd("uninstall").stderr
    other.dd("uninstall", "--user")
    assert settings.is_symlink()
    assert dotfile.read_text("utf-8") == THEIRS


def test_user_install_follows_a_moved_configuration_folder(project, tmp_path):
    project.dd(*INSTALL, "--user", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "moved")})

    assert installed_command(tmp_path / "moved/settings.json", "Stop")
    assert everything_in(project.home) == {}


def test_another_copy_replaces_our_hooks_and_warns_of_the_other_scope(project, tmp_path):
    project.dd(*INSTALL)
    assert project.dd(*INSTALL, "--user").stderr == ""

    done = Copy(tmp_path / "copy").dd(project, *INSTALL)

    assert str(tmp_path / "copy") in installed_command(project.root / LOCAL_SETTINGS, "Stop")
    assert "another copy of DD" in done.stderr


def test_skills_call_the_installed_copy_and_come_and_go_with_their_package(project, tmp_path):
    copy = Copy(tmp_path / "a copy")
    copy.offer_skills("dd-one", "dd-two", "taken")
    project.write(".claude/skills/taken/SKILL.md", "Mine.")
    project.commit()
    before = everything_in(project.root)

    assert "taken" in copy.dd(project, *INSTALL).stderr

    _, header, body = project.read(".claude/skills/dd-one/SKILL.md").split("---\n")
    assert header == 'name: dd-one\ndescription: "Use: always"\ndisable-model-invocation: true\n'
    assert str(copy.folder) in body
    assert project.run(["sh", "-c", body.splitlines()[0]]).stdout.startswith("deltadictum ")
    assert project.git("status", "--porcelain") == ""
    copy.offer_skills("dd-one")
    copy.dd(project, *INSTALL)
    assert not (project.root / ".claude/skills/dd-two").exists()
    project.dd("uninstall")
    after = everything_in(project.root)
    index = project.root / ".git/index"  # `git status` refreshed it.
    assert after | {index: None} == before | {index: None}
