import time

import pytest

from deltadictum_capture.health.findings import health_report, report_data
from deltadictum_capture.health.usage import read_usage
from deltadictum_capture.maintenance.run import maintain
from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.rules import Context
from deltadictum_core.store import review
from deltadictum_core.store.store import Store
from tests.support.sessions import age, record, remember_earlier, told

TOPIC = "db/pools"
WIDE = {"on": ["read", "edit"], "paths": ["src/**"]}
TEXT = "".join(f"line {n}\n" for n in range(30))


def health(project):
    root = project.root
    return report_data(health_report(Context(root, Store(root).load(), Coverage.of(root))))


def sessions(project, fired, quiet, touch="read src/app.py", clause=0):
    for _ in range(fired):
        record(project, touch, activity=[told(TOPIC, clause=clause)])
    for _ in range(quiet):
        record(project, "read README.md")


def test_an_empty_project_has_a_short_report(project):
    assert project.dd("health").stdout == (
        "0 live memories, 0 sessions\n"
        "  Nothing has been delivered yet. `deltadictum doctor` tests the hooks.\n\n"
        "Capture\n  0 asks, 0 proposals: 0 stored (0 activated), 0 rejected\n\n"
        "✓ Nothing needs attention.\n"
    )


def test_use_is_the_same_before_and_after_maintenance(project):
    remember_earlier(project, TOPIC)
    remember_earlier(project, "db/cheap")
    by_symbol = told(TOPIC, "hold", fields=["paths", "symbols"], event="edit")
    record(project, activity=[told(TOPIC), told("db/cheap", tokens=5), by_symbol])
    before = project.dd_json("health")
    maintain(project.root)
    assert project.dd_json("health") == before
    first = before["memories"][0]
    assert (first["topic"], first["fires"], first["tokens"]) == (TOPIC, 2, 80)
    assert first["by_field"] == {"paths": 2, "symbols": 1}

    usage = read_usage(project.root, Store(project.root).load())
    assert [use.topic for use in usage.costliest()] == [TOPIC, "db/cheap"]
    assert [(each.type, each.event) for each in usage.recent(id="db-pools")] == [
        ("hold", "edit"),
        ("delivery", "read"),
    ]
    assert sum(day.tokens for day in usage.per_day(2)) == 85


@pytest.mark.parametrize(("fired", "quiet", "hubs"), [(9, 0, 0), (3, 7, 0), (4, 6, 1)])
def test_a_hub_fired_in_over_30_percent_of_ten_sessions(project, fired, quiet, hubs):
    remember_earlier(project, TOPIC, triggers=[WIDE])
    sessions(project, fired, quiet)
    assert len(health(project)["hubs"]) == hubs


@pytest.mark.parametrize(
    ("keys", "touch", "change"),
    [
        (
            {"evidence": [{"type": "file", "path": "src/db/a.py"}]},
            "read",
            {"paths": ["src/db/*.py"]},
        ),
        ({"evidence": [{"type": "file", "path": "src/a.py"}]}, "read", {"paths": ["src/a.py"]}),
        ({"body": "Call open_pool once."}, "edit", {"on": ["edit"], "symbols": ["open_pool"]}),
        ({"evidence": [{"type": "file", "path": "src/gone/a.py"}]}, "read", {"on": ["edit"]}),
        ({}, "edit", {"not_paths": ["src/app.py"]}),
    ],
)
def test_a_hub_gets_a_narrower_clause(project, keys, touch, change):
    project.write("src/a.py")
    project.write("src/db/a.py")
    remember_earlier(project, TOPIC, triggers=[{"on": ["run"], "commands": ["x"]}, WIDE], **keys)
    sessions(project, 6, 4, f"{touch} src/app.py", clause=1)
    (hub,) = health(project)["hubs"]
    assert (hub["clause"], hub["trigger"], hub["narrower"]) == (1, WIDE, WIDE | change)
    assert (hub["would_fire_in"], hub["replayed"]) == (0, 10)


def test_a_hub_on_a_command_gets_its_subcommand(project):
    triggers = [{"on": ["run"], "commands": ["git"]}]
    remember_earlier(project, TOPIC, triggers=triggers, body="Never push on Fridays.")
    for word in ["status"] * 9 + ["push"]:
        call = {"type": "call", "events": [{"kind": "run", "commands": [["git", word]]}]}
        record(project, rows=[call], activity=[told(TOPIC)])
    report = project.dd("health").stdout
    assert 'try  on = ["run"], commands = ["git push"]' in report
    assert "would have fired in 1 of the last 10" in report


def test_narrowing_ends_a_hub_and_reviewing_does_not(project):
    remember_earlier(project, TOPIC, triggers=[WIDE])
    sessions(project, 10, 0)
    review.mark_reviewed(Store(project.root), TOPIC)
    assert health(project)["hubs"]
    time.sleep(0.02)  # File times move in steps.
    project.remember(TOPIC, paths=["src/db/**"])
    assert not health(project)["hubs"]


