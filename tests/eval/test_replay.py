"""`eval replay`. Claude Code 2.1.358 wrote recordings/, less its own prompts and with /project.

The session: a prompt that mentions docs/guide.md; two reads of src/pay.py; a subagent that reads
it too; `cd db`; `cat schema.sql && cd ..`; an edit whose text is absent; one that works; writes of
the new src/new.py and the old docs/guide.md; `git status`; two compactions; a prompt; and
`cat src/pay.py`. The fork then reads that file once more. The stream ends at the first compaction.
"""

import json
import re
import shutil
from pathlib import Path

import pytest
import tomli_w

from deltadictum_core.delivery import estimate_tokens
from tests.support.project import Project, memory_data

RECORDINGS = Path(__file__).parent / "recordings"
SESSION, STREAM = RECORDINGS / "session.jsonl", RECORDINGS / "stream.jsonl"


def on(*kinds, **fields):
    return {"triggers": [{"on": list(kinds), **fields}]}


def replay(project, *args, **options):
    return project.dd_json("eval", "replay", *args, **options)


def arrivals(session):
    return [(it["topic"], it["place"], bool(it["agent"])) for it in session["deliveries"]]


def write_lines(project, name, *entries):
    return project.write(name, "".join(json.dumps(entry) + "\n" for entry in entries))


def said(content, **keys):
    return {"type": "user", "cwd": "/project", "message": {"content": content}, **keys}


def called(tool, reply, id="", **given):
    block = {"type": "tool_use", "id": id, "name": tool, "input": given}
    return {"type": "assistant", "cwd": "/project", "message": {"id": reply, "content": [block]}}


@pytest.fixture
def shop(project):
    project.remember("pay/file", paths=["src/pay.py"])
    project.remember("pay/refund", **on("prompt", keywords=["refund"]))
    project.remember("db/schema", paths=["db/schema.sql"])
    project.remember("docs/mention", **on("read", paths=["docs/**"]))
    project.remember("edits/existing", **on("edit", paths=["docs/**", "src/new.py"]))
    project.remember("edits/failed", **on("edit", symbols=["never_written"]))
    project.remember("old/archived", paths=["src/**"], status="archived")
    project.write("src/new.py", "x = 1\n")  # It exists today, though the session created it.
    return project


CALLS_RECEIVE = [
    ("pay/file", "src/pay.py", False),
    ("pay/file", "src/pay.py", True),
    ("db/schema", "db/schema.sql", False),
    ("edits/existing", "docs/guide.md", False),
]


def test_a_memory_arrives_once_for_each_agent_and_again_after_compaction(shop):
    report = replay(shop, SESSION)

    [session] = report["sessions"]
    assert arrivals(session) == [
        ("pay/refund", "this request", False),
        ("docs/mention", "docs/guide.md", False),
        *CALLS_RECEIVE,
        ("pay/file", "src/pay.py", False),
    ]
    assert report["never_fired"] == ["edits/failed"]
    assert report["damaged_lines"] == 0


def test_a_stream_follows_the_shell_from_folder_to_folder(shop):
    [session] = replay(shop, STREAM)["sessions"]

    assert (session["source"], arrivals(session)) == ("stream", CALLS_RECEIVE)


def test_a_fork_does_not_repeat_its_parents_history(shop):
    [session] = replay(shop, RECORDINGS / "fork.jsonl")["sessions"]

    assert session["events"] == 2


def test_a_folder_is_searched_and_subagents_are_not_sessions(shop):
    sessions = replay(shop, RECORDINGS, SESSION)["sessions"]

    assert [session["name"] for session in sessions] == ["fork", "session", "stream"]


ODD_LINES = [
    b"",
    b"null",
    b"[1]",
    b"\xff\xfe\x00",
    b"[" * 100_000,
    b'{"type":"from-the-future","message":7}',
    b'{"type":["user"],"uuid":{},"cwd":3,"timestamp":1}',
    b'{"type":"assistant","message":{"id":[],"content":[3,{"type":"tool_use","name":"Read"}]}}',
    b'{"type":"user","message":{"content":[null,{"tool_use_id":[]}]},"toolUseResult":1}',
    json.dumps(called("MultiEdit", "odd", file_path="a", edits=[1])).encode(),
    json.dumps(called("Read", "odd", file_path="\0\ud800")).encode(),
    json.dumps(called("Bash", "odd", command="cat '\0")).encode(),
]


