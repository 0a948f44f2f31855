"""Memories that the harness itself is about to load from a rule file."""

from deltadictum_core.api.delivery import file_stem
from deltadictum_core.api.index import CompiledMemory
from deltadictum_core.api.system import read_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_hooks.protocol import Adapter, HookInput

_MOST_BYTES = 1024 * 1024


def left_to_harness(
    adapter: "Adapter", received: "HookInput", memories: list[CompiledMemory]
) -> list[CompiledMemory]:
    """Those of `memories` whose source, or whose up-to-date export, the harness loads now."""
    loaded: dict[tuple[str, str], str] = {}

    def text_loaded(root: str, path: str) -> str:
        if (root, path) not in loaded:
            data = read_inside(root, path, _MOST_BYTES) or b""
            text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
            loaded[root, path] = text if text and adapter.loads(received, root, path, text) else ""
        return loaded[root, path]

    def is_loaded(memory: CompiledMemory) -> bool:
        # A source that changed since the import is newer than its memory, so it still counts.
        if memory.source and text_loaded(memory.root, memory.source):
            return True
        exported = f"{adapter.EXPORTED_RULES}/{file_stem(memory.topic)}.md"
        whole = f"{memory.title}\n", f"\n{memory.body}\n"
        return bool(adapter.EXPORTED_RULES) and all(
            part in text_loaded(memory.root, exported) for part in whole
        )

    # No rule file says that a memory has since been disputed.
    return [memory for memory in memories if not memory.disputed and is_loaded(memory)]
