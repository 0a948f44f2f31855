"""A command line as the footprint may hold it."""

from deltadictum_capture.redaction import MARK, redact, scrub
from deltadictum_core.api.events import PowerShellLine

_LONGEST = 64 * 1024
_PROSE_SIGNS = ("echo", "printf", "Write-", "-Content", "<<", "#", "'", '"')


def stored_command(command: str) -> str:
    """`command` without heredoc bodies, printed text, messages, comments or secrets."""
    if isinstance(command, PowerShellLine):
        command = PowerShellLine(_without_here_strings(command))
    elif "<<" in command:
        command = _without_heredocs(command)
    if len(command) > _LONGEST:
        return "[a very long command]"
    if any(sign in command for sign in _PROSE_SIGNS):
        from deltadictum_core.api.prose import blank_prose

        command = blank_prose(command)
    lines = [" ".join(line.split()) for line in scrub(command).split("\n")]
    return "\n".join(filter(None, lines))


def redacted_output(command: str, output: str) -> str:
    """`output` without secrets, including the command's own, which an error may repeat bare."""
    output, safe = redact(output), scrub(command[:_LONGEST])
    if MARK in safe:
        words = command[:_LONGEST].translate(str.maketrans("=:@'\";", " " * 6)).split()
        for word in [word for word in words if len(word) > 5 and word not in safe][:20]:
            output = output.replace(word, MARK)
    return output


def _without_heredocs(command: str) -> str:
    """`command` without its heredocs. This works on any text, and removes more when in doubt."""
    kept: list[str] = []
    awaited: list[str] = []
    for line in command.split("\n"):
        if awaited and line.strip() != awaited[-1]:
            continue
        kept.append(line)
        awaited = awaited[:-1] if awaited else _delimiters(line)[::-1]
    return "\n".join(kept)


def _without_here_strings(command: str) -> str:
    """`command` with its here-strings emptied. One that is never closed takes all the rest."""
    kept, closer = [], ""
    for line in command.split("\n"):
        if closer and not line.startswith(closer):
            continue
        kept.append(line)
        closer = line.rstrip()[-1] + "@" if line.rstrip().endswith(("@'", '@"')) else ""
    return "\n".join(kept)


def _delimiters(line: str) -> list[str]:
    plain = line.replace("<<<", " ").translate(str.maketrans(";|&>)", "     ", "'\"\\"))
    following = [piece.removeprefix("-").split(None, 1) for piece in plain.split("<<")[1:]]
    return [words[0] for words in following if words]
