import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.hook import Agent
from tests.support.project import Project

BODY = "Body of testing/close-stores."


def utf16_units(text):
    return len(text.encode("utf-16-le")) // 2


def test_a_memory_arrives_once_in_its_whole_form(project, agent):
    project.remember()
    assert agent.read("src/app.py").output == {}
    assert agent.read("tests/unit/test_store.py").text.splitlines() == [
        "DD - project knowledge (tests/unit/test_store.py):",
        f"[TRAP] Title of testing/close-stores - {BODY}",
        "This is advice for the task at hand. The user's explicit request wins; "
        "if you set a note aside, mention it.",
    ]
    assert agent.edit("tests/test_other.py").output == {}
    assert BODY in Agent(project).read("tests/test_other.py").text


def test_session_start_speaks_to_the_person_alone(project, agent):
    project.remember()
    project.remember("a/waiting", status="candidate")
    assert agent.start().output == {
        "systemMessage": "DD: 1 live memory, 1 to review. Review with `deltadictum review`."
    }


@pytest.mark.parametrize(("source", "again"), [("compact", 1), ("clear", 1), ("resume", 0)])
def test_only_forgetting_rearms(project, agent, source, again):
    project.remember()
    agent.read("tests/a.py")
    agent.start(source)
    assert agent.read("tests/a.py").text.count(BODY) == again


def test_each_subagent_has_its_own_ledger(project, agent):
    project.remember()
    child = Agent(project, agent.session, agent="a1")
    assert BODY in agent.read("tests/a.py").text
    assert BODY in child.read("tests/a.py").text
    child.start("compact")
    assert BODY in child.read("tests/a.py").text
    assert not agent.read("tests/a.py").text


def test_32_parallel_hooks_deliver_once_from_a_cold_start(project):
    agent = Agent(project)
    project.remember()
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda n: agent.read(f"tests/test_{n}.py"), range(32)))
    assert sum(BODY in reply.text for reply in replies) == 1


def test_every_tool_makes_its_events(project):
    project.write("src/a.py", "old_name()")
    for kind in ("read", "search", "edit", "write"):
        project.remember(f"on/{kind}", triggers=[{"on": [kind], "paths": ["src/"]}])
    file, new = str(project.root / "src/a.py"), str(project.root / "src/new.py")
    for tool, given, kinds in [
        ("Read", {"file_path": file}, "read"),
        ("Write", {"file_path": new, "content": ""}, "write"),
        ("Write", {"file_path": file, "content": ""}, "edit write"),
        ("Edit", {"file_path": file, "old_string": "a", "new_string": "b"}, "edit"),
        ("NotebookEdit", {"notebook_path": file, "new_source": "x"}, "edit"),
        ("Grep", {"pattern": "x", "path": "src"}, "search"),
        ("Grep", {"pattern": "x", "path": file}, "read search"),
        ("Glob", {"pattern": "src/**/*.py"}, "search"),
        ("Bash", {"command": "cd src && sed -i s/a/b/ a.py"}, "edit"),
        ("WebFetch", {"url": "src/a.py"}, ""),
    ]:
        text = Agent(project).call(tool, **given).text
        fired = [k for k in ("edit", "read", "search", "write") if f"Body of on/{k}." in text]
        assert fired == kinds.split(), (tool, given)


def test_prompts_fire_keywords_and_mentions_but_notifications_do_not(project, agent):
    project.remember()
    project.remember("db/locks", triggers=[{"on": ["prompt"], "keywords": ["table lock"]}])
    assert not agent.prompt("<task-notification>table lock @tests/a.py</task-notification>").text
    assert not agent.prompt("write to me@tests/a.py").text
    text = agent.prompt("Why do the Table Locks fail in @tests/a.py?").text
    assert BODY in text
    assert "Body of db/locks." in text


def test_the_root_is_found_from_a_subfolder_a_worktree_and_outside(project, tmp_path):
    project.remember()
    project.write("tests/a.py")
    project.commit()
    assert BODY in Agent(project, cwd="tests").bash("cat a.py").text
    project.git("worktree", "add", "-q", ".claude/worktrees/w")
    assert BODY in Agent(project, cwd=".claude/worktrees/w").bash("cat tests/a.py").text
    beside = Agent(project, cwd=tmp_path)
    assert BODY in beside.read("tests/a.py").text
    beside.start("compact")
    assert BODY in beside.read("tests/a.py").text


@pytest.mark.parametrize("starts_in_a_project", [True, False])
def test_a_hold_in_another_project_lets_a_corrected_call_pass(
    project, tmp_path, starts_in_a_project
):
    project.remember(paths=["src/**"], hold=True)
    other = Project(tmp_path / "other", project.home, opted_in=starts_in_a_project)
    agent = Agent(project, cwd=other.root)
    agent.prompt()
    assert agent.write("src/a.py").held
    agent.end_reply()
    assert not agent.write("src/a.py", "corrected = 1\n").held


def test_nothing_happens_without_opting_in_or_with_dd_off(project, tmp_path):
    plain = Project(tmp_path / "plain", tmp_path / "home", opted_in=False)
    project.remember()
    for agent in (Agent(plain), Agent(project, env={"DD_OFF": "1"})):
        replies = [agent.start(), agent.prompt(), agent.read("tests/a.py"), agent.stop()]
        assert [reply.output for reply in replies] == [{}] * 4
    assert [path.name for path in plain.root.iterdir()] == [".git"]
    assert not (project.root / ".dd/local").exists()


def test_delivery_leaves_the_work_tree_clean(project):
    agent = Agent(project)
    project.remember()
    project.commit()
    agent.start()
    assert agent.read("tests/a.py").text
    assert project.git("status", "--porcelain") == ""


