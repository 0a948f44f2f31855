"""Reading, searching and compiling a project's memories."""

from deltadictum_core.index.build import (
    as_text,
    compile_memory,
    folds_case,
    index_of,
    index_of_entries,
)
from deltadictum_core.index.compile import compile_store
from deltadictum_core.matching.triggers import command_words, compile_trigger
from deltadictum_core.store.changed_lines import CitedVersion, cited_version, lines_in, text_lines
from deltadictum_core.store.citations import (
    cited,
    command_that_follows,
    due_revisits,
    stale_evidence,
    with_hashes,
)
from deltadictum_core.store.disk import local_folder, refusal, replace_file, write_new
from deltadictum_core.store.files import (
    MEMORIES,
    file_path,
    is_plain_name,
    memories_folder,
    parse_memory,
)
from deltadictum_core.store.journal import ChangedMeanwhile
from deltadictum_core.store.marks import REQUEST_KINDS, detail, mark, noted, requests_of
from deltadictum_core.store.removed import DECIDED, keep_removed, move_copy, removed_entries
from deltadictum_core.store.rewritten import before_rewrite, is_agents_change, keep_rewritten
from deltadictum_core.store.search import DUPLICATE_SIMILARITY, SearchIndex, overlap, stems_of
from deltadictum_core.store.store import Entry, Snapshot, Store
from deltadictum_core.store.transaction import Names, Receipt, Transaction, transaction

__all__ = [
    "DECIDED",
    "DUPLICATE_SIMILARITY",
    "MEMORIES",
    "REQUEST_KINDS",
    "ChangedMeanwhile",
    "CitedVersion",
    "Entry",
    "Names",
    "Receipt",
    "SearchIndex",
    "Snapshot",
    "Store",
    "Transaction",
    "as_text",
    "before_rewrite",
    "cited",
    "cited_version",
    "command_that_follows",
    "command_words",
    "compile_memory",
    "compile_store",
    "compile_trigger",
    "detail",
    "due_revisits",
    "file_path",
    "folds_case",
    "index_of",
    "index_of_entries",
    "is_agents_change",
    "is_plain_name",
    "keep_removed",
    "keep_rewritten",
    "lines_in",
    "local_folder",
    "mark",
    "memories_folder",
    "move_copy",
    "noted",
    "overlap",
    "parse_memory",
    "refusal",
    "removed_entries",
    "replace_file",
    "requests_of",
    "stale_evidence",
    "stems_of",
    "text_lines",
    "transaction",
    "with_hashes",
    "write_new",
]
