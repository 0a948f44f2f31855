import pytest

from tests.support.hook import Agent

NEVER = [{"on": ["prompt"], "keywords": ["never said"]}]
FORCE_PUSH = {
    "on": ["run"],
    "if_command": r"git\s+push\b.*--force",
    "unless_command": "--force-with-lease",
    "say": "Use --force-with-lease.",
    "examples": {"violates": "git push --force", "passes": "git push"},
}
OPEN_STORE = {
    "paths": ["tests/**/*.py"],
    "when": "edit",
    "if_content": r"open_store\(",
    "unless_content": r"\.close\(\)",
    "say": "Close it.",
    "examples": {"violates": "open_store()", "passes": "open_store().close()"},
}


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("make && git push origin main --force", True),
        ("git push \\\n  --force", True),
        ("sh -c 'git push --force'", True),
        ("git push --force-with-lease", False),
        ("git commit -m 'ban git push --force'", False),
        ("make # then git push --force", False),
        ("cat > notes.md <<EOF\ngit push --force\nEOF", False),
    ],
)
def test_command_checks_leave_prose_alone(project, agent, command, found):
    project.remember("git/force", triggers=NEVER, check=FORCE_PUSH)
    lines = agent.bash(command).text.splitlines()[:1]
    assert lines == ["DD - check (Title of git/force): Use --force-with-lease."] * found


def test_an_edit_is_judged_on_the_text_it_would_leave(project, agent):
    project.remember(triggers=NEVER, check=OPEN_STORE)
    project.write("tests/a.py", "x = 1\r\ns = open_store()\r\ns.close()\r\n")
    assert not agent.edit("tests/a.py", "x = 1", "t = open_store()").text
    assert not agent.edit("tests/a.py", "not there", "open_store()").text
    assert "Close it. (tests/a.py:2)" in agent.edit("tests/a.py", "()\ns.close()", "()").text
    assert "(tests/b.py:2)" in agent.bash("cat > tests/b.py <<EOF\n\nopen_store()\nEOF").text
    assert not agent.write("src/c.py", "open_store()").text


def test_an_old_finding_is_quiet_and_hides_no_new_one(project, agent):
    project.remember(triggers=NEVER, check=OPEN_STORE)
    project.write("tests/a.py", "def a():\n    open_store()\n")
    assert not agent.edit("tests/a.py", "def a", "import os\n\n\ndef a").text
    text = agent.edit("tests/a.py", "def a", "def b():\n    open_store()\n\n\ndef a").text
    assert text.count("DD - check") == 1
    assert "(tests/a.py:2)" in text


def test_an_agent_hears_twice_per_file_until_rearmed(project, agent):
    project.remember(triggers=NEVER, check=OPEN_STORE)
    heard = [bool(agent.write("tests/a.py", f"open_store({n})").text) for n in range(3)]
    assert heard == [True, True, False]
    assert agent.write("tests/b.py", "open_store()").text
    agent.start("compact")
    assert agent.write("tests/a.py", "open_store()").text


@pytest.mark.parametrize(("pattern", "letters"), [("(a|aa)+$", 80), (r"[a-z]+[;:]", 3_000_000)])
def test_a_catastrophic_pattern_is_cut_short_and_the_person_told(project, agent, pattern, letters):
    slow = {"if_content": pattern, "examples": {"violates": "a;a", "passes": "b"}}
    project.remember("a/slow", triggers=NEVER, check=OPEN_STORE | slow)
    project.remember(triggers=NEVER, check=OPEN_STORE)
    reply = agent.write("tests/a.py", "a" * letters + "!\nopen_store()")
    assert "(tests/a.py:2)" in reply.text
    assert "a/slow timed out on tests/a.py" in reply.notice


def test_a_check_whose_examples_fail_is_left_out_but_its_memory_arrives(project, agent):
    project.remember(check=OPEN_STORE | {"if_content": "open_store|x", "unless_content": "zzz"})
    assert "1 check left out" in agent.start().notice
    text = agent.write("tests/a.py", "open_store()").text
    assert "Body of" in text
    assert "DD - check" not in text


def test_a_hold_denies_once_with_the_memory_and_the_repeat_passes(project, agent):
    project.remember(hold=True)
    reply = agent.write("tests/a.py")
    assert reply.held
    assert "Repeating the call is fine" in reply.text
    assert "Body of testing/close-stores." in reply.text
    assert reply.text.endswith("mention it.")
    assert agent.write("tests/a.py").output == {}
    assert agent.write("tests/b.py").output == {}
    assert Agent(project, agent.session, agent="child").write("tests/a.py").held


def test_siblings_in_the_same_reply_are_held_too(project, agent):
    project.remember(hold=True)
    assert agent.write("tests/a.py").held
    assert agent.write("tests/b.py").held
    assert not agent.write("src/other.py").held
    agent.end_reply()
    assert not agent.write("tests/c.py").held


def test_a_memory_seen_in_an_earlier_reply_does_not_hold(project, agent):
    project.remember(hold=True)
    told = agent.read("tests/a.py")
    assert told.text and not told.held
    assert not agent.edit("tests/a.py").held


def test_a_memory_still_on_its_way_to_the_model_holds(project, agent):
    project.remember(hold=True)
    agent.start(), agent.end_reply()
    assert not agent.read("tests/a.py").held
    assert agent.write("tests/b.py").held


def test_the_first_violation_is_held_even_after_the_memory_was_seen(project, agent):
    triggers = [{"on": ["prompt"], "keywords": ["push it"]}]
    project.remember("git/force", triggers=triggers, check=FORCE_PUSH, hold=True)
    assert agent.prompt("push it").text
    assert not agent.bash("git push").held
    reply = agent.bash("git push --force")
    assert reply.held
    assert "Body of git/force." in reply.text
    assert "Use --force-with-lease." in reply.text
    assert not agent.bash("git push --force").held
    assert agent.bash("git push origin --force").held
    assert not agent.bash("git push origin --force").held