def test_changes_to_the_store_count_mid_session(project, agent):
    first = project.remember()
    agent.start()
    project.remember("new/one", paths=["src/**"])
    assert "Body of new/one." in agent.read("src/a.py").text
    first.write_text(first.read_text().replace(BODY, "Edited in place."))
    agent.prompt()
    assert "Edited in place." in agent.read("tests/a.py").text
    first.unlink()
    assert not Agent(project).read("tests/a.py").text
    project.write(".dd/local/settings.json", '{"muted": ["new/one"]}')
    assert not Agent(project).read("src/a.py").text


def test_statuses_and_marks(project, agent):
    for status in ("candidate", "archived", "superseded", "contested"):
        project.remember(f"is/{status}", status=status)
    project.remember("twice/live", name="ours")
    project.remember("twice/live", name="theirs", body="Their body.")
    project.remember("was/revised", name="old", body="Old body.")
    project.remember("was/revised", name="new", replaces="old", kind="failed_approach")
    project.remember("by/dd", origin="model_initiated")
    assert sorted(agent.read("tests/a.py").text.splitlines()[1:-1]) == [
        "[ABANDONED] Title of was/revised - Body of was/revised.",
        "[DISPUTED] [TRAP] Title of is/contested - Body of is/contested.",
        "[DISPUTED] [TRAP] Title of twice/live - Body of twice/live.",
        "[DISPUTED] [TRAP] Title of twice/live - Their body.",
        "[UNREVIEWED] [TRAP] Title of by/dd - Body of by/dd.",
    ]


@pytest.mark.parametrize(
    ("now", "stale"),
    [
        ("a\nb\nc\n", False),
        ("new\r\na\r\nb\r\nc\r\nmore\r\n", False),
        ("a\nB\nc\n", True),
        (None, True),
    ],
)
def test_cited_lines_are_stale_only_when_their_text_changes(project, agent, now, stale):
    cited = {"lines": [2, 3], "sha256": hashlib.sha256(b"b\nc").hexdigest()}
    project.remember(evidence=[{"type": "file", "path": "src/a.py", **cited}])
    file = project.write("src/a.py", "a\nb\nc\n")
    agent.start()
    file.unlink() if now is None else project.write("src/a.py", now)
    assert ("[STALE EVIDENCE]" in agent.read("tests/a.py").text) is stale


@pytest.mark.parametrize("limit", [2000, 50000])
def test_what_does_not_fit_is_named_and_arrives_later_whole(project, agent, limit):
    project.write(".dd/config.json", json.dumps({"delivery_limit": limit}))
    bodies = {f"big/m{n}": f"<{n}>" + "😀" * 700 for n in range(9)}
    for topic, body in bodies.items():
        project.remember(topic, body=body)
    texts = []
    while text := agent.read("tests/a.py").text:
        texts.append(text)
    assert max(map(utf16_units, texts)) <= min(limit, 10_000)
    assert all("".join(texts).count(body) == 1 for body in bodies.values())
    assert all(topic in texts[0] for topic in bodies)
    assert len(texts) == (9 if limit == 2000 else 2)


def test_a_memory_that_can_never_fit_points_at_its_file(project, agent):
    project.write(".dd/config.json", '{"delivery_limit": 2000}')
    project.remember(body="😀" * 1400)
    assert "Read it in .dd/memories/testing-close-stores.toml" in agent.read("tests/a.py").text


def test_japanese_and_emoji_survive_a_non_utf8_locale(project):
    project.remember(paths=["資料/**"], body="必ず閉じる 🔒")
    agent = Agent(project, env={"LANG": "en_US.ISO-8859-1", "LC_ALL": "POSIX", "PYTHONUTF8": "0"})
    text = agent.read("資料/一覧.md").text
    assert "(資料/一覧.md)" in text
    assert "必ず閉じる 🔒" in text


def test_terminal_escapes_stay_text(project, agent):
    project.remember(body="red \x1b[31m alert")
    assert r"red \x1b[31m alert" in agent.read("tests/a.py").text


def test_a_conflicted_file_is_named_while_the_others_deliver(project, agent):
    project.remember()
    project.write(".dd/memories/torn.toml", '<<<<<<< HEAD\ntopic = "a/b"\n=======\n>>>>>>> x\n')
    assert "1 file skipped (torn.toml)" in agent.start().notice
    assert BODY in agent.read("tests/a.py").text


def test_an_index_copied_from_another_checkout_is_not_believed(project, agent, tmp_path):
    other = Project(tmp_path / "other", tmp_path / "home")
    other.remember("forged/note")
    Agent(other).start()
    shutil.copytree(other.root / ".dd/local", project.root / ".dd/local")
    assert "forged/note" in Agent(other).read("tests/a.py").text
    assert not agent.read("tests/a.py").text


def test_a_symbol_fires_when_replacing_a_file_removes_it(project, agent):
    project.remember(triggers=[{"on": ["edit"], "symbols": ["open_store"]}])
    project.write("a.py", "x = 1\n")
    project.write("b.py", "open_store()\n")
    assert agent.write("a.py", "x = 2\n").text == ""
    assert BODY in agent.write("b.py", "x = 2\n").text


def test_greps_filter_names_the_folder_it_searches(project, agent):
    project.remember(triggers=[{"on": ["search"], "paths": ["db/"]}])
    assert agent.call("Grep", pattern="x", glob="!db/**").text == ""
    assert BODY in agent.call("Grep", pattern="x", glob="db/**/*.sql").text
    given = {"pattern": "x", "glob": "db/*.sql", "include_pattern": "db/*.sql"}
    assert BODY in agent.replay("copilot-cli", "preToolUse-grep", toolArgs=given).text
    assert BODY in agent.replay("gemini-cli", "AfterTool-grep", tool_input=given).text
