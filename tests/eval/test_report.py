import json
import re
import shutil
import sys

import pytest

from deltadictum_eval.trial.records import Arrival, Judgment, Ruling
from tests.support.trials import made_up_results

# By task, dd less none is 1, 0, 0 and 0.
TABLE = {
    "a": {"none": "00", "dd": "11"},
    "b": {"none": "01", "dd": "10"},
    "c": {"none": "11", "dd": "11"},
    "d": {"none": "00", "dd": "00"},
    "control": {"none": "11", "dd": "00"},
}


def difference(comparison, measure="resolved"):
    [only] = comparison["differences"]
    assert (only["condition"], only["baseline"]) == ("dd", "none")
    return only["measures"][measure]


def test_the_figures_of_a_worked_example(project):
    def key_memory(row):
        arrives = row.condition == "dd" and row.task != "d"
        arrival = Arrival("hook", row.repetition, row.task != "c") if arrives else None
        return {} if row.task == "control" else {"x/y": arrival}

    results = made_up_results(
        project.root / "dd-results",
        TABLE,
        peak_context=lambda row: 1300 if row.condition == "dd" else 1000,
        seconds=lambda row: 10 * row.repetition,
        arrivals=key_memory,
    )
    rulings = {"tested": None, "scoped": True, "conventions": False}
    rulings = {key: Ruling(met, "") for key, met in rulings.items()}
    results.append(Judgment("m a dd 1", "j", "scripted", 0, rulings))

    report = project.dd_json("eval", "report")

    [section] = report["models"]
    tasks, dd = section["memory_tasks"], section["memory_tasks"]["conditions"]["dd"]
    assert dd["resolution"] == pytest.approx(
        {"value": 5 / 8, "low": 0.3057, "high": 0.8632, "count": 8}, abs=1e-4
    )
    assert dd["means"] == {
        "resolved": 5 / 8,
        "requirements": 5 / 8,
        "peak_context": 1300,
        "seconds": 15,
        "cost": 0.5,
        "quality": 0.5,
        "tested": None,
        "scoped": 1,
        "conventions": 0,
    }
    assert difference(tasks) == {"value": 0.25, "low": 0, "high": 0.75, "count": 4}
    assert difference(tasks, "peak_context")["value"] == 300
    assert difference(section["controls"]) == {"value": -1, "low": None, "high": None, "count": 1}
    delivery = section["delivery"]["dd"]
    assert [delivery[key] for key in ("needed", "arrived", "before_first_edit")] == [8, 6, 4]
    assert (delivery["median_calls_before"], section["total_cost"]) == (1.5, 10)
    assert "ceiling" not in str(section["warnings"])
    assert report["warnings"][0].startswith("19 runs not judged")
    assert json.loads(project.read("dd-results/report.json")) == report
    markdown = project.read("dd-results/report.md")
    assert "| dd | 8 | 62% [31, 86] | 62% | - | 100% | 0% | 1,300 | 15.0 | 0.500 |" in markdown
    assert "| dd - none | 4 | +25 [+0, +75] |" in markdown


def test_totals_pair_within_a_model_and_never_mix_in_scripted_runs(project):
    real = {"source": "anthropic"}
    made_up_results(project.root / "all/1", {"a": {"none": "0", "dd": "1"}}, model="x", **real)
    made_up_results(project.root / "all/2", {"a": {"none": "1", "dd": "1"}}, model="y", **real)
    made_up_results(project.root / "all/3", {"a": {"none": "000"}}, model="z", **real)
    made_up_results(project.root / "all/4", {"a": {"none": "1", "dd": "0"}}, model="x-script")
    shutil.copytree(project.root / "all/1", project.root / "all/copy")

    report = project.dd_json("eval", "report", "all", "--out", "out")

    [total] = report["totals"]
    assert (len(report["models"]), len(total["models"]), total["runs"]) == (4, 3, 7)
    assert difference(total["memory_tasks"]) == {
        "value": 0.5,
        "low": None,
        "high": None,
        "count": 1,
    }
    ceilings = ["ceiling" in str(section["warnings"]) for section in report["models"]]
    assert ceilings == [False, True, False, True]
    assert "## Total across 3 models" in project.read("out/report.md")


@pytest.mark.parametrize(
    ("source", "notice"),
    [("scripted", ["SCRIPTED"]), ("unverified", ["UNVERIFIED"]), ("anthropic", [])],
)
def test_every_form_names_the_model_and_marks_what_may_be_scripted(project, source, notice):
    table = {"<script>|x": {"none": "0", "dd": "1"}, "unfinished": {"none": "0"}}
    made_up_results(project.root / "dd-results", table, model="model-7", source=source)

    printed = project.dd("eval", "report").stdout

    page = project.read("dd-results/report.html")
    for text in (printed, page, project.read("dd-results/report.json")):
        assert "model-7" in text
        assert re.findall(r"([A-Z]+) MODEL\.", text) == notice
        assert "incomplete, with 3 of 4 runs" in text
    assert r"\<script>\|x" in printed
    assert "<script" not in page
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"]


def test_folders_whose_tasks_differ_are_not_merged(project):
    for name in "12":
        made_up_results(project.root / name, TABLE, model=name)
    project.write("2/trial.json", project.read("2/trial.json").replace('"0"', '"1"'))

    assert "cannot be merged" in project.dd("eval", "report", "1", "2", code=1).stderr


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("trial.json", "[", "trial.json is not as `eval` wrote it"),
        ("rows.jsonl", '{"id": 1}\n', "rows.jsonl is not as `eval` wrote it"),
        ("rows.jsonl", "", "No run has finished"),
    ],
)
def test_damaged_results_are_named(project, file, text, said):
    assert "holds no trial" in project.dd("eval", "report", code=1).stderr
    made_up_results(project.root / "dd-results", TABLE)
    project.write(f"dd-results/{file}", text)

    assert said in project.dd("eval", "report", code=1).stderr


def test_without_the_extra_it_says_how_to_install_from_a_clone(project):
    made_up_results(project.root / "dd-results", TABLE)
    without = "import sys; sys.modules.update(scipy=None, numpy=None, matplotlib=None)"
    argv = [sys.executable, "-c", f"{without}; from deltadictum_core.cli import main; main()"]

    report, audit = (project.run([*argv, "eval", *a]) for a in (["report"], ["audit", "--help"]))

    assert (report.returncode, audit.returncode) == (1, 0)
    assert "'.[report]'` in a clone" in report.stderr
    assert len(report.stderr.splitlines()) == 1
