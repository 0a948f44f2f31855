"""`deltadictum eval report`."""

import json
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.extensions import replace_text
from deltadictum_core.api.output import examples, json_option
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.hashing import task_hash
from deltadictum_eval.suite.loading import load_suite
from deltadictum_eval.trial.options import PATH, results_argument
from deltadictum_eval.trial.results import DEFAULT_FOLDER, TrialRun, find_results, load_runs


@click.command("report", epilog=examples("eval report", "eval report shard-* --out report"))
@results_argument
@click.option("--out", type=PATH, metavar="DIR", help="Default: the first of RESULTS.")
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For the bootstrap."
)
@json_option
def report_command(folders: tuple[Path, ...], out: Path | None, seed: int, as_json: bool) -> None:
    """Write report.md, report.json and report.html, and print the first.

    Several RESULTS folders, of shards or of models, are merged. The default is dd-results.
    """
    runs = load_runs(find_results(folders))
    if not runs:
        raise DDError("No run has finished yet: carry on with `deltadictum eval run --resume`.")
    if not (find_spec("scipy") and find_spec("matplotlib")):
        raise DDError(
            "A report needs SciPy and Matplotlib: run `pip install scipy matplotlib` in DD's "
            "environment, or `uv tool install '.[report]'` in a clone of DD."
        )
    files = _render(runs, seed)
    out = out or Path(folders[0] if folders else DEFAULT_FOLDER)
    for name, text in files.items():
        replace_text(out / name, text)
    click.echo(files["report.json" if as_json else "report.md"], nl=False)
    output.say(f"Wrote {', '.join(str(out / name) for name in files)}.", stderr=True)


def _render(runs: Sequence[TrialRun], seed: int) -> dict[str, str]:
    from deltadictum_eval.report.document import document
    from deltadictum_eval.report.formats import to_html, to_markdown
    from deltadictum_eval.report.summary import summarise

    summary = summarise(runs, seed, _digests_now(runs))
    blocks = list(document(summary))
    return {
        "report.md": to_markdown(blocks),
        "report.json": json.dumps(asdict(summary), indent=2) + "\n",
        "report.html": to_html(blocks),
    }


def _digests_now(runs: Sequence[TrialRun]) -> dict[str, str]:
    digests: dict[str, str] = {}
    for suite in {run.trial.suite for run in runs}:
        with suppress(DDError, OSError):  # The results may have come from another machine.
            digests |= {task.id: task_hash(task) for task in load_suite(suite or None).tasks}
    return digests
