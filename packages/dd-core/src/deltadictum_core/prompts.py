"""The events of a prompt."""

from deltadictum_core.events import Event
from deltadictum_core.machine.paths import absolute
from deltadictum_core.machine.system import file_type


def prompt_events(text: str, cwd: str) -> list[Event]:
    """The prompt, and a read of each file that it mentions as `@path` or `@"a path"`."""
    events = [Event("prompt", "", text)]
    pieces = text.split("@", 1000)
    for at in range(1, len(pieces)):
        starts_word = pieces[at - 1][-1:] in " \t\r\n([`'\"" and (at == 1 or pieces[at - 1])
        if starts_word and (path := _mentioned(pieces[at][:4096], cwd)):
            events.append(Event("read", path))
    return events


def _mentioned(text: str, cwd: str) -> str:
    if text.startswith('"'):
        return absolute(text[1:].partition('"')[0], cwd)
    word = text.split(None, 1)[0] if text[:1].strip() else ""
    bare = word.partition("#")[0].rstrip(".,;:!?)]`'\"")
    for name in (word, bare):
        if name and file_type(absolute(name, cwd)):
            return absolute(name, cwd)
    return absolute(bare, cwd) if "/" in bare or "." in bare else ""
