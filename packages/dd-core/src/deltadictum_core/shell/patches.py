"""The files that a patch changes."""

from deltadictum_core.shell.steps import UNKNOWN, Step, split_options, values

_MAX_LINES = 200_000
_ENVELOPE = {"Update File": "edit", "Delete File": "edit", "Add File": "write", "Move to": "write"}


def interpret_patch(step: Step, name: str, arguments: list[str]) -> None:
    if name == "apply_patch":
        _note_sections(step, _envelope_sections(_lines("".join(arguments[:1]) or step.input)))
        return
    options, operands = split_options(arguments, "pidoFr", "strip input directory output")
    if "dry-run" in options:
        return
    for folder in values(options, "d", "directory"):
        step.cwd = step.path(folder)
    targets = operands[:1] if name == "patch" else []
    sources = values(options, "i", "input") + [
        word for word in operands[len(targets) :] if word != "-"
    ]
    step.add_events("read", sources)
    text = "\n".join(map(step.text_of, sources[:8])) if sources else step.input
    if targets:
        step.add_events("edit", targets, text)
        return
    strip = "".join(values(options, "p", "strip")[:1])[:3]
    _note_sections(step, _diff_sections(_lines(text), int(strip) if strip.isdecimal() else None))


def _lines(text: str) -> list[str]:
    return text.replace(UNKNOWN, "").split("\n", _MAX_LINES)[:_MAX_LINES]


def _note_sections(step: Step, sections: list[tuple[str, str, list[str]]]) -> None:
    for kind, path, changed in sections:
        step.add_events(kind, [path], "\n".join(changed))


def _envelope_sections(lines: list[str]) -> list[tuple[str, str, list[str]]]:
    sections: list[tuple[str, str, list[str]]] = []
    for line in lines:
        action, _, path = line[4:].partition(": ")
        if line.startswith("*** ") and action in _ENVELOPE:
            sections.append((_ENVELOPE[action], path.strip(), []))
        elif sections and line.startswith(("+", "-")):
            sections[-1][2].append(line[1:])
    return sections


def _diff_sections(lines: list[str], strip: int | None) -> list[tuple[str, str, list[str]]]:
    sections: list[tuple[str, str, list[str]]] = []
    header_end = -1
    for at, line in enumerate(lines):
        if line.startswith("--- ") and _is_header(lines[at + 1 : at + 3]):
            following, header_end = lines[at + 1], at + 1
            old, new = (header[4:].partition("\t")[0].strip() for header in (line, following))
            path = old if new == "/dev/null" else new
            count = int(path.startswith(("a/", "b/"))) if strip is None else strip
            sections.append(
                ("write" if old == "/dev/null" else "edit", path.split("/", count)[-1], [])
            )
        elif sections and line.startswith(("+", "-")) and at != header_end:
            sections[-1][2].append(line[1:])
    return sections


def _is_header(following: list[str]) -> bool:
    """Only the hunk after it tells a header from a removed `-- a` and an added `++ b`."""
    return len(following) == 2 and following[0].startswith("+++ ") and following[1].startswith("@@")
