import pytest

from deltadictum_core.events import Call, Outcome, PowerShellLine
from deltadictum_core.failures import failure_events
from deltadictum_core.shell.listed_tree import ListedTree
from deltadictum_core.shell.prose import blank_prose
from deltadictum_core.shell.reader import read_command, simple_commands
from tests.core.shell.powershell_cases import CHANGES, FILES

TREE = ListedTree("/p", FILES)
# Each command, and one for a POSIX shell that makes the same events.
SAME = {
    r"Get-Content -Raw src\a.py": "cat src/a.py",
    r"gc -Tail 5 .\src\*.py | select -First 2": "cat src/a.py src/b.py",
    "type 'my docs/x y.md', x.log": "cat 'my docs/x y.md' x.log",
    "cat -n x.log": "cat x.log",
    "$l = Get-Content x.log; $l[10..20]; (gc src/a.py).Count": "cat x.log src/a.py",
    "$i = 0; gc x.log | % { $i++; if ($i -le 9) { '{0,4}: {1}' -f $i, $_ } }": "cat x.log",
    "[IO.File]::ReadAllLines('x.log'); Import-Csv src/a.py": "cat x.log src/a.py",
    r"Select-String -Path src\a.py -Pattern 'a\.b' -Context 2,3": r"grep 'a\.b' src/a.py",
    "sls one,two x.log": "grep -e one -e two x.log",
    "gc x.log | sls one": "cat x.log",
    "dir src; ls -la 'my docs'": "ls src 'my docs'",
    "gci src -r -Filter *.py | ? Length -gt 0 | sls x": "find src -name '*.py' | xargs grep x",
    r"rg.exe -n a\.b src\mail -g *.py": r"rg 'a\.b' src/mail",
    "Test-Path x.log; Get-Command git | Format-List; Get-Location": "true",
    "Get-Content $unknown; gc HKLM:/Software; gc Env:PATH": "true",
}


def events_of(command, cwd="/p", tree=TREE):
    return read_command(PowerShellLine(command), cwd, tree)


def layers_of(command):
    steps = simple_commands(PowerShellLine(command), "/p", TREE)
    return [" ".join(layer) for step in steps for layer in step.layers]


def facts(events):
    return sorted((event.kind, event.path, event.text) for event in events)


@pytest.mark.parametrize("command", SAME)
def test_looking_makes_the_events_that_it_makes_in_a_posix_shell(command):
    assert facts(events_of(command)) == facts(read_command(SAME[command], "/p", TREE))


@pytest.mark.parametrize("command", CHANGES)
def test_a_change_names_its_files_and_their_new_text(command):
    changes = [event for event in events_of(command) if event.kind in ("edit", "write")]
    found = {it.path[3:]: it.change for it in changes if not TREE.is_folder(it.path)}

    assert found.keys() == CHANGES[command].keys()
    for path, text in CHANGES[command].items():
        after = found[path] and found[path].apply("old\n" if path in FILES else "")
        assert after == (None if text is ... else text)


@pytest.mark.parametrize(
    ("command", "layers"),
    [
        (r"RD -r -FO out\a", ["Remove-Item -Recurse -Force out/a", "rm -r -f out/a"]),
        (r"& 'C:\Program Files\Git\Git.exe' commit -m 'no push'", ["git commit -m"]),
        ("$env:CI = 1; npm.cmd run lint", ["npm run lint", "lint"]),
        (
            r".\.venv\Scripts\python.exe -m pytest t\a.py",
            ["python -m pytest t/a.py", "pytest t/a.py"],
        ),
        (r".\gradlew.bat test -Dx:y --tags=a,b", ["gradlew test -Dx:y --tags=a,b"]),
        ("git --% log $x;y", ["git log $x;y"]),
        ('cmd /c "rd /s /q out"', ["cmd /c", "Remove-Item -Recurse out", "rm -r out"]),
        ("Start-Process git 'push -f' -Wait", ["Start-Process git push -f -Wait", "git push -f"]),
        ("Set-Content a 'git push'", ["Set-Content a", "tee a"]),
    ],
)
def test_commands_are_named_in_full_and_as_a_posix_shell_has_them(command, layers):
    assert layers_of(command) == layers


