"""Adding a project's knowledge to a clone as a condition says, and removing it afterwards."""

import json
import shlex
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.export import GUIDE, claude_rules, guide
from deltadictum_core.api.extensions import Json, command_group, create_layout
from deltadictum_core.api.model import Memory
from deltadictum_core.api.store import compile_store
from deltadictum_core.api.system import DDError, inside
from deltadictum_eval.inline import text_to_add
from deltadictum_eval.suite.adopting import memory_files
from deltadictum_eval.suite.model import Project, Task
from deltadictum_eval.suite.placebo import placebo_memories
from deltadictum_eval.workspace.clone import commit_all, git, remove
from deltadictum_hooks.api import CLAUDE_CODE, hook_groups

HOOKED = ("dd", "placebo")
_INSTRUCTIONS = "CLAUDE.md"
_POINTER = f"Before you start, read {GUIDE}. It holds what the code does not show.\n"


@frozen
class AddedKnowledge:
    """`files` are new; `appended` is what was added to the end of CLAUDE.md.

    `before` and `after` are the commits without and with them.
    """

    clone: Path
    files: dict[str, str]
    appended: str
    before: str
    after: str


def memories_in(condition: str, task: Task) -> list[Memory]:
    memories = list(task.project.memories)
    return list(placebo_memories(memories).values()) if condition == "placebo" else memories


def add_knowledge(condition: str, task: Task, clone: Path) -> AddedKnowledge:
    memories = memories_in(condition, task)
    files = _guides(condition, task.project) | _files(condition, memories)
    for name, text in files.items():
        file = _inside(clone, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode("utf-8", "surrogateescape"))
    appended = _append(clone, _instructions(condition, task.project))
    if condition in HOOKED:
        create_layout(clone)
        compile_store(clone)
    # The agent is shown `git status` and the last commits, which must not point at these files.
    before = _head(clone)
    commit_all(clone, amend=True)
    git(clone, "reflog", "expire", "--expire=all", "--all")
    return AddedKnowledge(clone, files, appended, before, _head(clone))


def _head(clone: Path) -> str:
    return git(clone, "rev-parse", "HEAD").decode().strip()


def _files(condition: str, memories: list[Memory]) -> dict[str, str]:
    if condition in HOOKED:
        return memory_files(memories)
    if condition == "rules":
        return claude_rules(memories).files
    return guide(memories).files if condition in ("doc", "docref") else {}


def _guides(condition: str, project: Project) -> dict[str, str]:
    """The project's own guides: whole, or without what the memories carry."""
    if condition == "inline":
        return {name: text.whole for name, text in project.guides.items()}
    slimmed = {name: text.slimmed for name, text in project.guides.items() if text.slimmed}
    return {} if condition == "none" else slimmed


def _instructions(condition: str, project: Project) -> str:
    """What the condition adds to CLAUDE.md."""
    if condition == "inline":
        guides = "\n".join(text.whole for text in project.guides.values())
        return text_to_add(guides, project.memories)
    return _POINTER if condition == "docref" else ""


def _append(clone: Path, text: str) -> str:
    """Add `text` to CLAUDE.md, and return all that was added."""
    if not text:
        return ""
    file = _inside(clone, _INSTRUCTIONS)
    if file.exists():
        opening = "\n\n"
    else:  # A new CLAUDE.md must not displace the instructions that the other conditions get.
        opening = "@AGENTS.md\n\n" if (clone / "AGENTS.md").exists() else ""
    with file.open("ab") as stream:
        stream.write((opening + text).encode())
    return opening + text


def remove_knowledge(added: AddedKnowledge) -> None:
    """Leave only the agent's work, so that the diff and the checks are alike in any condition."""
    clone = added.clone
    for name in (*added.files, ".dd"):
        with suppress(DDError, OSError):  # The agent may have moved or replaced anything.
            remove(_inside(clone, name))
            for folder in Path(name).parents[:-1]:
                (clone / folder).rmdir()
    if added.appended:
        with suppress(DDError, OSError):
            file = _inside(clone, _INSTRUCTIONS).resolve()  # It may be a link to AGENTS.md.
            rest = file.read_bytes().replace(added.appended.encode(), b"")
            file.write_bytes(rest.replace(added.appended.lstrip().encode(), b""))
            if not rest and not added.appended.startswith("\n"):
                file.unlink()
    with suppress(DDError):
        _remove_from_git(added)


def _remove_from_git(added: AddedKnowledge) -> None:
    """Hide the removed files from git, since a check may ask git what changed."""
    clone = added.clone
    if _head(clone) == added.after:
        git(clone, "reset", "-q", added.before)
        return
    # The agent's own commits stay, since a check may be about them.
    names = [*added.files, ".dd", *([_INSTRUCTIONS] if added.appended else [])]
    tracked = git(clone, "ls-files", "-z", "--", *names)
    git(clone, "update-index", "--skip-worktree", "-z", "--stdin", input=tracked)


def _inside(clone: Path, name: str) -> Path:
    if inside(clone.as_posix(), name) is None:
        raise DDError(f"{name} leads out of the clone through a link: add it to `hide`.")
    return clone / name


def harness_settings(condition: str, rule_log: Path) -> Json:
    """The value of `--settings`.

    The stream does not show a rule being loaded, so a hook logs it.
    """
    groups = hook_groups(CLAUDE_CODE) if condition in HOOKED else {}
    # The person's own memories would otherwise reach these conditions, and no other.
    elsewhere = f"export XDG_CONFIG_HOME={shlex.quote(rule_log.parent.as_posix())}; "
    for handler in (handler for group in groups.values() for handler in group["hooks"]):
        handler["command"] = elsewhere + handler["command"]
    if condition in ("rules", "inline"):
        groups["InstructionsLoaded"] = command_group(f"cat >> {shlex.quote(rule_log.as_posix())}")
    return {"hooks": {event: [group] for event, group in groups.items()}}


def rule_loads(added: AddedKnowledge, rule_log: Path) -> dict[str, str]:
    """The text of each added file that Claude Code loaded, and the file that first set it off."""
    rest = rule_log.read_bytes().decode("utf-8", "replace") if rule_log.exists() else ""
    rules = {(added.clone / name).resolve(): text for name, text in added.files.items()}
    instructions = (added.clone / _INSTRUCTIONS).resolve()
    rules[instructions] = rules.get(instructions, "") + added.appended
    loads: dict[str, str] = {}
    with suppress(ValueError):
        while rest := rest.lstrip():
            payload, end = json.JSONDecoder().raw_decode(rest)
            rest = rest[end:]
            if text := rules.get(Path(payload.get("file_path", "")).resolve()):
                loads.setdefault(text, payload.get("trigger_file_path", ""))
    return loads