def test_truncated_and_unknown_lines_change_nothing(shop):
    lines = (RECORDINGS / "stream.jsonl").read_bytes().splitlines()
    cut = [line[: len(line) // 2] for line in lines]
    mixed = [piece for pair in zip(cut, lines, strict=True) for piece in pair]
    file = shop.write("damaged.jsonl", b"\n".join([*mixed, *ODD_LINES, cut[0]]))

    done = shop.dd("eval", "replay", file, "--json")

    assert arrivals(json.loads(done.stdout)["sessions"][0]) == CALLS_RECEIVE
    assert done.stderr == f"warning: Passed over {len(cut) + 5} damaged lines.\n"


def keep_transcript(folder, cwd, name):
    home = folder / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))
    home.mkdir(parents=True, exist_ok=True)
    text = SESSION.read_text("utf-8").replace("/project", cwd.as_posix())
    (home / f"{name}.jsonl").write_text(text, "utf-8")


def test_the_default_is_the_users_transcripts_of_this_project_alone(shop, tmp_path):
    shop.commit()
    shop.git("worktree", "add", "-q", tmp_path / "branch")
    for name, cwd in {
        "root": shop.root,
        "subfolder": shop.root / "db",
        "worktree": (tmp_path / "branch").resolve(),
        "neighbour": shop.root.with_name("project-two"),
    }.items():
        keep_transcript(shop.home / ".claude", cwd, name)

    sessions = {it["name"]: arrivals(it) for it in replay(shop, cwd="src")["sessions"]}

    assert sorted(sessions) == ["root", "subfolder", "worktree"]
    assert sessions["worktree"] == sessions["root"]
    assert CALLS_RECEIVE[0] in sessions["root"]
    assert CALLS_RECEIVE[0] not in sessions["subfolder"]  # It read db/src/pay.py.


def test_claude_codes_folder_may_have_moved(shop, tmp_path):
    keep_transcript(tmp_path / "moved", shop.root, "kept")

    report = replay(shop, env={"CLAUDE_CONFIG_DIR": str(tmp_path / "moved")})

    assert [session["name"] for session in report["sessions"]] == ["kept"]


def test_footprints_serve_when_named_or_when_there_is_no_transcript(shop, agent):
    agent.start()
    for command in ("cat src/pay.py", "head db/schema.sql src/pay.py"):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
        agent.send("PostToolUse", **call, tool_response={"stdout": ""})

    report = replay(shop)

    [session] = report["sessions"]
    assert (session["name"], session["source"]) == (agent.session, "footprint")
    assert arrivals(session) == [CALLS_RECEIVE[0], CALLS_RECEIVE[2]]
    assert replay(shop, ".dd/local/sessions") == report


def test_tokens_are_those_of_the_real_hook_also_when_a_message_is_full(project, agent):
    project.write(".dd/config.json", '{"delivery_limit": 2000}')
    for number in range(5):
        project.remember(f"long/n{number}", paths=["a.py"], body="word " * 150)
    project.remember("held/deploy", hold=True, **on("run", commands=["deploy"]))
    project.remember("muted/one", paths=["a.py"])
    project.dd("mute", "muted/one")
    commands = ["cat a.py", "cat a.py", "deploy", "deploy", "cat a.py", "cat a.py"]
    texts = [agent.call("Bash", command=command).text for command in commands]

    [session] = replay(project, write_lines(project, "runs", {"commands": commands}))["sessions"]

    assert session["tokens"] == sum(map(estimate_tokens, texts))
    assert [it["step"] for it in session["deliveries"]] == [1, 1, 2, 2, 3, 5]


def test_command_checks_and_their_holds_are_replayed_as_the_hook_does_them(project, agent):
    examples = {"violates": "git push -f", "passes": "git push"}
    check = {"if_command": "push -f", "say": "Do not force.", "examples": examples}
    project.remember("git/force", paths=["never.txt"], hold=True, check=check)
    commands = ["git push", "git push -f", "git push -f"]
    replies = [(agent.bash(command), agent.end_reply())[0] for command in commands]

    [session] = replay(project, write_lines(project, "runs", {"commands": commands}))["sessions"]

    assert [reply.held for reply in replies] == [False, True, False]
    assert [(it["step"], it["held"]) for it in session["deliveries"]] == [(2, True)]
    assert session["tokens"] == sum(estimate_tokens(reply.text) for reply in replies)


