"""What `init --team` and `install --team` share."""

from deltadictum_core.harness.hook_settings import handler_command
from deltadictum_core.layout import TEAM_MARKER, how_to_get

__all__ = ["TEAM_MARKER", "handler_command", "how_to_get"]
