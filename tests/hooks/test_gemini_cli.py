"""Gemini CLI's recorded payloads."""

import json
import re
import tomllib

import pytest

from tests.support.hook import recorded_calls

HOST = "gemini-cli"
NO_PRINT = {
    "paths": ["src/*.py"],
    "if_content": r"print\(",
    "say": "Log, do not print.",
    "examples": {"violates": "print(1)", "passes": "log(1)"},
}


@pytest.fixture
def send(project, agent):
    transcript = str(project.home / "chat.jsonl")
    return lambda name, **changes: agent.replay(
        HOST, name, session_id="s", transcript_path=transcript, **changes
    )


def test_text_waits_for_a_result_that_will_keep_it(project, send):
    project.remember(paths=["src/**"])
    large = {"llmContent": "é" * 30_000}

    assert not send("BeforeTool-edit-nomatch").output
    assert not send("AfterTool-edit-nomatch").output
    assert not send("AfterTool-read", tool_response=large).output

    assert send("AfterTool-shell-fail").text.count("Body of") == 1
    assert not send("AfterTool-read").output


def test_a_hold_denies_even_a_memory_that_is_still_waiting(project, send):
    project.remember(paths=["src/**"], hold=True)
    send("AfterTool-read", tool_response={"error": {"message": "no"}})

    first, repeat = send("BeforeTool-edit"), send("BeforeTool-edit")

    assert (first.output["decision"], repeat.output) == ("deny", {})
    assert "Body of" in first.output["reason"]


def test_the_status_is_read_from_the_result(project, send):
    for name in ("ok", "fail", "fail-silent", "interactive", "background"):
        send(f"AfterTool-shell-{name}")
    send("AfterTool-read-missing")
    assert [call["status"] for call in recorded_calls(project)] == [0, 3, 1, 3, None, 1]


def test_a_command_that_timed_out_is_no_background_job(project, send):
    project.remember(check=NO_PRINT)
    project.commit()
    given = {"command": "python serve.py"}
    result = {"llmContent": "Command was automatically cancelled because it exceeded the timeout"}
    send("BeforeAgent-plain")
    send("BeforeTool-shell-ok", tool_input=given)
    send("AfterTool-shell-ok", tool_input=given, tool_response=result)
    project.write("src/app.py", "print(1)\n")  # A person's own edit.
    assert not send("AfterAgent-first").text


def test_each_loss_of_history_in_the_transcript_rearms_once(project, send):
    project.remember(paths=["src/**"])
    preview = {"functionResponse": {"response": {"output": "<tool_output_masked>\nx"}}}
    removal, amended, amended_and_removed, rewind, masked = (
        json.dumps(row, separators=(",", ":"))
        for row in (
            {"$patch": {"removeIds": ["a"]}},
            {"$patch": {"updates": [{"id": "b"}]}},
            {"$patch": {"updates": [{"id": "b"}], "removeIds": ["a"]}},
            {"$rewindTo": "a"},
            {"$patch": {"updates": [{"id": "b", "content": [preview]}]}},
        )
    )

    def read_after(line):
        with (project.home / "chat.jsonl").open("a") as transcript:
            transcript.write(f"{line}\n")
        return bool(send("AfterTool-read").text)

    quoted, long = json.dumps([removal, rewind, masked]), json.dumps("x" * (1 << 21))
    assert read_after("{}")
    assert not read_after(f"{quoted}\n{amended}\n{long}")
    assert all(map(read_after, [f"{long}\n{removal}", amended_and_removed, rewind, masked]))
    assert not read_after("{}")


def test_calls_between_a_spawnings_two_hooks_are_the_subagents(project, send):
    project.remember(paths=["src/**"])
    send("BeforeTool-agent")
    assert [bool(send("AfterTool-read").text) for _ in range(2)] == [True, False]
    send("AfterTool-agent")
    assert send("AfterTool-read").text

    send("BeforeTool-agent")  # Cancelled, so the next hook is a prompt's.
    send("BeforeAgent-plain")
    assert not send("AfterTool-read").text


def test_a_stop_after_a_continuation_is_a_second_one_whatever_the_payload_says(project, send):
    project.remember(check=NO_PRINT)
    project.commit()

    def write(path):
        given = {"file_path": path, "content": "print(1)\n"}
        send("BeforeTool-write", tool_input=given)
        project.write(path, given["content"])
        send("AfterTool-write", tool_input=given)

    send("BeforeAgent-plain")
    write("src/app.py")
    send("BeforeAgent-after-deny", prompt=send("AfterAgent-first").output["reason"])
    write("src/other.py")

    assert not send("AfterAgent-third-after-tool-call").text
    send("BeforeAgent-plain")
    write("src/third.py")
    assert "src/third.py" in send("AfterAgent-first").text


def test_settings_hold_nothing_that_gemini_would_replace_and_skills_are_commands(project):
    project.dd("install", "--host", HOST)
    text = project.read(".gemini/settings.json")
    assert not re.search(r"\$\w|\$\{\w+(:-|\})", text)
    assert json.loads(text)["hooks"]["AfterTool"][0]["hooks"][0]["timeout"] == 30_000
    command = tomllib.loads(project.read(".gemini/commands/dd-recall.toml"))
    assert set(command) == {"description", "prompt"}


@pytest.mark.parametrize(
    "text",
    [
        '// Me\n{\n  // A "look"\n  "ui": {"u": "http://a/*b*/"}, /* and */\n  "n": 1 // one\n}\n',
        '\ufeff{\r\n\t"hooks": { // Theirs\r\n\t\t"AfterTool": [{"hooks": []}]\r\n\t}\r\n} // End',
        "{\n  // Nothing yet\n}\n",
    ],
)
def test_comments_in_the_settings_are_kept(project, text):
    file = project.write(".gemini/settings.json", text)
    assert "settings.json" not in project.dd("doctor", code=1).stdout

    project.dd("install", "--host", HOST)

    written = file.read_bytes().decode()
    assert all(comment in written for comment in re.findall(r"// \w+|/\* and \*/", text))
    assert "answers" in project.dd("doctor").stdout
    project.dd("uninstall")
    assert file.read_bytes().decode() == text
