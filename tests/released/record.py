"""Makes `fixtures/`. Only the release may run it: what it wrote is never edited or made again.

    python -m tests.released.record

Use the release's own `tests/support`, and a Python that has the release installed.
"""

import json
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import click

from tests.released import scenario
from tests.support.project import REPOSITORY, Project, memory_data
from tests.support.trials import Lab

EVERY_KEY = {
    "hold": True,
    "project_id": "shop",
    "triggers": [
        {"on": ["edit", "write"], "paths": ["src/**"], "symbols": ["total"], "not_paths": ["*.md"]},
        {"on": ["run"], "commands": ["make till"]},
        {"on": ["prompt", "search"], "keywords": ["till drawer"], "not": ["cash only"]},
    ],
    "check": {
        "paths": ["src/**"],
        "not_paths": ["src/old/**"],
        "if_content": r"float\(",
        "unless_content": "Decimal",
        "when": "edit",
        "severity": "error",
        "dialect": "javascript",
        "say": "Keep prices whole.",
        "examples": {"violates": ["float(a)", "float(b)"], "passes": "int(a)"},
    },
    "evidence": [
        {"type": "file", "path": "src/till.py", "lines": [1, 2], "summary": "The sum", "own": 1},
        {"type": "file", "path": "notes.txt"},
        {"type": "observation", "ref": "run-1", "summary": "A céntimo was lost"},
        {"type": "correction", "ref": "turn-2", "summary": "Whole numbers only"},
        {"type": "note", "summary": "From the till's manual"},
    ],
    "revisit_when": [
        {"kind": "date", "date": "2020-01-02", "description": "The contract ends"},
        {"kind": "file_changed", "path": "notes.txt", "description": "The notes change"},
        {"kind": "manual", "description": "A new till", "own": {"null": True}},
    ],
}
COMMAND_CHECK = {
    "on": ["run"],
    "if_command": "git push.*--force",
    "unless_command": "--force-with-lease",
    "when": "run",
    "say": "Do not force.",
    "examples": {"violates": "git push --force", "passes": "git push"},
}
TOGETHER_CHECK = {"paths": ["src/till.py"], "also_change": ["notes.txt"], "say": "Note it."}
RULE = "---\npaths:\n  - src/**\n---\n# The till\n\n{}\n"
TRIAL = "--suite suite --model m --condition none,dd --repetitions 1"
DECISIONS = """verify till/every-key; review till/every-key; dispute status/contested --why Doubt;
    archive status/archived --why Old; reject status/rejected --why No; accept status/revised;
    mute till/muted"""


