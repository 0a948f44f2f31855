"""The memories that a recording is played against."""

from collections.abc import Iterable
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.index import Index
from deltadictum_core.api.model import Memory, Problem, Settings, live_memories
from deltadictum_core.api.store import MEMORIES, index_of
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.loading import read_memories
from deltadictum_hooks.adapters import claude_code


@frozen(eq=False)
class Compiled:
    """`topics` has those of the memories that can be delivered, by id."""

    index: Index
    topics: dict[str, str]
    limit: int
    root: Path | None


def compile_memories(memories: Iterable[Memory], root: Path | None, settings: Settings) -> Compiled:
    live = [memory for memory in live_memories(memories) if memory.topic not in settings.muted]
    index = index_of(live, root)
    index.root = ""  # Today's files cannot say whether evidence was stale then.
    limit = min(settings.delivery_limit, claude_code.LIMIT)
    return Compiled(index, {memory.id: memory.topic for memory in live}, limit, root)


def read_draft(folder: Path, problems: list[Problem]) -> tuple[Memory, ...]:
    """The memories in a folder, or in the store of the project or `.dd` that it is."""
    inner = (it for it in (folder / MEMORIES, folder / "memories") if it.is_dir())
    before = len(problems)
    memories = read_memories(next(inner, folder), problems)
    if not memories:
        cause = f" ({problems[before]})" if problems[before:] else ""
        raise DDError(f"{folder} holds no memory{cause}: name a folder of memory files.")
    return memories
