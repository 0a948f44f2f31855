import random

import pytest

from deltadictum_core.shell.prose import blank_prose
from deltadictum_core.shell.reader import Shell
from tests.core.shell.support import TREE, events_of, summary
from tests.core.shell.test_files import TABLE

PIECES = [*"'\"`\\$(){}[]<>|&;#*?~=-\n\0\1é\ud800", "$(", "${", "<<", "''", "--", "$'"]


def mangled_commands(seed, count):
    chance = random.Random(seed)
    samples = list(TABLE)
    words = " ".join(samples).split(" ")
    for _ in range(count):
        parts = chance.choice(samples).split(" ")
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(parts) + 1)
            piece = chance.choice(chance.choice([PIECES, words, [""]]))
            parts[at : at + chance.randint(0, 2)] = [piece + chance.choice(["", *PIECES])] * (
                chance.random() < 0.8
            )
        yield " ".join(parts)


def test_no_mangled_command_needs_the_readers_safety_net():
    for command in mangled_commands(seed=1, count=3000):
        Shell("/p", TREE).read(command)
        events = events_of(command)
        assert sum(event.kind == "run" for event in events) <= 1, command
        assert all(event.path.startswith("/") != (event.kind == "run") for event in events), command


def test_blanking_only_ever_puts_spaces_and_keeps_lines():
    for command in mangled_commands(seed=2, count=3000):
        pairs = zip(command, blank_prose(command), strict=True)
        assert all(new == old or (new == " " and old != "\n") for old, new in pairs), command


@pytest.mark.parametrize(
    "command",
    [
        "$(" * 5000,
        "sudo " * 5000 + "make",
        "a=xx; " + "a=$a$a; " * 100,
        "make " + "{a,b}" * 100,
        "for a in {1..999}; do " * 9 + "make; " + "done; " * 9,
        "a='eval $a; eval $a'; eval $a",
    ],
    ids=["nesting", "wrappers", "doubling", "braces", "loops", "recursion"],
)
def test_a_command_that_would_explode_is_just_a_run(command):
    assert summary(command) == ["run"]
    assert len(blank_prose(command)) == len(command)


def test_a_huge_heredoc_is_read_whole():
    body = "x = '$(not run)'\n" * 500_000
    write, _ = events_of(f"cat > a <<'EOF'\n{body}EOF")
    assert write.change.content == body


def test_a_heredoc_full_of_its_delimiter_still_ends_at_the_right_line():
    write, read, _ = events_of("cat > a <<-E\n" + "\t\tEE\n" * 6000 + "\tE\ncat b")
    assert (write.text, read.path) == ("EE\n" * 6000, "/p/b")
