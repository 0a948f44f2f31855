"""What holds for every command: help, errors, colour, pipes and completion."""

import os
import shlex
import signal
import subprocess
import sys

import click
import pytest

from deltadictum_core import extensions
from deltadictum_core.cli.app import CORE_COMMANDS, app
from deltadictum_eval.cli import SUBCOMMANDS
from tests.support.project import DELTADICTUM, REPOSITORY, Project

NAMES = [name for section in CORE_COMMANDS.values() for name in section]
OTHERS = [name for package in extensions.PACKAGES for name in package.commands if name != "eval"]
EVERY_COMMAND = [*NAMES, *OTHERS, *(f"eval {name}" for name in SUBCOMMANDS)]
EVERY_COMMAND += [f"pack {name}" for name in ("add", "update", "list", "remove", "off", "on")]
NOT_REPORTING = {"pack", "init", "edit", "ui", "lsp", "completion", "eval init"}


def run_after(project, preamble, *args, **options):
    script = f"import sys\n{preamble}\nfrom deltadictum_core.cli import main\nmain()"
    return project.run([sys.executable, "-c", script, *args], **options)


@pytest.mark.parametrize("name", EVERY_COMMAND)
def test_every_command_has_examples_json_and_a_place_in_the_manual(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("draft", "dd-results"):
        (tmp_path / folder).mkdir()
    (tmp_path / "CLAUDE.md").touch()
    command, start = app, ["deltadictum", *name.split()]
    for word in name.split():
        command = command.get_command(click.Context(command), word)
    lines = command.epilog.replace("\\\n", " ").splitlines()[2:]
    assert lines
    for line in lines:
        words = shlex.split(line.partition(" >")[0])
        assert words[: len(start)] == start
        command.make_context(name, words[len(start) :])
    assert max(map(len, command.epilog.splitlines())) <= 78
    takes_json = any("--json" in parameter.opts for parameter in command.params)
    assert takes_json == (name not in NOT_REPORTING)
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
        (["add", "--file", "absent.toml"], 1, "`absent.toml`: No such file or directory. Correct"),
        (["help"], 2, "Did you mean `--help`?"),
        (["completion"], 2, "fish. See"),
        (["eval", "run", "--resume"], 2, "no trial to resume"),
    ],
)
def test_an_expected_error_is_one_line(project, args, code, said):
    done = project.dd(*args, code=code)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert said in done.stderr


@pytest.mark.parametrize(
    "args", ["demo", "eval init", "eval prove", "eval bench", "eval run --model m"]
)
def test_a_command_that_needs_git_says_so(project, args):
    done = project.dd(*args.split(), code=1, env={"PATH": str(project.home)})
    assert done.stderr == "error: This command needs git, and there is none on PATH: install it.\n"


def test_init_says_why_git_is_of_no_use(project):
    assert "no git on PATH" in project.dd("init", env={"PATH": str(project.home)}).stderr
    project.write(".git/HEAD", "damaged")
    assert "`git status` says why" in project.dd("init").stderr


def test_a_terminal_wraps_a_tables_last_column_and_loses_no_word(project):
    project.remember("a/b", title="word " * 20 + "end")
    lines = project.dd("list", env={"FORCE_COLOR": "1", "COLUMNS": "60"}).stdout.splitlines()
    assert lines[-1] == " " * 13 + "word word end"
    assert len(project.dd("list", env={"COLUMNS": "60"}).stdout.splitlines()) == 2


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


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_ends_the_language_server(project):
    def hear_ctrl_c():  # A shell's background job ignores it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "preexec_fn": hear_ctrl_c}
    with subprocess.Popen([*DELTADICTUM, "lsp"], cwd=project.root, env=project.env, **pipes) as lsp:
        request = b'{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}'
        lsp.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(request), request))
        lsp.stdin.flush()
        assert lsp.stdout.readline().startswith(b"Content-")
        lsp.send_signal(signal.SIGINT)
        assert lsp.wait(60) == -signal.SIGINT


def test_ctrl_c_while_dd_loads_is_quiet(project):
    interrupt = (
        "class Stop:\n def find_spec(name, *_):\n  if name == 'click': raise KeyboardInterrupt"
    )
    done = run_after(project, f"{interrupt}\nsys.meta_path.insert(0, Stop)", "list")
    assert (done.returncode, done.stderr) == (130, "")


def test_import_does_not_list_what_export_wrote(project):
    project.remember()
    project.dd("export", "--format", "cursor")
    assert project.dd("import").stdout.startswith("No rule files")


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
     ("accept d", ["db/new"]), ("add --kind de", ["decision"]),
     ("eval re", ["replay", "report"])],
)  # fmt: skip
def test_completion(project, typed, offered):
    project.remember("db/live")
    project.remember("db/new", status="candidate")
    words = {"COMP_WORDS": f"deltadictum {typed}", "COMP_CWORD": str(len(typed.split()))}
    said = project.dd(env=words | {"_DELTADICTUM_COMPLETE": "bash_complete"}).stdout
    assert said.split() == [f"plain,{word}" for word in offered]


def test_the_completion_script_asks_the_command(project):
    script = project.dd("completion", "zsh").stdout
    assert script.startswith("#compdef deltadictum\n")
    assert script.index("compinit") < script.index("_DELTADICTUM_COMPLETE=zsh_complete")
