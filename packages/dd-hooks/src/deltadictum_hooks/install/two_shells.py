"""One command for a POSIX shell and for PowerShell, each of which skips the other's half.

Most harnesses take one command for a hook, and start it in whichever shell the machine has.
"""

# A POSIX shell expands this to nothing. PowerShell reads an empty variable, then opens a comment.
_OPENING = "${dd_unset+'} <# '}; "
# PowerShell's comment ends here, and the POSIX shell's begins.
_MIDDLE = " #>; "


def for_both(posix: str, powershell: str) -> str:
    """`posix` must not hold `#>`, and `powershell` must be one line."""
    return f"{_OPENING}{posix}{_MIDDLE}{powershell}"


def posix_half(command: str) -> str:
    return command.removeprefix(_OPENING).partition(_MIDDLE)[0]
