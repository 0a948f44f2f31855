"""The PowerShell reader: any text as a command, and the same text as quoted data."""

from contextlib import suppress

from deltadictum_core.events import PowerShellLine
from deltadictum_core.machine.paths import absolute
from deltadictum_core.shell.powershell.reader import PowerShell
from deltadictum_core.shell.prose import blank_prose
from deltadictum_core.shell.reader import Shell
from deltadictum_core.shell.steps import MAX_EVENTS, UNKNOWN
from deltadictum_core.shell.syntax import Unreadable
from tests.core.shell.powershell_cases import CHANGES
from tests.core.shell.test_powershell import SAME, TREE, events_of

SEEDS = [
    *CHANGES,
    *SAME,
    'cmd /c "del /q a"; Start-Process git -Args a,b -Wo src; git --% "a b" c',
    "class A { [int]$b }; pwsh { gc a }; 'gc a' > s.ps1; ./s.ps1; pwsh -f s.ps1",
    '$a, $b = 1, 2; $a += "`u{e9}"; [void]$a.b[0].c(1, 2).Where{ $_ }; iwr u -OutFile a',
    "Split-Path -Leaf a/b | Out-String; gci | select -exp FullName | kill; return 1",
]
WORDS = [
    *"'\"`\\$(){}[]<>|&;#*?~=-,.:@%\n\r\0\u201c",
    "$(",
    "@{",
    "@'\n",
    '\n"@',
    "::",
    "''",
    " @() ",
]
FINDINGS = []


def check(data):
    text = data.decode("utf-8", "replace")
    _is_read_without_the_safety_net(text)
    pairs = zip(text, blank_prose(PowerShellLine(text)), strict=True)
    assert all(new == old or (new == " " and old != "\n") for old, new in pairs)
    if UNKNOWN not in text:
        _quoted_text_is_only_data(text)


def _is_read_without_the_safety_net(command):
    shell = Shell("/p", TREE)
    with suppress(Unreadable):
        PowerShell(shell).read(command)
    assert len(shell.effects.events) <= MAX_EVENTS
    assert all(step.words and all(step.layers) for step in shell.steps if step.layers)
    for event in shell.effects.events.values():
        assert event.kind in ("read", "search", "edit", "write")
        assert event.path == absolute(event.path, "/elsewhere")
        assert UNKNOWN not in event.path + event.text


def _quoted_text_is_only_data(text):
    single = "".join(char * 2 if char in "'\u2018\u2019\u201a\u201b" else char for char in text)
    double = "".join(f"`{char}" if char in '`$"\u201c\u201d\u201e' else char for char in text)
    for command in (f"Set-Content new '{single}'", f'"{double}" > new'):
        write, run = events_of(command)
        assert (write.path, write.change.content, run.kind) == ("/p/new", f"{text}\n", "run")
