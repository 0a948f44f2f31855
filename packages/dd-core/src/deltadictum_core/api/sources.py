"""Where memories come from, and all of a project's sources as one."""

from deltadictum_core.machine.places import (
    memories_in,
    packages_above,
    personal_root,
)
from deltadictum_core.sources.combined import CombinedStore, personal_store
from deltadictum_core.sources.finding import find_packages
from deltadictum_core.sources.placing import placed_in_project
from deltadictum_core.sources.source import PERSONAL, PROJECT, Source

__all__ = [
    "PERSONAL",
    "PROJECT",
    "CombinedStore",
    "Source",
    "find_packages",
    "memories_in",
    "packages_above",
    "personal_root",
    "personal_store",
    "placed_in_project",
]
