"""A memory as an agent reads it, and the evidence that it cites."""

from deltadictum_core.delivery import (
    CLOSING,
    estimate_tokens,
    heading,
    label,
    place_of,
    render,
    shortened,
)
from deltadictum_core.export.names import file_stem
from deltadictum_core.store.evidence import FILE_BYTES, citation, locate
from deltadictum_core.unseen import printable, spell_out

__all__ = [
    "CLOSING",
    "FILE_BYTES",
    "citation",
    "estimate_tokens",
    "file_stem",
    "heading",
    "label",
    "locate",
    "place_of",
    "printable",
    "render",
    "shortened",
    "spell_out",
]
