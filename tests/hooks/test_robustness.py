import json
import random
import shutil
import subprocess

import pytest

from tests.support.hook import PAYLOADS, Agent, hook_argv

BODY = "Body of testing/close-stores."


def recorded(project, file):
    return file.read_text("utf-8").replace("/project", project.root.as_posix()).encode()


def test_every_recorded_payload_is_accepted(project, agent):
    project.remember(paths=["src/**"])
    files = sorted((PAYLOADS / "claude-code").iterdir())
    replies = {file.stem: agent.send_bytes(recorded(project, file)) for file in files}
    assert agent.failures() == []
    assert BODY in replies["PreToolUse-subagent-read"].text
    assert not any(reply.text for name, reply in replies.items() if "SessionStart" in name)


def test_another_harness_running_claudes_settings_gets_silence(project, agent):
    project.remember(triggers=[{"on": ["run", "read", "prompt"]}])
    ours = agent.payload("PreToolUse", tool_name="Bash", tool_input={"command": "make"})
    foreign = [ours | {"cursor_version": "2.1"}, ours | {"timestamp": "2026-01-01T00:00:00Z"}]
    sent = [json.dumps(payload).encode() for payload in foreign]
    sent += [recorded(project, file) for file in (PAYLOADS / "grok-build").iterdir()]
    assert all(agent.send_bytes(data).output == {} for data in sent)
    assert BODY in agent.send_bytes(json.dumps(ours).encode()).text


@pytest.mark.parametrize(
    "garbage",
    [b"", b"[]", b"{", b"\xff\x00\x9c", b"[" * 100_000, b'{"a": "' + b"x" * (33 << 20) + b'"}'],
    ids=["empty", "array", "torn", "binary", "deep", "huge"],
)
def test_garbage_on_standard_input_is_logged_in_silence(project, agent, garbage):
    project.remember()
    assert agent.send_bytes(garbage).output == {}
    assert len(agent.failures()) == 1


def scramble(file):
    file.write_bytes(random.Random(1).randbytes(3000))


def flip_bytes(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 5 : len(data) // 2] = bytes(len(data) // 2 - len(data) // 5)
    file.write_bytes(data)


def make_folder(file):
    file.unlink()
    (file / "inside").mkdir(parents=True)


@pytest.mark.parametrize("spoil", [scramble, flip_bytes, make_folder, lambda f: f.write_text("")])
def test_garbage_in_local_heals(project, agent, spoil):
    check = {"paths": ["**/*.py"], "if_content": "bad", "say": "No."}
    project.remember(check=check | {"examples": {"violates": "bad", "passes": "good"}})
    project.commit()
    agent.start(), agent.prompt(), agent.read("tests/a.py")
    for file in [path for path in (project.root / ".dd/local").rglob("*") if path.is_file()]:
        spoil(file)
    agent.read("src/a.py"), agent.stop(), agent.prompt()
    later = Agent(project)
    assert "1 live memory" in later.start().notice
    assert BODY in later.read("tests/a.py").text
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("link", ["", "sessions", "sessions/s", "sessions/s/ledger", "hook.log"])
def test_a_link_in_local_is_never_followed(project, tmp_path, link):
    project.remember()
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "file").write_text("untouched")
    place = project.root / ".dd/local" / link
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(outside / "file" if link.endswith(("ledger", "log")) else outside)
    agent = Agent(project, "s")
    assert BODY in agent.read("tests/a.py").text
    agent.send_bytes(b"garbage")
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"file": "untouched"}


def test_a_session_id_cannot_name_a_path(project):
    project.remember()
    assert BODY in Agent(project, "../../../escaped", agent="../x").read("tests/a.py").text
    assert [path.name for path in project.root.rglob("escaped")] == []


def test_local_can_be_deleted_at_any_time(project, agent):
    project.remember()
    agent.start()
    shutil.rmtree(project.root / ".dd/local")
    assert BODY in agent.read("tests/a.py").text


def imported_by(agent, tool, **given):
    payload = json.dumps(agent.payload("PreToolUse", tool_name=tool, tool_input=given))
    argv = hook_argv("claude-code", "-X", "importtime")
    done = subprocess.run(argv, input=payload, capture_output=True, text=True, env=agent.env)
    names = [line.rpartition("|")[2].strip() for line in done.stderr.splitlines()]
    ours = next(n for n, name in enumerate(names) if name.startswith("deltadictum"))
    return {name for name in names[ours:] if not name.startswith("deltadictum")}, done.stdout


def test_the_fast_path_imports_nothing_slow(project, agent):
    examples = {"violates": "drop_all()", "passes": "x"}
    on_edit = {"paths": ["**/*.py"], "if_content": r"drop_all\(", "when": "edit"}
    on_run = {"on": ["run"], "if_command": r"drop_all\b"}
    project.remember(check=on_edit | {"say": "No.", "examples": examples})
    project.remember(
        "on/run", paths=["src/**"], check=on_run | {"say": "No.", "examples": examples}
    )
    agent.start(), agent.prompt()
    file = str(project.root / "tests/a.py")
    read, said = imported_by(agent, "Read", file_path=file)
    assert BODY in said
    shell, said = imported_by(agent, "Bash", command="cd src && cat a.py | head; uv run pytest -q")
    assert "Body of on/run." in said
    write, _ = imported_by(agent, "Write", file_path=file, content="x = 1")
    assert read | shell | write <= {"_json", "gc"}
    assert "regex" in imported_by(agent, "Write", file_path=file, content="drop_all()")[0]
