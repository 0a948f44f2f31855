"""The shell reader: any text as a command, and the same text as quoted data."""

import shlex
from contextlib import suppress

from deltadictum_core.machine.paths import absolute
from deltadictum_core.shell.prose import blank_prose
from deltadictum_core.shell.reader import Shell
from deltadictum_core.shell.steps import MAX_EVENTS, UNKNOWN
from deltadictum_core.shell.syntax import Unreadable
from tests.core.shell.support import TREE, events_of
from tests.core.shell.test_files import TABLE

SEEDS = [
    *TABLE,
    "f() { cat $1; }; for a in {1..3} src/*.py; do f ${a%.py}; done",
    "case $x in a|b) printf '%5s\\x41\\n' $'\\u00e9' > a;; esac",
    "git commit -m \"$(cat <<-'E'\n\tprose\n\tE\n)\" # why",
    "python -c \"open('a', 'w')\" | xargs -I{} sh -c 'sed -i s/a/b/ {}'",
    "find . -name '*.py' -exec rm {} + && env -S 'ssh host cat a' <(ls)",
]
WORDS = [*"'\"`\\$(){}[]<>|&;#*?~=-\n²é", "$(", "${", "$'", "<<", "<<<", "..", "--", "\\U", "%"]
FINDINGS = []


def check(data):
    text = data.decode("utf-8", "replace")
    _is_read_without_the_safety_net(text)
    _blanking_only_puts_spaces(text)
    if UNKNOWN not in text:
        _quoted_text_is_only_data(text)


def _is_read_without_the_safety_net(command):
    shell = Shell("/p", TREE)
    with suppress(Unreadable):
        shell.read(command)
    assert len(shell.effects.events) <= MAX_EVENTS
    for event in shell.effects.events.values():
        assert event.kind in ("read", "search", "edit", "write")
        assert event.path == absolute(event.path, "/elsewhere")
        assert UNKNOWN not in event.path + event.text


def _blanking_only_puts_spaces(command):
    pairs = zip(command, blank_prose(command), strict=True)
    assert all(new == old or (new == " " and old != "\n") for old, new in pairs)


def _quoted_text_is_only_data(text):
    escaped = "".join(f"\\{char}" if char in '\\$`"' else char for char in text)
    commands = [f"cat > new <<< {shlex.quote(text)}", f'cat > new <<< "{escaped}"']
    if "END" not in text:
        commands.append(f"cat > new <<'END'\n{text}\nEND")
    for command in commands:
        write, run = events_of(command)
        assert (write.path, write.change.content, run.kind) == ("/p/new", f"{text}\n", "run")
