"""What capture adds to `install`, and DD without capture."""

import json
import re

from tests.support.installation import LOCAL_SETTINGS, Copy, run_installed

RULE = "Edit(//**/.dd/inbox/**)"


def test_the_inbox_rule_is_offered_kept_and_removed(project):
    original = '{\n  "permissions": {\n    "allow": ["Bash(ls)"]\n  }\n}\n'
    project.write(LOCAL_SETTINGS, original)

    assert "--allow-inbox" in project.dd("install", "--host", "claude-code").stdout
    assert RULE not in project.read(LOCAL_SETTINGS)
    project.dd("install", "--host", "claude-code", "--allow-inbox")
    assert "--allow-inbox" not in project.dd("install", "--host", "claude-code").stdout
    assert json.loads(project.read(LOCAL_SETTINGS))["permissions"] == {"allow": ["Bash(ls)", RULE]}
    project.dd("uninstall")
    assert json.loads(project.read(LOCAL_SETTINGS)) == json.loads(original)


def test_the_skills_call_the_installed_copy_and_leave_with_it(project):
    project.remember("testing/close-stores")
    project.dd("install", "--host", "claude-code", "--allow-inbox")

    for name in ("dd-save", "dd-review", "dd-adopt", "dd-learn", "dd-recall"):
        text = project.read(f".claude/skills/{name}/SKILL.md")
        assert "disable-model-invocation: true" in text
    recall = re.search(r"`([^`]* recall) WORDS`", text)[1]
    assert "close-stores" in project.run(["sh", "-c", f"{recall} stores"]).stdout
    project.dd("uninstall")
    assert not (project.root / ".claude").exists()


def test_without_capture_memories_arrive_and_nothing_is_recorded(project, tmp_path):
    project.remember(paths=["a.py"])
    copy = Copy(tmp_path / "copy")
    call = {"tool_name": "Read", "tool_input": {"file_path": str(project.root / "a.py")}}

    assert "--allow-inbox" not in copy.dd(project, "install", "--host", "claude-code").stdout
    assert "Title of" in json.dumps(run_installed(project, "PreToolUse", **call))
    assert run_installed(project, "PostToolUse", **call) == run_installed(project, "Stop") == {}
    assert not list(project.root.glob(".dd/local/**/footprint*"))
    assert not (project.root / ".dd/local/hook.log").exists()
