"""Running checks on one text."""

from deltadictum_core.checks.runner import MARKER, CheckRunner, Finding, ignored_topics
from deltadictum_core.checks.versions import Version, new_findings

__all__ = ["MARKER", "CheckRunner", "Finding", "Version", "ignored_topics", "new_findings"]
