"""The whole `deltadictum import` process, on rule files of which most must be split."""

import random
from collections.abc import Iterator

from deltadictum_core.api.system import DDError
from deltadictum_eval.bench.checks_project import source_files
from deltadictum_eval.bench.figures import Figure
from deltadictum_eval.bench.timing import run_timed
from deltadictum_hooks.install.launcher import cli_command
from deltadictum_hooks.install.scratch import scratch_project

_GLOBS = ("src/api/**", "*.py, *.ts", "src/**/order_{n}.*", "src/web/**/*.{{ts,tsx}}")
_SENTENCE = "Rule {n} keeps each `ledger_{n}` amount in whole cents, and never rounds it twice. "
_MS_FOR_EACH = 10


def import_figures(rules: int) -> Iterator[Figure]:
    files = {".dd/config.json": "{}"} | source_files(rules) | _rule_files(rules)
    with scratch_project(files) as project:
        for case, expected in (("first", "new."), ("again", "no change.")):
            cost, done = run_timed(f"exec {cli_command()} import", project.root)
            if expected.encode() not in done.stdout:
                raise DDError(f"A timed import ended with {done.stdout[-200:]!r}.")
            name = f"{case}, {rules:,} rule files"
            yield Figure("import", name, "ms", cost.wall_ms, max(rules, 1000) * _MS_FOR_EACH)
            yield Figure("import", name, "cpu ms", cost.cpu_ms)


def _rule_files(rules: int) -> dict[str, str]:
    """Of one to eight sections, and about 3 KB on average."""
    chance, files = random.Random(0), {}
    for n in range(rules):
        body = "".join(
            f"## Part {part}\n\n{_SENTENCE.format(n=n) * chance.randint(3, 14)}\n\n"
            for part in range(chance.randint(1, 8))
        )
        front = f"description: Rule {n}\nglobs: {chance.choice(_GLOBS).format(n=n)}"
        files[f".cursor/rules/rule-{n}.mdc"] = f"---\n{front}\n---\n{body}"
    return files
