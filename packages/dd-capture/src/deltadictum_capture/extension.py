"""What this package adds to the `deltadictum` command."""

from collections.abc import Iterator
from pathlib import Path

from deltadictum_capture import skills
from deltadictum_core.api.extensions import Diagnosis


def _check_capture(root: Path) -> Iterator[Diagnosis]:
    # Imported here because every command of this package loads this module.
    from deltadictum_capture.health.doctor import check_capture

    return check_capture(root)


COMMANDS = {
    "health": "deltadictum_capture.health.cli:health_command",
    "learn": "deltadictum_capture.learning.cli:learn_command",
    "maintain": "deltadictum_capture.maintenance.cli:maintain_command",
    "ui": "deltadictum_capture.ui.cli:ui_command",
}
DOCTOR_CHECKS = (_check_capture,)
SKILLS = skills.SKILLS
