"""Every command starts in a new Python. Most tests fork theirs, with the importing done."""

import re

import pytest

pytestmark = pytest.mark.live


def commands_in(help_text):
    """The names that a group's help lists below its options."""
    sections = help_text.partition("\nOptions:\n")[2].split("\n\n")[1:]
    listed = "\n".join(
        section for section in sections if not section.lstrip().startswith("Example")
    )
    return re.findall(r"^  ([a-z][a-z-]*)  +\S", listed, re.MULTILINE)


def test_every_command_starts_cold(project):
    waiting, started = [[]], []
    while waiting:
        words = waiting.pop()
        done = project.dd(*words, "--help", cold=True)
        assert done.stdout.startswith(" ".join(["Usage: deltadictum", *words]))
        assert done.stderr == ""
        started.append(" ".join(words))
        waiting += [[*words, name] for name in commands_in(done.stdout)]
    assert {"init", "compile", "ui", "lsp", "eval report"} <= set(started)
