"""The manual's examples are run, and its commands and links are checked."""

import itertools
import re
import shlex
import sys
import tomllib
from pathlib import Path

import click
import pytest

from deltadictum_core.cli.app import app
from tests.core.checks.samples import NO_PRINT
from tests.support.marks import needs_ast_grep
from tests.support.project import REPOSITORY, Project

PAGES = sorted(
    [
        REPOSITORY / "README.md",
        *REPOSITORY.glob("docs/*.md"),
        *REPOSITORY.glob("packages/*/README.md"),
    ]
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: str(p.relative_to(REPOSITORY)))
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    found = FENCE.findall(page.read_text("utf-8"))
    return [(language, text) for language, text in found if language in languages]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def exchanges(text):
    """Each command of a console block, with the lines that it is said to print."""
    for exchange in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *lines = exchange.splitlines()
        yield command, [line for line in lines if line.strip()]


@pytest.fixture
def reader(tmp_path):
    """The small project that the manual's examples take place in."""
    project = Project(tmp_path / "shop", tmp_path / "home", opted_in=False)
    project.env["PATH"] = f"{Path(sys.executable).parent}:{project.env['PATH']}"
    project.write("src/billing/invoice.py", "def total(lines):\n    return sum(lines)\n")
    project.write("tests/test_store.py", "def test_nothing():\n    pass\n")
    project.commit()
    return project


def follow(project, page):
    """Save the files that a page shows and run its commands, in order."""
    ran = 0
    for language, text in blocks(page, "toml", "console"):
        if named := re.match(r"# (\.dd/\S+)\n", text):
            project.write(named[1], text)
        for command, lines in exchanges(text) if language == "console" else ():
            done = project.run(["sh", "-c", command])
            for line in lines:
                pattern = ".*".join(map(re.escape, line.split("...")))
                assert re.search(f"^{pattern}", done.stdout, re.MULTILINE), (command, line, done)
            ran += 1
    assert ran


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "name", ["getting-started", "writing-memories", "commands", "checks", "teams"]
)
def test_a_reader_who_follows_a_page_sees_what_it_shows(reader, name):
    if name != "getting-started":
        reader.dd("init")
    page = REPOSITORY / f"docs/{name}.md"
    if name == "teams":
        style = Project(reader.root.parent / "house-style", reader.home)
        style.remember("git/small-commits", title="Keep commits small")
        style.remember("style/no-print", title="Log, do not print", check=NO_PRINT)
        style.commit()
    if name in ("commands", "checks"):
        first_check = blocks(REPOSITORY / "docs/checks.md", "toml")[0][1]
        reader.remember(
            title="Close stores in tests",
            body="An open store hangs the run on Windows.",
            **tomllib.loads(first_check),
        )
        reader.write(
            "tests/test_store.py", "\n" * 10 + "def test_it():\n    store = open_store()\n"
        )
    follow(reader, page)


@pytest.mark.parametrize("name", ["memory-format", "checks"])
@needs_ast_grep
def test_every_memory_and_check_shown_is_sound(project, name):
    shown = [tomllib.loads(text) for _, text in blocks(REPOSITORY / f"docs/{name}.md", "toml")]
    for number, keys in enumerate(shown):
        project.remember(**{"topic": f"shown/example-{number}"} | keys)
    project.dd("lint")
    assert len(project.dd_json("list")) == len(shown) > 0


def commands_of(page):
    fenced = "\n".join(text for _, text in blocks(page, "sh", "console", "yaml"))
    lines = re.findall(r"^[ $-]*(?:run: )?(deltadictum .*)", fenced.replace("\\\n", " "), re.M)
    return lines + re.findall(r"`(deltadictum [^`]+)`", prose(page))


@each_page
def test_every_command_and_option_named_exists(page):
    for line in commands_of(page):
        words, command = shlex.split(line, comments=True)[1:], app
        words = list(itertools.takewhile(lambda word: word[:1] not in "|>&;", words))
        while isinstance(command, click.Group) and words and words[0].islower():
            if words[0].startswith("-"):
                break
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        known = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        flags = {word.partition("=")[0] for word in words if word.startswith("--")}
        assert flags <= known | {"--help"}, line


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), target


@each_page
def test_nothing_asks_an_index_for_one_of_our_names(page):
    installs = re.findall(
        r"(?:pipx?|uv tool|uv pip) (?:install|run) [^`\n#]*|uvx [^`\n#]*", page.read_text("utf-8")
    )
    for line in installs:
        assert not re.search(r"""[ "'](deltadictum|dd-)[\w\[\]-]*(["' ]|$)""", line), line


def test_the_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text("utf-8")
    assert [p.name for p in REPOSITORY.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []
