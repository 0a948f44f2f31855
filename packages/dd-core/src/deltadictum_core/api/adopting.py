"""Adopting guides, and how often a memory would have arrived in past work."""

from deltadictum_core.adopting.adoption import adopt
from deltadictum_core.adopting.at_start import text_at_start
from deltadictum_core.adopting.loose_text import triggers_for_texts
from deltadictum_core.adopting.passages import POINTER
from deltadictum_core.adopting.past_work import PastWork, read_past_work, tokens_of
from deltadictum_core.adopting.slimming import leave_in_guide
from deltadictum_core.importing.records import record_of

__all__ = [
    "POINTER",
    "PastWork",
    "adopt",
    "leave_in_guide",
    "read_past_work",
    "record_of",
    "text_at_start",
    "tokens_of",
    "triggers_for_texts",
]
