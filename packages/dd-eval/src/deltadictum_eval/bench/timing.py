"""Timing one whole process, started through the shell as a hook is."""

import os
import subprocess
import time
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.system import DDError
from deltadictum_hooks.install import probe
from deltadictum_hooks.install.launcher import cli_command


@frozen
class Cost:
    """Of a whole process and its children. Processor time is the steadier on a busy machine."""

    wall_ms: float
    cpu_ms: float


def run_timed(
    command: str | list[str], root: Path, sent: bytes = b"{}"
) -> tuple[Cost, subprocess.CompletedProcess[bytes]]:
    argv = probe.in_shell(command) if isinstance(command, str) else command
    # NODE_EXTRA_CA_CERTS or NODE_OPTIONS would slow Node's start, and so flatter the hook.
    env = {k: v for k, v in probe.hook_environment().items() if not k.startswith("NODE_")}
    cpu, start = _children_seconds(), time.perf_counter()
    done = subprocess.run(argv, input=sent, cwd=root, env=env, capture_output=True, check=False)
    cost = Cost((time.perf_counter() - start) * 1000, (_children_seconds() - cpu) * 1000)
    if done.returncode:
        said = (done.stderr or done.stdout)[:300]
        raise DDError(f"A timed command exited with status {done.returncode}: {said!r}.")
    return cost, done


def wall_ms(command: str, root: Path) -> float:
    return run_timed(command, root)[0].wall_ms


def compile_ms(root: Path) -> float:
    return wall_ms(f"exec {cli_command()} compile", root)


def _children_seconds() -> float:
    """Zero on Windows, which does not count them."""
    times = os.times()
    return times.children_user + times.children_system
