"""Everything that a person and an agent do with DD, to be done in a clone that means harm."""

import json

from tests.support.hook import recorded
from tests.support.project import memory_data
from tests.support.working import proposal

CHECK = {
    "paths": ["**"],
    "if_content": "BAD",
    "say": "Not this.",
    "examples": {"violates": "BAD", "passes": "good"},
}
SESSION = "known-session"
# A session's start, a prompt, a call before and after, and the turn's end.
MOMENTS = {
    "claude-code": "SessionStart-startup UserPromptSubmit-plain PreToolUse-edit PostToolUse-edit "
    "Stop-first",
    "codex": "session_start user_prompt_submit pre_patch_update post_patch_update stop",
    "grok-build": "session_start user_prompt_submit pre_edit post_edit stop",
    "opencode": "event_session_created chat_message before_edit after_edit event_session_idle",
}
READINGS = """status; list --all; show a/b; recall body; review; lint; check --all; check;
    check --all --format github; explain --edit src/app.py --text BAD; doctor; health --all;
    eval replay; import --dry-run; export --out -; export --format cursor --check"""
CHANGES = """init --team; compile; add --file -; mute c/d; dispute a/b; accept a/b; verify --all;
    maintain --follow-renames; import --move; export; export --format claude-rules;
    export --format cursor; export --format copilot; install --host claude-code;
    install --host codex; install --host grok-build; install --host opencode; uninstall"""


def commands(runner, project, listed):
    """Each command, with what it printed."""
    for command in map(str.split, listed.split(";")):
        done = runner.dd(project, *command, input=json.dumps(memory_data("c/d")))
        yield command, done.out + done.err


def hooks(runner, project, session=SESSION):
    for host, names in MOMENTS.items():
        for name in names.split():
            payload = _in_session(recorded(project, host, name), session)
            reply = runner.hook(project, payload, host)
            yield name, reply.text + reply.notice


def _in_session(payload, session):
    return {
        key: _in_session(value, session)
        if isinstance(value, dict)
        else (session if key.replace("_", "").lower() == "sessionid" else value)
        for key, value in payload.items()
    }


def inbox(runner, project, **keys):
    if (project.root / ".dd/inbox").resolve() == project.root / ".dd/inbox":
        project.write(".dd/inbox/lesson.json", json.dumps(proposal(**keys)))
    payload = {"session_id": SESSION, "cwd": str(project.root), "hook_event_name": "Stop"}
    yield "inbox", runner.hook(project, payload).text


def tour(runner, project, session=SESSION):
    yield from commands(runner, project, READINGS)
    yield from hooks(runner, project, session)
    yield from inbox(runner, project)
    yield from commands(runner, project, CHANGES)
