"""The benchmarks at the smallest sizes: what they measure and report, and never how fast."""

import re
import sys

import pytest
from attrs import evolve

from deltadictum_core.errors import DDError
from deltadictum_eval.bench.cases import CASES
from deltadictum_eval.bench.figures import Figure, print_figures
from deltadictum_eval.bench.harness import HARNESSES
from deltadictum_eval.bench.hook import hook_figures
from tests.support.marks import needs_ast_grep

pytestmark = pytest.mark.live

TIMED = [case for case in CASES if case.name != "After Read"]


def bench(project, *args):
    figures = project.dd_json("eval", "bench", "--rounds", "1", *args)["figures"]
    return {(it["case"], it["measure"]): it for it in figures}


def test_the_default_times_each_case_at_each_size_and_compiling(project):
    figures = bench(project, "--memories", "40", "--memories", "5", "--compile", "5")

    assert {it["part"] for it in figures.values()} == {"baseline", "hook", "compile"}
    assert all(figures[f"{case.name}, {n}", "ms"]["value"] > 0 for case in TIMED for n in (5, 40))
    assert ("After Read, 5", "ms") not in figures  # No hook runs there.
    assert figures["All hooks of a Read, 5", "x python"]["at_most"] == 1.8
    ms, python = figures["Read, quiet, 5", "ms"], figures["python -I -S -c pass", "ms"]
    ratio = figures["Read, quiet, 5", "x python"]
    assert (ratio["value"], ratio["at_most"]) == (ms["value"] / python["value"], 1.5)
    assert figures["Bash, firing, 40", "x smallest store"]["at_most"] == 1.15
    assert figures["unchanged, 5", "files written"]["value"] == 0


@needs_ast_grep
def test_checks_and_replay_are_chosen_by_name(project):
    figures = bench(project, "checks", "replay", "--files", "20", "--events", "300")

    assert {it["part"] for it in figures.values()} == {"checks", "replay"}
    status = figures["git status", "ms"]["value"]
    assert figures["turn end", "ms"]["at_most"] == round(2 * status + 60)
    assert figures["the same with 20 syntax checks", "ms"]["at_most"] == 20_000
    for case in ("transcripts", "command lists"):
        assert 300 <= figures[case, "events"]["value"] < 400
        assert figures[case, "events a second"]["at_least"] == 5000


def test_import_is_timed_twice(project):
    figures = bench(project, "import", "--files", "50")

    assert [figures[f"{case}, 5 rule files", "ms"]["at_most"] for case in ("first", "again")] == [
        10_000
    ] * 2


@pytest.mark.parametrize(
    "options", ["codex --team", "grok-build", "opencode", "copilot-cli", "gemini-cli --team"]
)
def test_each_harness_answers_the_benchmarks_payloads(project, options):
    figures = bench(project, "--host", *options.split(), "--memories", "2", "--compile", "1")
    cases = TIMED if options == "copilot-cli" else CASES
    assert all(figures[f"{case.name}, 2", "ms"]["value"] > 0 for case in cases)
    assert figures["Write, firing, 2", "x python"]["at_most"] == (1.6 if " " in options else 1.5)


def test_a_hook_that_stays_silent_is_not_timed(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.home))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    ignored = evolve(HARNESSES["claude-code"], payload=lambda *_: {})

    with pytest.raises(DDError, match="answered wrongly"):
        list(hook_figures(ignored, [1], 1))


def test_each_figure_stands_beside_its_target(capsys):
    print_figures(
        [
            Figure("part", "quick", "ratio", 1.2, at_most=1.5),
            Figure("part", "slow", "ratio", 1.6, at_most=1.5),
            Figure("part", "slow", "rate", 6000, at_least=5000),
        ]
    )

    assert [re.split(r"  +", line) for line in capsys.readouterr().out.split("\n") if line] == [
        ["PART", "RATIO", "RATE"],
        ["quick", "1.20 (<= 1.5)", "-"],
        ["slow", "1.60 (<= 1.5) !", "6,000 (>= 5,000)"],
        ["2 of 3 targets met. A miss is marked !"],
    ]


def test_four_sources_are_timed_through_committed_hooks_and_leave_the_home_alone(project):
    figures = bench(
        project, "--team", "--sources", "--file-checks", "--memories", "8", "--compile", "1"
    )

    assert figures["Bash, firing, 8", "x python"]["at_most"] == 1.6
    assert list(project.home.iterdir()) == []


def test_the_editors_memory_does_not_grow_with_edits(project):
    sizes = ["--memories", "1", "--lines", "10", "--edits", "2000"]
    done = project.run([sys.executable, "-m", "deltadictum_lsp.bench", *sizes])
    assert done.stdout.startswith("1 memories, 10 lines, 2,000 edits, 2 findings\n"), done.stderr
    assert re.search(r"^growth .* met$", done.stdout, re.MULTILINE), done.stdout
    assert done.returncode == ("MISSED" in done.stdout)
