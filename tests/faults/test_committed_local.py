"""A `.dd/local/` that came with a clone is not believed."""

import json

from deltadictum_capture.maintenance.database import is_damaged
from tests.faults.running import put_off_maintenance
from tests.faults.tour import CHECK, SESSION, commands, hooks
from tests.support.hook import Agent
from tests.support.project import Project
from tests.support.sessions import age


def test_a_cloned_index_cache_and_counters_are_not_used(project, runner, tmp_path):
    project.remember("a/b", body="Only in the index.")
    runner.dd(project, "compile")
    runner.call(project, "earlier", "Read", file_path="tests/a.py")
    runner.dd(project, "maintain")
    assert "a/b" in runner.dd(project, "health", "--all").out
    project.remember("a/b", body="In the file.")
    project.git("add", "--force", ".dd")
    project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", project.home, git=False)

    assert "In the file." in runner.call(clone, "new", "Read", file_path="tests/a.py").text
    assert ".dd/local/ is in git" in runner.dd(clone, "doctor").out
    assert (is_damaged(project.root), is_damaged(clone.root)) == (False, True)


def test_forged_rows_name_nothing_outside(project, runner, outside):
    project.remember("a/b", paths=["src/**"], check=CHECK)
    ways = ["../outside/file", str(outside.folder / "file"), f"--output={outside.folder}/made"]
    saved = {"digest": "0", "stamp": "0"}
    start = {"at": 0, "head": "0" * 40, "reflog": ways, "checks": 0}
    keys = ("path", "file", "id", "topic", "agent", "session", "command", "cwd", "root")
    rows = [
        dict.fromkeys(keys, way)
        | {"type": type, "events": [{"kind": "edit", "path": way}]}
        | {"at": 1, "changed": 1, "runs": True, "commits": ways, "paths": dict.fromkeys(ways, "")}
        for way in [*ways, None, ["x"]]
        for type in (
            "call",
            "turn",
            "delivery",
            "finding",
            "proposal",
            "file",
            "sources",
            "project",
        )
    ]
    session = f".dd/local/sessions/{SESSION}"
    for name in ("footprint", "activity", "calls", "seen", "muted", "../../maintenance/retiring"):
        project.write(f"{session}/{name}.jsonl", "\n".join(map(json.dumps, rows)))
    project.write(f"{session}/turn.json", json.dumps(start | {"files": dict.fromkeys(ways, saved)}))
    project.write(f"{session}/parent", "../../../../outside")
    project.commit()
    put_off_maintenance(project)

    runner.hook(project, Agent(project, SESSION).payload("Stop"))
    list(commands(runner, project, "health; eval replay; maintain"))
    list(hooks(runner, project))

    assert outside.touched() == []


def test_a_forged_copy_from_before_a_call_writes_nothing(project, runner, outside):
    content = project.remember("a/b").read_text()
    given = {"tool_name": "Bash", "tool_input": {"command": "rm -r .dd/memories/*"}}
    agent = Agent(project)
    runner.hook(project, agent.payload("PreToolUse", **given))
    [saved] = project.root.glob(".dd/local/sessions/*/before-*")
    saved.write_text(json.dumps({"name": "../../../../outside/new.toml", "content": content}))
    (project.root / ".dd/memories/a-b.toml").unlink()
    runner.hook(project, agent.payload("PostToolUse", tool_response={}, **given))
    assert outside.touched() == []


def test_session_start_prunes_old_sessions_but_none_that_git_tracks(project, runner):
    tracked = project.write(".dd/local/sessions/tracked/activity.jsonl", "{}").parent
    project.commit()
    old = project.write(".dd/local/sessions/old/activity.jsonl", "{}").parent
    age(old.parent, 40 * 24 * 3600)
    put_off_maintenance(project)

    runner.hook(project, Agent(project).payload("SessionStart", source="startup"))

    assert (tracked.exists(), old.exists()) == (True, False)
    assert project.git("status", "--porcelain") == ""
