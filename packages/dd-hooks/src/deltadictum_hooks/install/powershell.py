"""The statements of which a hook's command is made in PowerShell, from version 5.1 on.

None of them can fail, and none loads a module, which would slow each hook. They hold no double
quote, which Windows may drop from a command line. Variables are written `${a-b}` or
`${scope:name}`, since Grok Build skips a command that has an unset `$name`.
"""

import json
import re
from collections.abc import Iterable

NO_ERRORS = "2>${global:null}"
# A harness reports a hook that leaves a long payload unread.
DRAIN = "try { [void][Console]::In.ReadToEnd() } catch {}"
# Sets `dd-dir` to the nearest folder with `.dd/`, if there is one.
FIND_PROJECT = (
    "${dd-dir} = [IO.DirectoryInfo]'.'; while (${dd-dir} -and "
    "-not [IO.Directory]::Exists(${dd-dir}.FullName + '/.dd')) { ${dd-dir} = ${dd-dir}.Parent }"
)


def quote(text: str) -> str:
    """`text` as one value, in which no harness will find a variable."""
    # Typographic quotes end a string too.
    quoted = "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
    pieces = quoted.replace("$", "$'+'").replace('"', "'+[char]34+'")
    return quoted if pieces == quoted else f"({pieces})"


def export(assignments: str) -> str:
    """Set the variables of "NAME=value NAME=value" for the programs that follow."""
    pairs = (each.split("=") for each in assignments.split())
    return "; ".join(f"${{env:{name}}} = {quote(value)}" for name, value in pairs)


def attempt(argv: Iterable[str]) -> str:
    """Run a program on the hook's input, and end the hook unless that is missing or fails."""
    program, *arguments = argv
    words = [word if re.fullmatch(r"[\w-]+", word) else quote(word) for word in arguments]
    run = f"& {quote(program)} {' '.join(words)} {NO_ERRORS}"
    return guarded(f"{run}; if (${{global:LASTEXITCODE}} -eq 0) {{ exit 0 }}")


def guarded(*statements: str) -> str:
    return f"try {{ {'; '.join(statements)} }} catch {{}}"


def exists(path: str) -> str:
    """A test for the file that the expression `path` names."""
    return f"[IO.File]::Exists({path})"


def tell_person(message: str, condition: str = "") -> str:
    answer = quote(json.dumps({"systemMessage": message}))
    tests = " -and ".join(filter(None, ["${env:DD_OFF} -ne '1'", condition]))
    return f"if ({tests}) {{ {answer} }}"
