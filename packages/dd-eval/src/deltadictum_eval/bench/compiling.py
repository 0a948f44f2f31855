"""The whole `deltadictum compile` process, on a fresh store and on an unchanged one."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from deltadictum_core.api.system import stamp
from deltadictum_eval.bench.cases import project_files
from deltadictum_eval.bench.figures import Figure
from deltadictum_eval.bench.timing import compile_ms
from deltadictum_hooks.install.scratch import scratch_project

_ROUNDS = 3


def compile_figures(memories: int) -> Iterator[Figure]:
    fresh, unchanged, written = [], [], 0
    with scratch_project(project_files(memories)) as project:
        local = project.root / ".dd/local"
        for _ in range(_ROUNDS):
            shutil.rmtree(local, ignore_errors=True)
            fresh.append(compile_ms(project.root))
            before = _stamps(local)
            unchanged.append(compile_ms(project.root))
            written = max(written, len(_stamps(local) - before))
    # A second for each thousand memories.
    yield Figure("compile", f"fresh, {memories:,}", "ms", median(fresh), max(memories, 1000))
    yield Figure("compile", f"unchanged, {memories:,}", "ms", median(unchanged))
    yield Figure("compile", f"unchanged, {memories:,}", "files written", written, 0)


def _stamps(folder: Path) -> set[str]:
    return {stamp(str(f)) for f in folder.rglob("*") if f.is_file() and f.stat().st_size}
