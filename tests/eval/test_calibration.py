import json

from tests.support.trials import Lab, made_up_results, posix_only


def test_it_keeps_controls_and_the_four_hardest_failed_tasks_of_a_situation(project):
    runs = {"a": "110", "b": "000", "c": "100", "d": "000", "e": "010", "easy": "111"}
    runs |= {"elsewhere": "110"} | {f"control-{number}": "111" for number in range(5)}
    table = {task: {"none": alone, "dd": "000"} for task, alone in runs.items()}
    situations = dict.fromkeys(runs, "one") | {"elsewhere": "another"}
    made_up_results(project.root / "results", table, situations=situations)

    done = project.dd("eval", "calibrate", "results")

    selection = json.loads(project.read("selection.json"))
    assert set(runs) - set(selection["tasks"]) == set(selection["dropped"]) == {"a", "easy"}
    assert "going by m (scripted)" in done.stdout


def test_a_task_that_the_agent_never_tried_alone_is_an_error(project):
    made_up_results(project.root / "results", {"a": {"none": "0"}, "b": {"dd": "0"}})

    assert "no run of b" in project.dd("eval", "calibrate", "results", code=1).stderr
    assert not (project.root / "selection.json").exists()


@posix_only
def test_a_change_after_calibration_shows_in_the_report(project):
    lab, settings = Lab(project), ("--suite", "suite", "--model", "m", "--repetitions", 1)
    lab.task("easy", memory_check={"command": "true"})
    selection = project.dd_json("eval", "calibrate", *settings)
    lab.task("price", prompt="Double the price, in whole numbers.")

    done = lab.run("--selection", "selection.json", tasks=())
    lab.task("greet", control=True, prompt="Changed later still.")

    assert {row["condition"] for row in lab.records(folder="dd-calibration")} == {"none"}
    assert set(selection["tasks"]) == {row["task"] for row in lab.records()} == {"price", "greet"}
    assert "Changed since calibration: price." in done.stderr
    assert project.dd_json("eval", "report")["warnings"][:2] == [
        "Changed since calibration: price.",
        "Changed since they were run: greet.",
    ]
