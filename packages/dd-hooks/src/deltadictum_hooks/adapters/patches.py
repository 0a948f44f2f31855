"""The events of an `apply_patch` call."""

from deltadictum_core.api.events import Change, Event
from deltadictum_core.api.system import absolute
from deltadictum_hooks.adapters.common import write_events

_ACTIONS = ("Add File", "Update File", "Delete File")
_MOVE, _AT_THE_END = "*** Move to: ", "*** End of File"
# With many more, the harness would give the hook up before it answered.
_MOST_FILES, _MOST_LINES = 10_000, 200_000


class _Hunk:
    """A hunk replaces the first `old` lines after the line `anchor` with the `new` ones."""

    def __init__(self, anchor: str) -> None:
        self.anchor, self.at_the_end = anchor, False
        self.old: list[str] = []
        self.new: list[str] = []


class _Update(Change):
    """A patch's change to one file. Unlike replacements, hunks apply to whole lines in order."""

    def __init__(self, hunks: list[_Hunk]) -> None:
        pairs = [("\n".join(hunk.old), "\n".join(hunk.new), False) for hunk in hunks if hunk.new]
        super().__init__(replacements=pairs)
        self.hunks = hunks

    def apply(self, before: str) -> str | None:
        lines = before.removesuffix("\n").split("\n") if before else []
        bare = [line.strip() for line in lines]
        result: list[str] = []
        appended: list[str] = []
        find = _Finder(len(lines)).find
        done = at = 0
        for hunk in self.hunks:
            if hunk.anchor and not (at := find(bare, [hunk.anchor], at) + 1):
                return None
            if not hunk.old:
                appended += hunk.new
                continue
            at = max(at, len(lines) - len(hunk.old)) if hunk.at_the_end else at
            exact = find(lines, hunk.old, at)
            at = exact if exact >= 0 else find(bare, [line.strip() for line in hunk.old], at)
            if at < 0:
                return None
            result += lines[done:at] + hunk.new
            done = at = at + len(hunk.old)
        return "".join([f"{line}\n" for line in result + lines[done:] + appended])


class _Finder:
    """A search for lines, which gives up before a huge patch stalls the hook."""

    def __init__(self, lines: int) -> None:
        self.left = 1_000_000 + 8 * lines

    def find(self, lines: list[str], wanted: list[str], start: int) -> int:
        for at in range(start, len(lines) - len(wanted) + 1):
            self.left -= 1
            if self.left < 0:
                break
            if lines[at] == wanted[0]:
                self.left -= len(wanted) >> 3
                if lines[at : at + len(wanted)] == wanted:
                    return at
        return -1


def patch_events(patch: str, cwd: str) -> list[Event]:
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        action, _, path = line[4:].partition(": ")
        if line.startswith("*** ") and action in _ACTIONS:
            sections.append((action, absolute(path.strip(), cwd), []))
        elif line.startswith("*** End Patch"):
            break
        elif sections:
            sections[-1][2].append(line)
    return [event for section in sections[:_MOST_FILES] for event in _events(*section, cwd)]


def _events(action: str, path: str, lines: list[str], cwd: str) -> list[Event]:
    changed = "".join([f"{line[1:]}\n" for line in lines if line.startswith(("+", "-"))])
    if action == "Add File":
        return write_events(path, changed)
    if action == "Delete File":
        return [Event("edit", path)]
    change = _Update(_hunks(lines)) if len(lines) <= _MOST_LINES else None
    events = [Event("edit", path, changed, change=change)]
    if lines and lines[0].startswith(_MOVE):
        events.append(Event("write", absolute(lines[0].removeprefix(_MOVE).strip(), cwd), changed))
    return events


def _hunks(lines: list[str]) -> list[_Hunk]:
    hunks = [_Hunk("")]
    for line in "\n".join(lines).rstrip("\n").split("\n") if lines else ():
        if line.startswith("@@"):
            hunks.append(_Hunk(line[2:].strip()))
        elif line.startswith(_AT_THE_END):
            hunks[-1].at_the_end = True
        elif not line.startswith(_MOVE):
            hunks[-1].old += [] if line.startswith("+") else [line[1:]]
            hunks[-1].new += [] if line.startswith("-") else [line[1:]]
    return hunks
