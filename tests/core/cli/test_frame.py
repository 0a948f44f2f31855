"""What holds for every command: help, errors, colour, pipes and completion."""

import os
import shlex
import subprocess
import sys

import click
import pytest

from deltadictum_core import extensions
from deltadictum_core.cli.app import CORE_COMMANDS, app
from tests.support.project import DELTADICTUM, REPOSITORY, Project

NAMES = [name for section in CORE_COMMANDS.values() for name in section]


def run_after(project, preamble, *args, **options):
    script = f"import sys\n{preamble}\nfrom deltadictum_core.cli import main\nmain()"
    return project.run([sys.executable, "-c", script, *args], **options)


@pytest.mark.parametrize("name", NAMES)
def test_every_command_has_examples_that_parse_and_a_place_in_the_manual(name):
    command = app.get_command(click.Context(app), name)
    lines = command.epilog.replace("\\\n", " ").splitlines()[2:]
    assert lines
    for line in lines:
        words = shlex.split(line.partition(" >")[0])
        assert words[:2] == ["deltadictum", name]
        command.make_context(name, words[2:])
    assert f"`{name}" in (REPOSITORY / "docs/commands.md").read_text("utf-8")


def test_help_names_every_command_without_importing_any(project):
    report = "import atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    done = run_after(project, report, "--help")
    for name in [*NAMES, "install", "ui", "lsp", "eval"]:
        assert f"\n  {name} " in done.stdout
    assert not {"rich", "attrs", "cattrs", "deltadictum_hooks"} & set(done.stderr.split())


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        (["shw"], 2, "Did you mean `show`?"),
        (["list", "--bogus"], 2, "See `deltadictum list --help`."),
        (["explain"], 2, "--read"),
        (["show", "no/such"], 1, "deltadictum list --all"),
        (["add", "--file", "absent.toml"], 1, "absent.toml"),
    ],
)
def test_an_expected_error_is_one_line(project, args, code, said):
    done = project.dd(*args, code=code)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert said in done.stderr


def test_outside_a_project_the_fix_is_init(tmp_path):
    outside = Project(tmp_path / "plain", tmp_path / "home", opted_in=False)
    assert "run `deltadictum init`" in outside.dd("list", code=1).stderr
    assert not (outside.root / ".dd").exists()


def test_a_bug_goes_to_a_log(project, tmp_path):
    broken = "from deltadictum_core.store.store import Store; Store.load = lambda self: 1 / 0"
    done = run_after(project, broken, "list", env={"TMPDIR": str(tmp_path)})
    (log,) = tmp_path.glob("deltadictum-bug-*.log")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert str(log) in done.stderr
    assert "Traceback" in log.read_text("utf-8")


def test_an_absent_package_is_named_by_its_folder(project):
    done = run_after(project, "sys.modules['deltadictum_lsp'] = None", "lsp")
    assert done.returncode == 1
    assert "./packages/dd-core ./packages/dd-lsp" in done.stderr


def test_the_bundle_beside_a_member_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(extensions, "__file__", str(tmp_path / "deltadictum_core/extensions.py"))
    (tmp_path / "deltadictum_hooks-0.1.0.dist-info").mkdir()
    assert extensions.overlap_diagnosis() is None
    (tmp_path / "deltadictum-0.1.0.dist-info").mkdir()
    assert "pip uninstall deltadictum deltadictum-hooks" in extensions.overlap_diagnosis().fix


def test_colour_is_for_terminals_that_want_it(project):
    project.remember()
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm"}
    assert "\x1b[" in project.dd("list", env=terminal).stdout
    assert "\x1b" not in project.dd("list", env=terminal | {"NO_COLOR": "1"}).stdout
    assert "\x1b" not in project.dd("list").stdout


@pytest.mark.parametrize(
    "args", [["list"], ["show", "a/b"], ["recall", "日本語"], ["explain", "--read", "tests/a.py"]]
)
def test_a_memory_stays_text_in_any_locale(project, args):
    project.remember("a/b", title="[red]日本語 🎉 \x1b[2J\x9b", body="\x1b]0;title\x07 [/x]")
    said = project.dd(*args, env={"LANG": "C.UTF-8", "PYTHONIOENCODING": "ascii"}).stdout
    assert "[red]日本語 🎉 \\x1b[2J\\x9b" in said
    assert not {"\x1b", "\x07", "\x9b"} & set(said)


@pytest.mark.parametrize("args", [["list"], ["show", "testing/close-stores"]])
def test_a_closed_pipe_is_quiet(project, args):
    project.remember()
    reading, writing = os.pipe()
    os.close(reading)
    options = {"cwd": project.root, "env": project.env, "stderr": subprocess.PIPE}
    done = subprocess.run([*DELTADICTUM, *args], stdout=writing, check=False, **options)
    os.close(writing)
    assert done.stderr == b""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("re", ["recall", "review", "reject", "restore"]), ("show d", ["db/live", "db/new"]),
     ("accept d", ["db/new"]), ("add --kind de", ["decision"])],
)  # fmt: skip
def test_completion(project, typed, offered):
    project.remember("db/live")
    project.remember("db/new", status="candidate")
    words = {"COMP_WORDS": f"deltadictum {typed}", "COMP_CWORD": str(len(typed.split()))}
    said = project.dd(env=words | {"_DELTADICTUM_COMPLETE": "bash_complete"}).stdout
    assert said.split() == [f"plain,{word}" for word in offered]


def test_the_completion_script_asks_the_command(project):
    assert "_DELTADICTUM_COMPLETE=zsh_complete" in project.dd("completion", "zsh").stdout