def test_a_command_list_is_read_and_never_run(shop):
    commands = ["cd db", "cat schema.sql", "cat /testbed/src/pay.py /db/schema.sql", "touch made"]
    file = write_lines(shop, "runs.jsonl", {"task": "one", "commands": commands})

    [session] = replay(shop, file)["sessions"]

    assert (session["name"], arrivals(session)) == ("one", [CALLS_RECEIVE[0]])
    assert not (shop.root / "made").exists()
    assert arrivals(replay(shop, file, "--root", "/")["sessions"][0]) == [CALLS_RECEIVE[2]]


@pytest.mark.parametrize(
    ("commands", "arrived", "in_time", "others"),
    [
        (["cat a.py", "sed -i s/a/b/ a.py"], True, True, 1),
        (["sed -i s/a/b/ a.py"], True, False, 1),
        (["echo 1 > repro.py", "cat a.py", "echo 2 > a.py"], True, True, 1),
        (["echo 1 > b.py", "cat a.py"], True, False, 1),
        (["cat a.py"], True, True, 1),
        (["cat b.py"], False, False, None),
    ],
)
def test_a_key_memory_is_timed_against_the_first_edit(project, commands, arrived, in_time, others):
    project.remember("key/one", paths=["a.py"])
    project.remember("other/one", paths=["a.py"])
    run = {"commands": commands, "changed": ["a.py"], "key_memories": ["key/one"]}

    [key] = replay(project, write_lines(project, "runs", run))["sessions"][0]["key_memories"]

    assert (key["arrived"], key["before_first_edit"], key["others"]) == (arrived, in_time, others)


def test_a_hold_comes_before_the_edit_that_it_stops(project):
    project.remember("key/one", paths=["a.py"], hold=True)
    run = {"commands": ["sed -i s/a/b/ a.py"], "key_memories": ["key/one"]}

    keys = replay(project, write_lines(project, "runs", run))["key_memories"]

    assert keys == {"needed": 1, "arrived": 1, "before_first_edit": 1, "others": 0}


def trial_of(project, **streams):
    card = {"digest": "", "situation": "", "control": False, "requirements": {}}
    texts = dict.fromkeys(["suite", "model", "effort", "dd_version"], "")
    numbers = dict.fromkeys(["repetitions", "seed", "max_turns", "timeout"], 1)
    lists = {name: [] for name in ("conditions", "allowed_tools", "topics", "placebo_texts")}
    tasks = {"booking-retries": card | {"prompt": "Retry bookings."}}
    rest = {"scripted": True, "shard": [1, 1], "tasks": tasks, "selection": {}}
    project.write("results/trial.json", json.dumps(texts | numbers | lists | rest))
    for condition, entries in streams.items():
        write_lines(project, f"results/streams/booking-retries--{condition}--1.jsonl", *entries)


def test_a_trials_streams_meet_the_suites_memories_and_key_memories(tmp_path):
    project = Project(tmp_path / "anywhere", tmp_path / "home", git=False, opted_in=False)
    file = "/project/roastery/carrier.py"
    edit = {"file_path": file, "old_string": "def book", "new_string": "def book"}
    refusal = said([{"tool_use_id": "x", "is_error": True, "content": "Not allowed."}])
    trial_of(
        project,
        apart=[called("Read", "1", file_path=file), called("Edit", "2", **edit)],
        together=[called("Read", "1", file_path=file), called("Edit", "1", **edit)],
        refused=[called("Edit", "1", "x", **edit), refusal, called("Edit", "2", **edit)],
    )

    keys = [session["key_memories"] for session in replay(project, "results")["sessions"]]

    assert {key["topic"] for [key] in keys} == {"carrier/gateway-timeout"}
    assert [key["before_first_edit"] for [key] in keys] == [True, True, False]


def test_only_what_a_person_asked_for_is_a_prompt(project):
    for word in ("alpha", "beta"):
        project.remember(f"words/{word}", **on("prompt", keywords=[word]))
    file = write_lines(
        project,
        "talk.jsonl",
        said("alpha", isMeta=True),
        said("alpha", isSidechain=True),
        said("<task-notification>alpha</task-notification>"),
        said("<command-name>/model</command-name><command-args>alpha</command-args>"),
        said("<command-message>fix</command-message><command-args>beta</command-args>"),
    )

    assert replay(project, file)["never_fired"] == ["words/alpha"]