def test_dead_triggers_idle_memories_and_due_revisits(project):
    project.write("src/app.py")
    remember_earlier(project, "db/dead", paths=["scr/**"])
    revisits = [
        {"kind": "date", "date": f"{year}-01-01", "description": "v2"} for year in (2020, 2999)
    ]
    remember_earlier(project, TOPIC, paths=["src/**"], revisit_when=revisits)
    sessions(project, 1, 9)
    project.remember("db/new", paths=["src/**"])
    age(project.root / ".dd/memories/db-new.toml", -1)
    report = health(project)
    assert [(d["topic"], d["field"]) for d in report["dead_triggers"]] == [
        ("db/dead", "triggers[0].paths[0]")
    ]
    assert [use["topic"] for use in report["idle"]] == ["db/dead"]
    assert [each["why"] for each in report["due"]] == ["since 2020-01-01: v2"]


def test_a_revisit_with_no_hash_is_due_here_as_in_the_review_queue(project):
    project.write("a.py", "one")
    project.remember(TOPIC, paths=["a.py"], revisit_when=[{"kind": "file_changed", "path": "a.py"}])
    project.commit()
    assert health(project)["due"] == []
    project.write("a.py", "two")
    assert [each["why"] for each in health(project)["due"]] == ["a.py changed"]


def cite(project, path="src/a.py"):
    project.write(path, TEXT)
    project.remember(TOPIC, paths=[path], evidence=[{"type": "file", "path": path}])
    review.verify(Store(project.root), TOPIC)
    project.commit()


@pytest.mark.parametrize("how", ["committed", "staged", "plain"])
def test_a_moved_file_is_found_and_followed_only_on_request(project, how):
    cite(project)
    project.git("mv", "src/a.py", "src/b.py")
    project.commit()
    (project.root / "src/b.py").rename(project.root / "src/é c.py")
    if how != "plain":
        project.commit() if how == "committed" else project.git("add", "-A")
    maintain(project.root)
    assert project.git("status", "--porcelain", ".dd") == ""
    assert [(s["state"], s["moved_to"]) for s in health(project)["stale"]] == [
        ("moved", "src/é c.py")
    ]
    assert "moved to src/é c.py" in health(project)["dead_triggers"][0]["why"]
    assert f"Pointed {TOPIC} at src/é c.py" in project.dd("maintain", "--follow-renames").stdout
    report = health(project)
    assert report["stale"] == report["dead_triggers"] == []


def test_text_that_changed_on_the_way_stays_stale(project):
    cite(project)
    project.git("mv", "src/a.py", "src/b.py")
    project.write("src/b.py", f"{TEXT}more\n")
    project.commit()
    project.dd("maintain", "--follow-renames")
    assert [(s["path"], s["state"]) for s in health(project)["stale"]] == [("src/b.py", "changed")]
    (project.root / "src/b.py").unlink()
    assert [s["state"] for s in health(project)["stale"]] == ["gone"]


@pytest.mark.parametrize(("then", "ignored"), [("repeats", 1), ("stops", 1), ("fixes", 0)])
def test_a_check_is_ignored_when_findings_repeat_or_change_nothing(project, then, ignored):
    check = {"paths": ["src/**"], "also_change": ["CHANGES"], "say": "Note it."}
    remember_earlier(project, TOPIC, check=check)
    for id in "abc":
        record(project, "read src/a.py", activity=[told(TOPIC, "finding", repeated=False)], id=id)
        maintain(project.root)
        if then != "stops":
            again = [told(TOPIC, "finding", repeated=True)] * (then == "repeats")
            record(project, "edit CHANGES", activity=again, id=id)
    assert len(health(project)["ignored_checks"]) == ignored


def test_the_funnel_counts_outcomes_with_their_reasons(project):
    answers = [("active", []), ("candidate", ["broad"]), *[("rejected", ["generic"])] * 2]
    rows = [{"type": "proposal", "result": result, "reasons": why} for result, why in answers]
    record(project, rows=[{"type": "ask", "tokens": 300}, *rows])
    assert (
        "  1 ask, 4 proposals: 2 stored (1 activated), 2 rejected\n"
        "  Not activated: broad 1\n  Rejected: generic 2\n"
    ) in project.dd("health").stdout


def test_doctor_reports_capture_and_damaged_counters(project):
    project.write(".dd/local/maintenance/counters.sqlite", "junk")
    project.write(".dd/inbox/left.json", "{}")
    before = project.dd("doctor", code=None).stdout
    assert "Capture asks for lessons" in before
    assert "counters are damaged" in before
    assert ".dd/inbox holds 1 file" in before
    maintain(project.root)
    assert "Maintenance last ran within a day." in project.dd("doctor", code=None).stdout