def test_sc_writes_a_file_unless_it_controls_a_service():
    events = events_of("sc query spooler; sc n.txt hello")

    assert [(it.kind, it.path) for it in events if it.path] == [("write", "/p/n.txt")]


def test_drive_letters_and_shares():
    command = (
        r"gc d:\x\a.py, ..\b.py, \\host\share\c.py; Set-Location E:\y; git show HEAD -- m\d.py"
    )

    paths = {event.path for event in events_of(command, "C:/p/src") if event.path}

    assert paths == {"D:/x/a.py", "C:/p/b.py", "//host/share/c.py", "E:/y/m/d.py"}


@pytest.mark.parametrize(
    "line",
    [
        r"pwsh -NoProfile -Command 'cd src; gc .\a.py'; cat x.log",
        "powershell.exe -ExecutionPolicy Bypass Get-Content src/a.py,x.log",
        "pwsh -c - <<'END'\ngc src\\a.py, x.log\nEND",
        "sudo pwsh -c \"bash -c 'cat src/a.py'; gc x.log\"",
    ],
)
def test_powershell_inside_a_posix_line(line):
    assert facts(read_command(line, "/p", TREE)) == [
        ("read", "/p/src/a.py", ""),
        ("read", "/p/x.log", ""),
    ]


@pytest.mark.parametrize(
    "command",
    [
        "git push; Remove-Item x.log 'open",
        "git push; ri x.log; if (",
        "git push; " + "(" * 5000,
        "git push; " + "$a = " * 5000 + "1",
        "git push; $a" + ".b" * 5000,
        "git push; $a = 'xx'; " + "$a = $a + $a; " * 200,
        "git push; $a = 1,2; " + "$a = $a,$a; " * 200,
        "git push; $a = 'iex $a; iex $a'; iex $a",
        "git push; function f { f; f }; f; " + "a " * 500_000,
        "git push; Invoke-Command -ComputerName far { ri /p/x.log }",
    ],
    ids=lambda command: command[10:40],
)
def test_what_cannot_be_followed_still_gives_its_commands(command):
    [run] = events_of(command)

    assert run.kind == "run"
    assert ["git", "push"] in run.commands
    assert len(blank_prose(PowerShellLine(command))) == len(command)


@pytest.mark.parametrize(
    "command",
    [
        "Write-Host 'PROSE' -NoNewline; CODE # PROSE",
        '<# PROSE #> git commit -m "PROSE $(CODE) PROSE"',
        "git commit -m @'\nPROSE\n'@; CODE",
        "@'\nPROSE\n'@ | Set-Content CODE",
        "Set-Content -Value PROSE CODE; sls PROSE CODE; rg.exe PROSE CODE",
        "@'\nCODE\n'@ | python -",
        "'CODE' | iex; Invoke-Expression 'CODE'; $a = 'CODE'; psql -c ('CODE')",
        "if ($a) { 'PROSE' } else { CODE | % { echo PROSE } }",
    ],
)
def test_prose_is_blanked_and_code_is_not(command):
    blanked = blank_prose(PowerShellLine(command))

    assert "PROSE" not in blanked
    assert blanked.count("CODE") == command.count("CODE")


@pytest.mark.parametrize(
    ("command", "hidden"),
    [
        ("pytest", False),
        ("cd src && pytest 2>&1 | Select-Object -Last 5", False),
        ("pytest | Select-Object -First 5", True),
        ("pytest; $LASTEXITCODE", True),
        ("pytest; $done = 1", True),
        ("Get-Content x.log; 'end'", False),
    ],
)
def test_a_pipe_hides_a_status_only_if_it_stops_early(command, hidden):
    outcome = Outcome(Call([], PowerShellLine(command)), 0, "FAILED")

    assert [event.unconfirmed for event in failure_events(outcome)] == ([True] if hidden else [])