@pytest.fixture
def ten_runs(project):
    project.remember("wide/source", paths=["src/**"])
    project.remember("narrow/three", paths=["src/{0,1,2}.py"])
    project.remember("never/fires", paths=["docs/**"])
    runs = [
        {"task": f"t{n}", "commands": [f"cat src/{n}.py" if n < 9 else "make"]} for n in range(10)
    ]
    return write_lines(project, "runs.jsonl", *runs)


def test_hubs_and_the_spread_of_tokens(project, ten_runs):
    report = replay(project, ten_runs)

    tokens = sorted(session["tokens"] for session in report["sessions"])
    assert tokens[0] == 0 < tokens[5] < tokens[8]
    assert report["tokens"] == {"median": tokens[5], "p90": tokens[8], "total": sum(tokens)}
    assert [(hub["topic"], hub["fired_in"]) for hub in report["hubs"]] == [("wide/source", 9)]
    assert report["never_fired"] == ["never/fires"]


def test_a_draft_is_compared_and_nothing_is_written(project, ten_runs):
    shutil.copytree(project.root / ".dd/memories", project.root / "draft")
    for name, old, new in [
        ("wide-source", "src/**", "src/0.py"),
        ("never-fires", "docs/**", "src/4.py"),
    ]:
        project.write(f"draft/{name}.toml", project.read(f"draft/{name}.toml").replace(old, new))
    project.write("draft/broken.toml", "topic =")
    before = set(project.root.rglob("*"))

    done = project.dd("eval", "replay", ten_runs, "--memories", "draft")
    report = replay(project, ten_runs, "--memories", "draft")

    assert report["differences"] == [
        {"topic": "wide/source", "gained": 0, "lost": 8},
        {"topic": "never/fires", "gained": 1, "lost": 0},
    ]
    assert (len(report["hubs"]), report["draft"]["hubs"]) == (1, [])
    assert re.search(r"Never fired +1 of 3 +0 of 3\n", done.stdout)
    assert "broken.toml:1" in done.stderr
    assert set(project.root.rglob("*")) == before


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "no transcripts of this project"),
        (["absent.jsonl"], "There is no absent.jsonl"),
        (["notes/a.txt"], "Found no prompt or tool call"),
        ([SESSION, "--memories", "notes"], "notes holds no memory"),
    ],
)
def test_bad_input_gets_one_line(project, args, cause):
    project.write("notes/a.txt", "Not a recording.\n")

    done = project.dd("eval", "replay", *args, code=1)

    assert cause in done.stderr
    assert done.stderr.count("\n") == 1


def test_packages_and_packs_are_replayed_where_they_apply(project):
    project.remember("both/topic", paths=["db/**"])
    for file, topic, keys in [
        ("src/.dd/memories/a", "package/file", on("read", paths=["pay.py"])),
        ("src/.dd/memories/b", "package/make", on("run", commands=["make"])),
        ("src/.dd/memories/c", "package/error", on("failure", output=["no rule"])),
        (".dd/packs/style/memories/a", "pack/file", on("read", paths=["db/**"])),
        (".dd/packs/style/memories/b", "both/topic", on("run", commands=["make"])),
    ]:
        project.write(f"{file}.toml", tomli_w.dumps(memory_data(topic, **keys)))
    project.commit()
    commands = ["make", "cat src/pay.py", "cat db/schema.sql", "cd src && make"]
    calls = [called("Bash", f"r{n}", f"t{n}", command=it) for n, it in enumerate(commands)]
    error = {"type": "tool_result", "is_error": True, "content": "Exit code 2\nNo rule"}
    for id in ("t0", "t3"):
        calls.append({"type": "user", "message": {"content": [error | {"tool_use_id": id}]}})
    file = write_lines(project, "session.jsonl", *calls)

    result = replay(project, str(file), "--memories", ".dd")

    arrived = {it["topic"]: it["step"] for it in result["sessions"][0]["deliveries"]}
    assert arrived.pop("package/error") == 4
    assert arrived == {"package/file": 2, "pack/file": 3, "both/topic": 3, "package/make": 4}
    assert result["differences"] == []
