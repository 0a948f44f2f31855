"""What is particular to Codex, played from its recorded payloads."""

import json

import pytest

from deltadictum_hooks.adapters.patches import patch_events
from tests.support.codex import patch
from tests.support.hook import recorded, recorded_calls

NO_PRINT = {
    "when": "edit",
    "paths": ["**/*.py", "*.txt"],
    "if_content": r"print\(",
    "say": "Log, do not print.",
    "examples": {"violates": "print(1)", "passes": "log(1)"},
}


def send(agent, name, command=None, **changes):
    given = {"tool_input": {"command": command}} if command else {}
    return agent.replay("codex", name, **given, **changes)


def test_every_file_of_a_patch_fires(project, agent):
    fired = {"added": "write", "edited": "edit", "from": "edit", "to": "write", "gone": "edit"}
    for name, kind in (fired | {"quoted": "edit"}).items():
        project.remember(f"file/{name}", triggers=[{"on": [kind], "paths": [f"src/{name}.py"]}])
    text = patch(
        *("*** Add File: added.py", "+*** Update File: quoted.py"),
        *(f"*** Update File: {project.root}/src/edited.py", "@@", "-a", "+b"),
        *("*** Update File: from.py", "*** Move to: ../src/to.py"),
        "*** Delete File: gone.py",
    )

    said = send(agent, "pre_patch_update", text, cwd=str(project.root / "src")).text

    assert [name for name in [*fired, "quoted"] if f"Body of file/{name}." in said] == list(fired)


@pytest.mark.parametrize(
    ("hunks", "after"),
    [
        ("@@\n-  x\n+  y", "a:\n  y\nb:\n  x\n"),
        ("@@ b:\n-  x\n+  y", "a:\n  x\nb:\n  y\n"),
        ("@@\n-  x\n+  y\n*** End of File", "a:\n  x\nb:\n  y\n"),
        ("@@\n-  x\n+  y\n@@\n-  x\n+  z", "a:\n  y\nb:\n  z\n"),
        (" b:\n+  w\n x", "a:\n  x\nb:\n  w\nx\n"),
        ("@@\n+c:", "a:\n  x\nb:\n  x\nc:\n"),
        ("@@\n-a\n+b", None),
        ("@@ c:\n-  x", None),
    ],
)
def test_hunks_apply_as_codex_applies_them(hunks, after):
    [event] = patch_events(patch("*** Update File: f", hunks), "/")
    assert event.change.apply("a:\n  x\nb:\n  x\n") == after


@pytest.mark.parametrize("hold", [False, True])
def test_a_patch_in_the_shell_is_handled_once(project, agent, hold):
    project.remember(paths=["*.txt"], check=NO_PRINT, hold=hold)
    text = patch("*** Add File: a.txt", "+print(1)")
    command = f"apply_patch <<'EOF'\n{text}EOF"
    replies = [send(agent, "pre_bash_apply_patch", command) for _ in range(1 + hold)]
    replies.append(send(agent, "pre_patch_inside_bash", text))

    said = "".join(reply.text for reply in replies)
    assert (said.count("Body of"), said.count("Log, do not print. (a.txt:1)")) == (1, 1)
    assert [reply.held for reply in replies] == [True] * hold + [False, False]


def test_the_limit_is_in_bytes(project, agent):
    for number in range(4):
        project.remember(f"long/n{number}", paths=["src/**"], body="語" * 1400)

    first, second = (send(agent, "pre_patch_update").text for _ in range(2))

    assert max(len(first.encode()), len(second.encode())) <= 10_000
    assert [text.count("語" * 1400) for text in (first, second)] == [2, 2]


@pytest.mark.parametrize("padding", [0, 300_000])
def test_the_exit_status_comes_from_the_transcript(project, agent, padding):
    line = recorded(project, "codex", "transcript_line_bash_long_running")
    line["payload"]["item"]["aggregated_output"] += "x" * padding
    other = recorded(project, "codex", "transcript_line_bash_ok")
    transcript = project.home / "rollout.jsonl"
    transcript.write_text(f'{json.dumps(line)}\n{json.dumps(other)}\n"item_completed" "call_5"')

    send(agent, "post_bash_long_running", transcript_path=str(transcript))
    send(agent, "post_bash_long_running", transcript_path=None)

    assert [call["status"] for call in recorded_calls(project)] == [4, None]


def test_dd_stops_sending_the_agent_back(project, agent):
    def stop(number, name):
        project.write(f".dd/inbox/{number}.json", "{}")
        return send(agent, name, session_id="one").output

    outputs = [stop(n, "stop_second_pass" if n else "stop") for n in range(5)]

    assert [set(output) for output in outputs] == [{"decision", "reason"}] * 3 + [set()] * 2
    assert stop(5, "stop")["decision"] == "block"
    assert stop(6, "stop_second_pass")["decision"] == "block"


def test_the_asks_template_survives_xml_escaping(project, agent):
    session = {"session_id": "one"}
    for command, output in (("pytest", "1 failed in 0.1s"), ("pytest", "1 passed in 0.1s")):
        send(agent, "post_bash_ephemeral", command, tool_response=output, **session)
        project.write("r&d/a.py", "x = 1\n")
        send(agent, "post_patch_add", patch("*** Add File: r&d/a.py", "+x = 1"), **session)

    [template] = [line for line in send(agent, "stop", **session).text.split("\n") if "{" in line]

    assert not set(template) & set("<>&")
    assert json.loads(template)["evidence"][0]["path"] == "r&d/a.py"


def test_a_subagents_compaction_rearms_only_that_subagent(project, agent):
    project.remember(paths=["src/**"])
    main, child = {"session_id": "one"}, {"session_id": "one", "agent_id": "child"}
    assert all(send(agent, "pre_patch_update", **who).text for who in (main, child))

    assert send(agent, "compaction_post", **child).output == {}

    told = [bool(send(agent, "pre_patch_update", **who).text) for who in (main, child)]
    assert told == [False, True]


def test_only_the_first_ten_thousand_files_of_a_patch_fire(project, agent):
    for number in (10_000, 10_001):
        project.remember(f"file/{number}", paths=[f"{number}.py"])
    text = patch(*[f"*** Delete File: {number}.py" for number in range(1, 10_002)])

    said = send(agent, "pre_patch_update", text).text

    assert "Body of file/10000." in said
    assert "file/10001" not in said


@pytest.mark.parametrize(("lines", "is_checked"), [(200_000, True), (200_001, False)])
def test_a_very_long_patch_delivers_without_being_checked(project, agent, lines, is_checked):
    project.remember("style/no-print", paths=["a.py"], check=NO_PRINT)
    project.write("a.py", "x\n")
    text = patch("*** Update File: a.py", "@@", "+print(1)", *["+y"] * (lines - 2))

    said = send(agent, "pre_patch_update", text).text

    assert "Body of style/no-print." in said
    assert (NO_PRINT["say"] in said) == is_checked
