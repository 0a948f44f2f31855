"""What `record` does with the release, and what the tests repeat with today's code."""

import json
import shlex
from pathlib import Path

from tests.support.hook import recorded

RELEASE = "c8bf670"
FIXTURES = Path(__file__).with_name("fixtures")
CODEX_SCRIPT = ".git/deltadictum_hooks.entry.codex.sh"
HOOK_FILES = {
    "claude-code": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "grok-build": ".grok/hooks/dd.json",
    "opencode": ".opencode/plugins/dd.js",
}
# The recorded payloads of a session's start, a shell call before and after, and the turn's end.
PAYLOADS = {
    "claude-code": "SessionStart-startup PreToolUse-bash-success PostToolUse-bash-success "
    "Stop-first",
    "codex": "session_start pre_bash_ok post_bash_ok stop",
    "grok-build": "session_start pre_bash_ok post_bash_ok stop",
    "opencode": "event_session_created before_bash_ok after_bash_ok event_step_finish_stop",
}
# Run in this order in the stored project, each with `--json`.
COMMANDS = """
status
list
list --all --kind trap
recall cents
review
lint
compile
check --all
explain --edit src/till.py --text 'float(price)'
explain --run 'git push --force' till/every-key
health --all
maintain --dry-run --follow-renames
import --dry-run
import
export
export --format cursor --check
add --topic new/one --kind fact --title Title --body Body --not-derivable Why --path src/till.py
add --topic new/two --kind fact --title Two --body Other --not-derivable Why --command x --candidate
reject new/two --why No
accept status/candidate
dispute new/one --why Doubt
review new/one
archive new/one --why Old
restore new/one
verify --all
mute new/one
mute
install --host claude-code --dry-run
uninstall --dry-run
doctor
demo
eval replay session.jsonl
eval prove --suite suite
eval calibrate dd-results
eval run --suite suite --model m --task price --condition none --repetitions 1 --out again
eval run --recheck
eval judge --model j
eval audit --out audit
eval report
""".strip().splitlines()


def answer(project, command):
    """The exit status and output of a command with `--json`, without the project's folder."""
    done = project.dd(*shlex.split(command), "--json", code=None)
    assert done.stdout, (command, done.stderr)
    return done.returncode, json.loads(done.stdout.replace(project.root.as_posix(), "/project"))


def key_paths(value, above=""):
    """Every key in a JSON value, as in `memories[].topic`."""
    if isinstance(value, list):
        return {path for each in value for path in key_paths(each, f"{above}[]")}
    if not isinstance(value, dict):
        return set()
    paths = {f"{above}.{key}": each for key, each in value.items()}
    return {*paths, *(found for path, each in paths.items() for found in key_paths(each, path))}


def stored_files(folder):
    """A fixture's files by their real names. `dot-` stands for the dot that git would act on."""
    files = filter(Path.is_file, (FIXTURES / folder).rglob("*"))
    return {
        file.relative_to(FIXTURES / folder).as_posix().replace("dot-", "."): file.read_text("utf-8")
        for file in files
    }


def restore(project):
    for path, text in stored_files("project").items():
        project.write(path, text)
    recording = Path(__file__).parents[1] / "eval/recordings/session.jsonl"
    text = recording.read_text("utf-8").replace("/project", project.root.as_posix())
    project.write("session.jsonl", text)
    project.commit()


def send(project, host, hook_file, event, payload):
    """What the command that is installed for an event prints. It may log no failure."""
    text = project.read(hook_file)
    if host == "opencode":
        text = text.partition("const SETTINGS = ")[2].partition(";\n")[0]
    hooks = json.loads(text)["hooks"]
    [[handler]] = [group["hooks"] for group in hooks.get(event) or hooks["Other"]]
    done = project.run(["sh", "-c", handler["command"]], input=json.dumps(payload))
    assert (done.returncode, done.stderr) == (0, "")
    assert not (project.root / ".dd/local/hook.log").exists(), project.read(".dd/local/hook.log")
    return done.stdout


def shell_call(project, host, command, session):
    return _replaced(recorded(project, host, PAYLOADS[host].split()[1]), command, session)


def play_turn(project, host, hook_file, session="session"):
    """All that the installed hooks print in a turn that runs `cat src/till.py`."""
    # A session's start would leave maintenance running behind the test.
    project.write(".dd/local/maintenance/started", "today\n")
    printed = ""
    events = ("SessionStart", "PreToolUse", "PostToolUse", "Stop")
    for event, name in zip(events, PAYLOADS[host].split(), strict=True):
        payload = _replaced(recorded(project, host, name), "cat src/till.py", f"{session}-{host}")
        printed += send(project, host, hook_file, event, payload)
    return printed


def _replaced(payload, command, session):
    wanted = {"command": command, "sessionid": session}
    return {
        key: _replaced(value, command, session)
        if isinstance(value, dict)
        else wanted.get(key.replace("_", "").lower(), value)
        for key, value in payload.items()
    }
