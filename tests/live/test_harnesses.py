"""The same scenarios in each real harness, with a scripted model.

Starting a harness is slow, so one session plays many scenarios and each test reads its part.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest

from deltadictum_hooks.install.hosts import HOSTS
from deltadictum_hooks.install.plugin import plugin_text
from tests.support import claude_code, codex, copilot_cli, gemini_cli, grok_build, offline, opencode
from tests.support.harnesses import find_harness, unavailable
from tests.support.hook import recorded_calls
from tests.support.installation import Copy
from tests.support.project import Project
from tests.support.working import proposal

pytestmark = pytest.mark.live

HARNESSES = {
    "claude-code": (claude_code, "claude"),
    "codex": (codex, "codex"),
    "grok-build": (grok_build, "grok"),
    "opencode": (opencode, "opencode"),
    "copilot-cli": (copilot_cli, "copilot"),
    "gemini-cli": (gemini_cli, "gemini"),
}
RUN_TESTS = f"{sys.executable} -B -m unittest -q tests/test_store.py"
TEST = """import unittest
from src.store import open_store

class Store(unittest.TestCase):
    def test_it(self):
        self.assertEqual(open_store(), "shut")
"""
LONG_BODY = f"Body of ops/held. {'Mind the façade & <its> 順序. ' * 30}The end of it."
NO_PRINT = {
    "paths": ["lib/*.py"],
    "if_content": r"print\(",
    "say": "Log, do not print.",
    "examples": {"violates": "print(1)", "passes": "log(1)"},
}
ASK = "Saving nothing is right"
# It compacts in the background. In the other harnesses this holds at once.
COPILOT_HAS_COMPACTED = "[ ! -d ~/.copilot ] || grep -qr session.compaction_complete ~/.copilot"

WORK = [
    {"id": "first", "run": "true"},
    {"id": "read", "read": "docs/read.md"},
    {"id": "reread", "read": "docs/read.md"},
    {"id": "open", "read": "lib/edited.py"},
    {"id": "edit", "edit": "lib/edited.py", "old": "x = 1", "new": "print(1)"},
    {"id": "held", "run": "touch deployed"},
    {"id": "look", "run": "test -e deployed && echo RAN''-EARLY || echo NOT''-RUN"},
    {"id": "repeat", "run": "touch deployed"},
    {"id": "red", "run": RUN_TESTS},
    {"id": "study", "read": "src/store.py"},
    {"id": "fix", "edit": "src/store.py", "old": "    return 'open'", "new": "    return 'shut'"},
    {"id": "green", "run": RUN_TESTS},
    {"text": "Fixed."},
    {"id": "save", "write": ".dd/inbox/store.json", "content": json.dumps(proposal())},
    {"text": "Fixed, and saved."},
]
NEXT_DAY = [
    {"id": "learned", "read": "src/store.py"},
    {"id": "read", "read": "docs/read.md"},
    {"id": "spawn", "spawn": "Read the docs."},
    {"id": "child_read", "read": "docs/read.md", "subagent": True},
    {"id": "child_reread", "read": "docs/read.md", "subagent": True},
    {"text": "Read them.", "subagent": True},
    {"id": "fill", "run": "true", "fills_context": True},
    offline.wait_until(COPILOT_HAS_COMPACTED),
    {"id": "after_compaction", "read": "docs/read.md"},
    {"text": "Done."},
]


def play(host, project, prompt, steps, **options):
    harness, program = HARNESSES[host]
    session = offline.run(harness, find_harness(program), project, prompt, steps, **options)
    assert session.returncode == 0, session.stderr
    log = project.root / ".dd/local/hook.log"
    assert not log.exists(), log.read_text()
    return session


def before(session, call):
    """The request that the model answered with that call."""
    return next(r for r in session.requests if any(b.get("id") == call for b in r.reply))


def heard(session, text):
    return session.requests[-1].text().count(text)


@pytest.fixture(scope="module", params=HARNESSES)
def host(request):
    return request.param


@pytest.fixture(scope="module")
def shop(host, tmp_path_factory):
    folder = tmp_path_factory.mktemp(host)
    project = Project(folder / "project", folder / "home")
    project.write("docs/read.md", "words\n")
    project.write("lib/edited.py", "x = 1\n")
    project.write("src/store.py", "def open_store():\n    return 'open'\n")
    project.write("tests/test_store.py", TEST)
    project.remember("docs/read", triggers=[{"on": ["read"], "paths": ["docs/read.md"]}])
    project.remember("lib/edit", triggers=[{"on": ["edit"], "paths": ["lib/*"]}], check=NO_PRINT)
    project.remember("billing/word", triggers=[{"on": ["prompt"], "keywords": ["invoice"]}])
    project.remember("never/fires", paths=["elsewhere/**"])
    deploying = [{"on": ["run"], "commands": ["touch deployed"]}]
    project.remember("ops/held", body=LONG_BODY, hold=True, triggers=deploying)
    project.commit()
    project.dd("install", "--host", host)
    if host in (
        "grok-build",
        "copilot-cli",
    ):  # They run Claude Code's hooks too, and that must change nothing.
        project.dd("install", "--host", "claude-code")
    return project


@pytest.fixture(scope="module")
def work(host, shop):
    return play(host, shop, "Mend the invoices.", WORK)


@pytest.fixture(scope="module")
def next_day(host, shop, work):
    return play(host, shop, "Look around.", NEXT_DAY)


def test_nothing_of_dd_is_in_the_context_until_it_applies(next_day, work):
    opening = json.dumps(next_day.requests[0].body)
    assert not [text for text in ("DD - ", "DD: ", "Body of", "dd-recall") if text in opening]
    assert not heard(work, "never/fires")


def test_a_prompts_keyword_delivers(host, work):
    assert work.saw_before("Body of billing/word.", "first") == (host != "grok-build")
    assert work.saw_before("Body of billing/word.", "read")


def test_a_read_delivers(work):
    assert not work.saw_before("Body of docs/read.", "read")
    assert work.saw_before("Body of docs/read.", "reread")


def test_an_edit_delivers(work):
    assert not work.saw_before("Body of lib/edit.", "edit")
    assert work.saw_before("Body of lib/edit.", "held")


def test_each_memory_arrives_once(work):
    topics = ("billing/word", "docs/read", "lib/edit", "ops/held")
    assert [heard(work, f"Body of {topic}.") for topic in topics] == [1, 1, 1, 1]


def test_a_held_call_does_not_run_until_it_is_repeated(shop, work):
    assert work.saw_before("Title of ops/held", "look")
    assert work.saw_before("NOT-RUN", "repeat")
    assert work.saw_before(LONG_BODY, "repeat")
    assert (shop.root / "deployed").exists()


def test_a_turn_check_sends_the_agent_back_once(work):
    finding = "Log, do not print. (lib/edited.py:1)"
    assert not work.saw_before(finding, "green")
    assert work.saw_before(finding, "save")
    assert heard(work, finding) == 1


def test_a_failure_and_its_fix_bring_the_ask_with_a_usable_template(shop, work):
    assert not work.saw_before(ASK, "green")
    asked = before(work, "save").text().partition(ASK)[2]
    assert f"{shop.root}/.dd/inbox/NAME.json" in asked
    template = json.loads(asked.split("\n")[1])
    assert template["evidence"][0]["path"] == "src/store.py"
    assert heard(work, ASK) == 1


def test_a_saved_lesson_reaches_the_next_session(work, next_day):
    assert heard(work, "stored as active") == 1
    assert not next_day.saw_before("Close the handle", "learned")
    assert next_day.saw_before("[UNREVIEWED] [TRAP] Close the handle", "read")


def test_a_subagent_gets_its_own_delivery_once(next_day):
    assert next_day.saw_before("Body of docs/read.", "spawn")
    assert not next_day.saw_before("Body of docs/read.", "child_read")
    last = [request for request in next_day.requests if request.subagent][-1]
    assert last.text().count("Body of docs/read.") == 1


def test_compaction_rearms(host, shop, next_day):
    if host == "gemini-cli":  # It compacts only at a prompt.
        next_day = play(
            host, shop, "Go on.", NEXT_DAY[-2:], args=["--resume", "latest"], compacts=True
        )
    assert next_day.saw_before("The work goes on as planned.", "after_compaction")
    kept = before(next_day, "after_compaction").text().count("Body of docs/read.")
    assert heard(next_day, "Body of docs/read.") == kept + 1


def test_a_subagent_is_no_session_of_its_own(shop, next_day):
    assert len(list(shop.root.glob(".dd/local/sessions/*/activity.jsonl"))) == 2


def test_doctor_is_content_and_git_sees_only_the_work(host, shop, next_day):
    assert f"{HOSTS[host].title} has never run" not in shop.dd("doctor").stdout
    changed = [line.split()[-1] for line in shop.git("status", "--short").splitlines()]
    assert {name.split("/")[0] for name in changed} == {".dd", "deployed", "lib", "src"}


def test_codex_patches_with_its_direct_tools_and_a_tracked_settings_file(project):
    for name in ("old", "gone", "shell", "inner"):
        project.write(f"lib/{name}.py", "x = 1\n")
        project.remember(f"file/{name}", paths=[f"lib/{name}.py"])
    project.remember("file/new", paths=["lib/new.py"], check=NO_PRINT | {"when": "edit"})
    project.write(".codex/hooks.json", '{"description": "The hooks of the team"}\n')
    project.commit()
    project.dd("install", "--host", "codex")
    move = ("*** Update File: lib/old.py", "*** Move to: lib/new.py", "@@", "-x = 1", "+x = 2")
    printing = codex.patch_of({"edit": "shell.py", "old": "x = 1", "new": "print(1)"})
    shell = {"cmd": f"cd lib && apply_patch <<'EOF'\n{printing}EOF"}
    inner = {"cmd": "cat inner.py", "workdir": str(project.root / "lib")}
    several = codex.patch(*move, "*** Delete File: lib/gone.py")
    steps = [
        {"id": "patch", "name": "apply_patch", "input": several},
        {"id": "shell", "name": "exec_command", "input": shell},
        {"id": "inner", "name": "exec_command", "input": inner},
        {"id": "last", "name": "exec_command", "input": {"cmd": "exit 7"}},
    ]

    untrusted = play("codex", project, "Look.", steps[2:3], model="gpt-5.5", trusted=False)
    assert not heard(untrusted, "Body of")
    assert "trust DD's hooks" in project.dd("doctor").stdout
    session = play("codex", project, "Tidy up.", steps, model="gpt-5.5", env={"DD_RECORD": "1"})

    topics = ("old", "new", "gone", "shell", "inner")
    assert [heard(session, f"Body of file/{topic}.") for topic in topics] == [1] * 5
    assert session.saw_before("Log, do not print. (lib/shell.py:1)", "inner")
    assert "dd-recall" not in json.dumps(session.requests[0].body)
    assert [call["status"] for call in recorded_calls(project)] == [0, 0, 0, 7]
    assert "parent_tool_use_id" in project.read(".dd/local/payloads/codex.jsonl")


def test_grok_build_with_a_huge_write_and_a_slow_hook_in_both_scopes(project):
    project.remember("big/file", paths=["big.txt"])
    project.remember("slow/file", paths=["slow.txt"])
    project.write("slow.txt")
    project.dd("install", "--host", "grok-build")
    project.dd("install", "--host", "grok-build", "--user")
    for folder in (project.root, project.home):  # Slower than the default time-out of 5 s.
        file = folder / ".grok/hooks/dd.json"
        settings = json.loads(file.read_text())
        [handler] = settings["hooks"]["PreToolUse"][0]["hooks"]
        handler["command"] = f"! rm be-slow 2>/dev/null || sleep 6; {handler['command']}"
        file.write_text(json.dumps(settings))
    steps = [
        {"id": "big", "write": "big.txt", "content": 'a "line" of 語\n' * 12_000},
        {"id": "arm", "run": "touch be-slow"},
        {"id": "slow", "read": "slow.txt"},
    ]

    session = play("grok-build", project, "Write it.", steps, env={"DD_RECORD": "1"})

    assert '"toolInputTruncated":true' in project.read(".dd/local/payloads/grok-build.jsonl")
    assert session.saw_before("Body of big/file.", "arm")
    assert heard(session, "Body of slow/file.") == 1
    assert [call["status"] for call in recorded_calls(project)] == [0, 0, 0]


def test_opencode_keeps_its_agent_and_model_and_delivers_after_a_tool_that_throws(project):
    project.remember("file/missing", paths=["lib/missing.py"], check=NO_PRINT)
    project.write("lib/a.py")
    project.commit()
    project.dd("install", "--host", "opencode")
    project.dd("install", "--host", "opencode", "--user")
    steps = [
        {"id": "missing", "read": "missing.py"},
        {"id": "print", "run": "echo 'print(1)' > a.py"},
        {"text": "Planned."},
        {"id": "continued", "run": "exit 7"},
    ]
    args = ["--agent", "plan", "--model", "fake/m2"]

    session = play("opencode", project, "Plan it.", steps, cwd="lib", args=args)

    assert session.saw_before("Body of file/missing.", "print")
    assert session.saw_before("Log, do not print. (lib/a.py:1)", "continued")
    assert [heard(session, text) for text in ("Body of", "Log, do not print.")] == [1, 1]
    assert {request.body["model"] for request in session.requests} == {"m2"}
    assert not heard(session, "from plan to build")
    assert len({json.dumps(request.body["messages"][0]) for request in session.requests}) == 1
    assert [call["status"] for call in recorded_calls(project)] == [1, 0, 7]


def test_copilot_patches_loads_its_own_rules_and_is_sent_back_once(project):
    rules = {
        ".claude/rules/sub/viewed.md": "---\npaths:\n  - lib/viewed.py\n---\n",
        ".claude/rules/catted.md": "---\npaths:\n  - lib/catted.py\n---\n",
        ".github/instructions/own.instructions.md": "---\napplyTo: lib/own.py\n---\n",
    }
    for number, (file, front) in enumerate(rules.items()):
        project.write(file, f"{front}Rule number {number} holds here.\n")
    for name in ("viewed", "catted", "own"):
        project.write(f"lib/{name}.py", "x = 1\n")
    project.dd("import")
    project.remember("file/new", paths=["lib/new.py"], check=NO_PRINT)
    project.remember("own/words", triggers=[{"on": ["prompt"], "keywords": ["print"]}])
    project.commit()
    project.dd("install", "--host", "copilot-cli")
    patch = codex.patch_of({"write": "lib/new.py", "content": "print(1)\n"})
    steps = [
        {"id": "viewed", "read": "lib/viewed.py"},
        {"id": "own", "read": "lib/own.py"},
        {"id": "catted", "run": "cat lib/catted.py; exit 7"},
        {"id": "patch", "name": "apply_patch", "input": patch},
    ]

    session = play("copilot-cli", project, "Tidy up.", steps, model="gpt-5.5")

    assert [heard(session, f"Rule number {number} holds here.") for number in range(3)] == [1] * 3
    said = ("Body of file/new.", "Log, do not print.", "Body of own/words.")
    assert [heard(session, text) for text in said] == [1, 1, 0]
    assert [call["status"] for call in recorded_calls(project)] == [0, 0, 7, 0]


def test_gemini_carries_text_past_an_error_and_a_large_read_and_its_turn_ends(project):
    project.write("lib/large.txt", f"{'word ' * 200}\n" * 100)
    project.write("lib/a.py")
    project.write("sub/GEMINI.md", "Its own rule holds here.\n")
    project.write("sub/a.py", "x = 1\n")
    project.dd("import")
    project.remember("file/missing", paths=["lib/missing.py"], check=NO_PRINT)
    project.remember("file/large", paths=["lib/large.txt"])
    project.write(".gemini/settings.json", "{}\n")
    project.commit()
    project.dd("install", "--host", "gemini-cli")
    steps = [
        {"id": "missing", "read": "lib/missing.py"},
        {"id": "large", "read": "lib/large.txt"},
        {"id": "print", "run": "echo 'print(1)' > lib/a.py; exit 7"},
        {"id": "own", "read": "sub/a.py"},
        {"text": "Done."},
        {"id": "continued", "run": "true"},  # After a call, its next stop looks like a first one.
    ]

    session = play("gemini-cli", project, "/dd-recall", steps)

    assert "deltadictum_core" in session.requests[0].text()
    said = (
        "Body of file/missing.",
        "Body of file/large.",
        "Log, do not print.",
        "Its own rule holds here.",
    )
    assert [heard(session, text) for text in said] == [1] * 4
    assert [call["status"] for call in recorded_calls(project)] == [1, 0, 7, 0, 0]


@pytest.mark.parametrize("host", ["copilot-cli", "gemini-cli"])
def test_a_removed_installation_blocks_nothing(project, tmp_path, host):
    project.remember(paths=["**"])
    copy = Copy(tmp_path / "it's a $HOME")
    copy.dd(project, "install", "--host", host)
    copy.dd(project, "install", "--host", "claude-code")
    shutil.rmtree(copy.folder)
    steps = [{"id": "touch", "run": "touch ran"}, {"text": "Done."}]

    session = play(host, project, "Work.", steps)

    assert (project.root / "ran").exists()
    assert len(session.requests) == 2


@pytest.mark.parametrize("host", [name for name in HARNESSES if HOSTS[name].team_file])
def test_a_teams_hooks_serve_a_fresh_clone_and_a_fresh_home(project, tmp_path, host):
    project.write("docs/read.md", "words\n")
    project.remember("docs/read", paths=["docs/*"])
    project.dd("install", "--team", "--host", host)
    project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", tmp_path / "teammate", git=False)
    folders = [str(Path(program).parent) for program in (sys.executable, shutil.which("node"))]
    path = ":".join([*folders, claude_code.SYSTEM_PATH])

    session = play(
        host, clone, "Read.", [{"id": "read", "read": "docs/read.md"}], env={"PATH": path}
    )

    assert heard(session, "Body of docs/read.") == 1
    assert len(recorded_calls(clone)) == 1
    assert clone.git("status", "--short") == ""


@pytest.mark.parametrize("command", ["echo not JSON", "exit 2", "echo null"])
def test_opencodes_plugin_lets_no_error_escape(project, command):
    node = shutil.which("node") or unavailable("node is not installed")
    handler = {"hooks": [{"command": command, "timeout": 60}]}
    project.write("dd.mjs", plugin_text("opencode.js", {"SessionStart": handler, "Other": handler}))
    driver = """
        const client = { session: { get: async () => ({ data: {} }) } };
        const hooks = await (await import("./dd.mjs")).DeltaDictum({ client, directory: "." });
        const output = { output: "result", message: {}, parts: [{ id: "p", text: "words" }] };
        for (const hook of Object.values(hooks)) {
          await hook({ sessionID: "s", callID: "c" }, output);
          await hook();
        }
        console.log(output.output, output.parts.length);
    """
    done = project.run([node, "--input-type=module", "-e", driver])
    assert (done.stdout, done.stderr) == ("result 1\n", "")
