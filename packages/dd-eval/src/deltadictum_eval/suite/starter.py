"""`deltadictum eval init`: a suite for the repository at hand, with one task to copy."""

import os
import re
import shlex
from pathlib import Path

import click

from deltadictum_core.api import output
from deltadictum_core.api.git import git_text, top_level
from deltadictum_core.api.model import toml_value
from deltadictum_core.api.output import examples, find_project, require_git, working_folder
from deltadictum_core.api.system import DDError

_SUITE_COMMANDS = {
    "package.json": "npm test",
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "pyproject.toml": "python -m pytest",
    "setup.py": "python -m pytest",
    "Makefile": "make test",
}
_PROJECT = """\
# Paths are relative to this file. Clones leave out .dd/ and this suite.
repository = {repository}
commit = "{commit}"
memories_folder = {memories}

# guide = ["CLAUDE.md"]     # compare this guide as it is with what `adopt` makes of it

# {advice}
suite = {suite}
# lint = "ruff check ."
# setup = ["npm ci"]        # runs in each fresh clone
# flaky = ["*test_timing*"] # failures that never count
# pass_env = ["HOME"]       # the suite and checks otherwise get little more than PATH
"""
_TASK = """\
# One file a task; its name is the task's id. Replace this one with a real request.
project = "{project}"
situation = "no memory applies"
prompt = "Add a file HELLO.txt that says hello."

# A control needs no memory. For a memory task, replace this line with the one below it.
control = true
# key_memories = ["area/topic"]

[[requirements]]
text = "HELLO.txt says hello."
decided_by = "check" # without this, the judge decides

# Hidden from the agent: was the request carried out? Use `command`, `python` or `node`.
[check]
python = '''
assert "hello" in open("HELLO.txt").read().lower()
'''

[correct]
files = {{ "HELLO.txt" = "hello\\n" }}

# For a memory task: a check of what the memory asks for, and a solution that it catches.
# [memory_check]
# unchanged = ["vendor"]
#
# [[naive.edits]]
# path = "vendor/library.py"
# old = "the text to replace"
# new = "its replacement"
"""


@click.command("init", epilog=examples("eval init", "eval init evals --suite-command 'make check'"))
@click.argument("folder", default="dd-suite", type=click.Path(path_type=Path))
@click.option("--suite-command", metavar="COMMAND", help="What runs the tests. Default: a guess.")
def init_command(folder: Path, suite_command: str | None) -> None:
    """Start a suite of tasks for this repository, in FOLDER (default: dd-suite)."""
    require_git()
    top = top_level(working_folder())
    commit = git_text(top, "rev-parse", "--verify", "-q", "HEAD") if top else ""
    if not top or not commit:
        raise DDError("A suite starts from a commit: run this in a git repository that has one.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DDError(f"{folder} already exists: name a new or empty folder.")
    _write_suite(folder.resolve(), Path(top).resolve(), commit, suite_command)
    output.done(f"Started a suite in {folder}, at commit {commit[:12]}.")
    output.say(f"Check the test command in {folder / 'projects'}, and add to {folder / 'tasks'}.")
    output.next_step("Then", f"deltadictum eval prove --suite {shlex.quote(str(folder))}")


def _write_suite(folder: Path, root: Path, commit: str, suite: str | None) -> None:
    name = re.sub(r"[^\w-]+", "-", root.name).strip("-") or "project"
    home = folder / "projects" / name
    memories = (find_project() or root).resolve() / ".dd/memories"
    files = {}
    if not memories.is_dir():
        memories = home / "memories"
        files[memories / ".gitkeep"] = ""
    suite = suite or next(
        (it for file, it in _SUITE_COMMANDS.items() if (root / file).exists()), ""
    )
    files[folder / "suite.toml"] = f'name = "{name}"\ndescription = ""\n'
    files[folder / "tasks/example.toml"] = _TASK.format(project=name)
    files[home / "project.toml"] = _PROJECT.format(
        repository=_seen_from(home, root),
        commit=commit,
        memories=_seen_from(home, memories),
        advice="What runs the tests." if suite else "Replace this with what runs the tests.",
        suite=toml_value(suite or "git diff --check"),
    )
    for file, text in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")


def _seen_from(home: Path, path: Path) -> str:
    same_drive = home.drive == path.drive
    return toml_value(Path(os.path.relpath(path, home) if same_drive else path).as_posix())
