"""An open file of a project."""

from functools import cached_property

from deltadictum_core.api.events import Event
from deltadictum_core.api.index import KINDS_WITH, match
from deltadictum_core.api.sources import memories_in
from deltadictum_core.api.store import Entry, is_plain_name
from deltadictum_core.api.system import is_dd_file, personal_root, real_name
from deltadictum_lsp.code.checking import FileChecker
from deltadictum_lsp.workspace.project import OpenProject
from deltadictum_lsp.workspace.text import Text


class Document:
    """`text` follows the editor. The rest holds for one generation of the project.

    `path` has its links followed, as `check` names the file. Triggers match each of `names`.
    """

    def __init__(
        self, uri: str, project: OpenProject, path: str, text: Text, language: str
    ) -> None:
        self.uri, self.project = uri, project
        self.path = path if is_dd_file(path) else real_name(project.root.as_posix(), path)
        self.names = list(dict.fromkeys((self.path, path)))
        self.text, self.language = text, language
        self.root, self.memories = project.root, project.memories
        self.generation = project.generation

    @cached_property
    def memory_name(self) -> str:
        """The file's name if it is a memory's, and else empty."""
        folder, _, name = self.path.rpartition("/")
        is_memory = (
            folder == memories_in(self.root.as_posix())
            and is_plain_name(name)
            and name != "manifest.json"
        )
        return name if is_memory else ""

    @property
    def is_personal(self) -> bool:
        return self.root.as_posix() == personal_root()

    @cached_property
    def is_source(self) -> bool:
        """Whether the file is outside `.dd/`, whose files only quote symbols and paths."""
        return not (is_dd_file(self.path) or self.memory_name)

    @cached_property
    def checker(self) -> FileChecker:
        return FileChecker(self.project, self.path)

    @cached_property
    def covering(self) -> list[Entry]:
        """The memories that an agent gets for touching this file, whatever it holds."""
        kinds = KINDS_WITH["paths"] if self.is_source else ()
        events = [Event(kind, name) for name in self.names for kind in kinds]
        hits = match(self.memories.index, events, self.project.branch)
        ids = dict.fromkeys(hit.memory.id for hit in hits)
        entries = [self.memories.by_id[id] for id in ids]
        return [entry for entry in entries if entry.reaches(self.path)]
