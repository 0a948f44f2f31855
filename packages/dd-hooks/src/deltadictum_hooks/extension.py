"""What this package adds to the `deltadictum` command."""

from collections.abc import Iterator
from pathlib import Path

from deltadictum_core.api.extensions import Diagnosis


def _check_hooks(root: Path) -> Iterator[Diagnosis]:
    # Imported here because every command of this package loads this module.
    from deltadictum_hooks.diagnosis.doctor import check_hooks

    return check_hooks(root)


COMMANDS = {
    "install": "deltadictum_hooks.install.cli:install_command",
    "uninstall": "deltadictum_hooks.install.cli:uninstall_command",
    "demo": "deltadictum_hooks.demo.cli:demo_command",
}
DOCTOR_CHECKS = (_check_hooks,)