def write(path, text):
    file = scenario.FIXTURES / re.sub(r"(^|/)\.", r"\1dot-", path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def write_json(path, value):
    write(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def make_store(project):
    def add(topic, *flags, **keys):
        data = memory_data(topic, paths=["src/till.py"], **keys)
        project.dd("add", "--file", "-", *flags, input=json.dumps(data))

    project.write("src/till.py", "def total(prices):\n    return float(sum(prices))\n")
    project.write("notes.txt", "First notes.\n")
    project.write(".claude/rules/round.md", RULE.format("Never round: the bank does it."))
    project.dd("init")
    project.dd("import")
    project.write(".claude/rules/tips.md", RULE.format("Tips go on a line of their own."))
    add("till/every-key", **EVERY_KEY)
    add("till/command-check", kind="procedure", check=COMMAND_CHECK)
    add("till/together-check", kind="failed_approach", check=TOGETHER_CHECK)
    add("till/muted", kind="fact")
    for name in ("contested", "archived", "superseded"):
        add(f"status/{name}", kind="decision")
    add("status/rejected", "--candidate")
    add("status/revised", "--candidate", "--replaces", "status/superseded")
    for decision in DECISIONS.split(";"):
        project.dd(*decision.split())
    old = (REPOSITORY / "tests/core/store/schema-8.json").read_text("utf-8")
    project.write(".dd/memories/schema-8.json", old)
    project.remember("till/by-hand", paths=["gone/**"])
    team = {"auto_accept": True, "delivery_limit": 6000, "retire": {"after_sessions": 5}}
    team |= {"capture": {"ask": True}, "min_version": "0.1.0", "project_id": "shop"}
    project.write(".dd/config.json", json.dumps(team, indent=2) + "\n")
    own = json.loads(project.read(".dd/local/settings.json")) | {"capture.ask": False}
    project.write(".dd/local/settings.json", json.dumps(own, indent=2) + "\n")
    project.commit()


def proposal(topic, body, **keys):
    data = memory_data(topic, paths=["src/till.py"], body=body, **keys)
    return json.dumps(data, indent=2) + "\n"


def use_inbox(project):
    cited = [{"type": "file", "path": "src/till.py", "summary": "The sum"}]
    project.write(".dd/inbox/a.json", proposal("status/candidate", "Call total() once a sale."))
    body = "The drawer jams when src/till.py is given an empty basket."
    project.write(".dd/inbox/b.json", proposal("status/unreviewed", body, evidence=cited))
    request = {"request": "archive", "target": "till/by-hand", "why": "The folder is gone."}
    project.write(".dd/inbox/c.json", json.dumps(request))
    scenario.play_turn(project, "claude-code", scenario.HOOK_FILES["claude-code"])
    body = "Receipts from src/till.py must fit 32 columns, or the printer cuts them."
    project.write(".dd/inbox/waiting.json", proposal("inbox/waiting", body, evidence=cited))
    project.write("notes.txt", "Later notes.\n")


def make_trial(project):
    lab = Lab(project)
    lab.plan({"result": None})
    project.dd("eval", "run", *shlex.split(TRIAL))
    project.dd("eval", "run", "--recheck")
    questions = ("requirement:2", "tested", "scoped", "conventions")
    lab.plan(answer=json.dumps({key: {"reason": "So.", "met": True} for key in questions}))
    project.dd("eval", "judge", "--model", "j")
    packet = Path(project.dd_json("eval", "audit")["packets"][0]).stem
    override = f'[[override]]\npacket = "{packet}"\nquestion = "tested"\nmet = false\n'
    project.write("dd-audit/overrides.toml", override + 'reason = "No test."\n')
    project.dd("eval", "audit", "--apply", "dd-audit/overrides.toml")
    project.dd("eval", "calibrate", "dd-results")


def keep_hook_file(project, folder, path):
    text = re.sub(f"{re.escape(sys.executable)}3?", "@PYTHON@", project.read(path))
    write(f"{folder}/{path}", re.sub(r"sys\.path\+=\[.*?\];", "sys.path+=[@FOLDERS@];", text))


def keep_project(project):
    listed = project.git("ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    for path in [*listed, ".dd/local/settings.json", ".dd/inbox/waiting.json"]:
        if not path.startswith("dd-audit/"):
            write(f"project/{path}", project.read(path).replace(project.root.as_posix(), "."))


def options_of(command, words=()):
    """Each command's flags, with `=x` where one takes a value, and the values to choose from."""
    context = click.Context(command)
    flags = [
        name if param.is_flag else f"{name}=x"
        for param in command.params
        if isinstance(param, click.Option)
        for name in (*param.opts, *param.secondary_opts)
    ]
    choices = [each for param in command.params for each in getattr(param.type, "choices", ())]
    found = {" ".join(words): {"flags": " ".join(flags), "choices": " ".join(choices)}}
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= options_of(command.get_command(context, name), (*words, name))
    return found


def record(folder):
    from deltadictum_core.cli.app import app

    shutil.rmtree(scenario.FIXTURES, ignore_errors=True)
    write_json("commands.json", options_of(app))
    project = Project(folder / "made", folder / "home", opted_in=False)
    make_store(project)
    for host, path in scenario.HOOK_FILES.items():
        project.dd("install", "--host", host)
        keep_hook_file(project, "installed", path)
    use_inbox(project)
    make_trial(project)
    keep_project(project)
    project.git("add", "--force", scenario.HOOK_FILES["codex"])
    project.dd("install", "--host", "codex")
    for path in (scenario.HOOK_FILES["codex"], scenario.CODEX_SCRIPT):
        keep_hook_file(project, "installed-tracked", path)

    project = Project(folder / "restored", folder / "other-home")
    Lab(project)
    scenario.restore(project)
    ids = [each["id"] for each in project.dd_json("list", "--all")]
    write_json("memories.json", {id: scenario.answer(project, f"show {id}")[1] for id in ids})
    answers = {command: scenario.answer(project, command) for command in scenario.COMMANDS}
    write_json("report.json", json.loads(project.read("dd-results/report.json")))
    keys = {
        command: {"status": status, "keys": " ".join(sorted(scenario.key_paths(output)))}
        for command, (status, output) in answers.items()
    }
    write_json("json-keys.json", keys)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
