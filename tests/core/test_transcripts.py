"""Reading past sessions. Codex 0.177.3 wrote recordings/codex.jsonl, here without its prompts."""

import json
from pathlib import Path

from deltadictum_core.api.transcripts import (
    Compaction,
    RecordedCall,
    RecordedPrompt,
    TranscriptReader,
    own_transcripts,
    recorded_events,
)
from tests.support.transcripts import keep_session, ran, refused, said, used, write_lines

CODEX = Path(__file__).with_name("recordings") / "codex.jsonl"


def read(file):
    return TranscriptReader().read(file)


def calls(transcript):
    return [
        (it.command or it.tool, it.ending, it.status, it.output or it.reason)
        for it in transcript.items
        if isinstance(it, RecordedCall)
    ]


def prompts(transcript):
    return [it.text for it in transcript.items if isinstance(it, RecordedPrompt) and it.from_person]


def codex_lines(*payloads, cwd="/project", **meta):
    start = {"type": "session_meta", "payload": {"id": "own", "cwd": cwd, **meta}}
    return [start, *({"type": "response_item", "payload": payload} for payload in payloads)]


def test_claude_codes_failures_are_told_from_refusals_and_from_its_own_answers(project):
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And lint."}}
    file = keep_session(
        project,
        said("Ship it."),
        ran("make", "no rule", 2),
        refused("git push", "not to main\n\nNote: The user's next message may contain a rule."),
        used("Bash", {"command": "make ship"}, "This command requires approval", True),
        used("Edit", {}, "<tool_use_error>File has not been read yet.</tool_use_error>", True),
        used("WebFetch", {}, "Hook PreToolUse:WebFetch denied this tool", True),
        used("mcp__tracker__get", {}, "Team not found", True),
        said("<task-notification>done</task-notification>"),
        [queued],
        ran("ls", "src"),
    )

    assert prompts(read(file)) == ["Ship it.", "And lint."]
    assert calls(read(file)) == [
        ("make", "ran", 2, "no rule"),
        ("git push", "refused", None, "not to main"),
        ("make ship", "blocked", None, ""),
        ("Edit", "invalid", None, ""),
        ("WebFetch", "blocked", None, ""),
        ("mcp__tracker__get", "ran", 1, "Team not found"),
        ("ls", "ran", 0, "src"),
    ]


def test_a_codex_session_has_its_prompt_calls_and_compaction(project):
    transcript = read(CODEX)
    found = recorded_events(transcript, project.root.as_posix())
    files = [(it.kind, it.path) for _, events in found for it in events if it.path]

    assert prompts(transcript) == ["Fix a.py. Always run the tests through make check."]
    assert calls(transcript)[1][1:] == ("ran", 2, "error: no such target\n")
    assert files[:3] == [("read", "src/a.py"), ("edit", "src/a.py"), ("write", "src/b.py")]
    assert Compaction() in transcript.items


def test_an_older_codex_tells_of_a_slow_command_in_pieces(tmp_path):
    def call(id, name, **given):
        arguments = json.dumps(given)
        return {"type": "function_call", "call_id": id, "name": name, "arguments": arguments}

    def answer(id, text):
        return {"type": "function_call_output", "call_id": id, "output": text}

    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** End Patch\n"
    lines = codex_lines(
        {"type": "user_message", "message": "Test it."},
        call("1", "exec_command", cmd="make test"),
        answer("1", "Process running with session ID 7\nOutput:\nstarted\n"),
        call("2", "write_stdin", session_id=7, chars=""),
        answer("2", "Process exited with code 2\nOutput:\nfailed\n"),
        {"type": "custom_tool_call", "call_id": "3", "name": "apply_patch", "input": patch},
    )
    transcript = read(write_lines(tmp_path / "old.jsonl", lines))

    assert prompts(transcript) == ["Test it."]
    assert calls(transcript) == [
        ("make test", "ran", 2, "started\nfailed\n"),
        ("Edit", "ran", 0, ""),
    ]


def test_codex_names_powershell_in_its_context_or_with_the_command(tmp_path):
    context = "<environment_context><shell>powershell</shell></environment_context>"
    asked = {"type": "function_call", "call_id": "1", "name": "exec_command"}
    argv = [r"C:\bin\pwsh.exe", "-NoProfile", "-Command", r"gc src\a.py"]
    sessions = {
        "context": [
            {
                "type": "message",
                "role": "user",
                "content": [{"type": "input_text", "text": context}],
            },
            asked | {"arguments": json.dumps({"cmd": argv[-1]})},
        ],
        "command": [{"type": "exec_command_end", "call_id": "1", "command": argv, "exit_code": 0}],
    }
    for name, payloads in sessions.items():
        lines = codex_lines(*payloads, cwd=tmp_path.as_posix())
        transcript = read(write_lines(tmp_path / f"{name}.jsonl", lines))
        [(_, events)] = recorded_events(transcript, tmp_path.as_posix())

        assert [(it.kind, it.path) for it in events] == [("read", "src/a.py")], name


def test_a_codex_subagent_belongs_to_its_parents_session_and_has_no_prompts(tmp_path):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    lines = codex_lines({"type": "user_message", "message": "Never guess."}, source=source)
    transcript = read(write_lines(tmp_path / "child.jsonl", lines))

    assert (transcript.session, transcript.items) == ("parent", [])


def test_the_users_own_transcripts_are_those_begun_in_the_project(project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(project.home / ".claude"))
    monkeypatch.setenv("CODEX_HOME", str(project.home / ".codex"))
    day = project.home / ".codex/sessions/2026/01/05"
    claude = keep_session(project, said("Hello."))
    codex = write_lines(day / "rollout-a.jsonl", codex_lines(cwd=f"{project.root}/src"))
    write_lines(day / "rollout-b.jsonl", codex_lines(cwd=f"{project.root}-other"))

    assert set(own_transcripts(project.root.as_posix())) == {claude, codex}
