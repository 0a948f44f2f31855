"""Memories as guides and rule files."""

from deltadictum_core.export.guide import GUIDE, guide, live_by_topic
from deltadictum_core.export.rule_files import CLAUDE_RULES, COPILOT, CURSOR, claude_rules

__all__ = ["CLAUDE_RULES", "COPILOT", "CURSOR", "GUIDE", "claude_rules", "guide", "live_by_topic"]
