"""One rule file for each live memory, in the formats of Claude Code, Cursor and Copilot.

A rule file knows only paths. It errs towards being shown, and states the exact triggers in words.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from deltadictum_core.export import guide
from deltadictum_core.export.guide import Export, Unexpressed
from deltadictum_core.export.names import file_stem, marker
from deltadictum_core.matching.globs import compile_globs
from deltadictum_core.model.memory import Memory, Trigger

CLAUDE_RULES, CURSOR, COPILOT = ".claude/rules/dd", ".cursor/rules/dd", ".github/instructions/dd"

_FILE_EVENTS = {"read", "edit", "write"}
_ALWAYS = "the rule is loaded in every session"
# In a comma-separated list, a comma of a name can only be matched by a wildcard.
_CLAUDE_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", ",": "?"})
_CLASS_ESCAPES = str.maketrans({"[": "[[]", "]": "[]]", ",": "?"})

FrontMatter = Callable[[Memory, list[str]], list[str]]


def claude_rules(memories: Iterable[Memory], out: str = CLAUDE_RULES) -> Export:
    return _rules(memories, "claude-rules", out, ".md", _claude_front, _ALWAYS)


def cursor(memories: Iterable[Memory], out: str = CURSOR) -> Export:
    unscoped = "the agent may ask for the rule by its description"
    return _rules(memories, "cursor", out, ".mdc", _cursor_front, unscoped)


def copilot(memories: Iterable[Memory], out: str = COPILOT) -> Export:
    return _rules(memories, "copilot", out, ".instructions.md", _copilot_front, _ALWAYS)


def _claude_front(_: Memory, globs: list[str]) -> list[str]:
    # As in .gitignore, a pattern without a slash would apply at any depth.
    anchored = [glob if "/" in glob.removesuffix("/**") else f"/{glob}" for glob in globs]
    entries = [f"  - {_quoted(glob.translate(_CLAUDE_ESCAPES))}" for glob in anchored]
    return ["paths:", *entries] if globs else []


def _cursor_front(memory: Memory, globs: list[str]) -> list[str]:
    # Cursor's reader is not YAML's: it would take quotes for part of a glob.
    listed = ",".join(glob.translate(_CLASS_ESCAPES) for glob in globs)
    description = _quoted(f"{guide.title_of(memory)}. {guide.applies(memory)}")
    return [f"description: {description}", f"globs: {listed}".rstrip(), "alwaysApply: false"]


def _copilot_front(memory: Memory, globs: list[str]) -> list[str]:
    listed = ",".join(glob.translate(_CLASS_ESCAPES) for glob in globs) or "**"
    return [f"description: {_quoted(guide.title_of(memory))}", f"applyTo: {_quoted(listed)}"]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _rules(
    memories: Iterable[Memory],
    format: str,
    out: str,
    suffix: str,
    front_matter: FrontMatter,
    unscoped: str,
) -> Export:
    files: dict[str, str] = {}
    lost: list[Unexpressed] = []
    for memory in guide.live_by_topic(memories):
        paths = [path for each in memory.triggers if _is_scoped(each) for path in each.paths]
        globs = list(dict.fromkeys(compile_globs(paths)))
        front = front_matter(memory, globs)
        head = ["---", *front, "---"] if front else []
        stem = f"{out}/{file_stem(memory.topic)}"
        numbered = (f"{stem}-{n}{suffix}" if n > 1 else stem + suffix for n in count(1))
        path = next(each for each in numbered if each not in files)
        files[path] = "\n".join([*head, marker(format), "", guide.section(memory, 1), ""])
        otherwise = "the rule is loaded only for its other paths" if globs else unscoped
        lost += [*_lost_triggers(memory, otherwise), *guide.unenforced(memory)]
    return Export(files, tuple(lost))


def _is_scoped(trigger: Trigger) -> bool:
    return bool(trigger.paths and _FILE_EVENTS & set(trigger.on))


def _lost_triggers(memory: Memory, otherwise: str) -> Iterator[Unexpressed]:
    for trigger in memory.triggers:
        if not _is_scoped(trigger):
            effect = otherwise
        elif trigger.narrowed_by or trigger.not_paths or set(trigger.on) < _FILE_EVENTS:
            effect = "the rule is loaded at any use of these paths"
        elif set(trigger.on) != _FILE_EVENTS:
            effect = "the rule is loaded only when a file is read or changed"
        else:
            continue
        yield Unexpressed(memory.topic, guide.describe(trigger), effect)
