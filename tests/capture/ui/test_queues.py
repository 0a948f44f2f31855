import json

import pytest

from deltadictum_core.store.review import file_request
from deltadictum_core.store.store import Store
from tests.support.acting import Actor
from tests.support.project import memory_data
from tests.support.sessions import record, remember_earlier, told
from tests.support.working import proposal, with_a_store

CITED = [{"type": "file", "path": "tests/a.py", "lines": [2, 2]}]
CHECK = {
    "say": "No printing.",
    "paths": ["tests/*.py"],
    "if_content": "print",
    "examples": {"violates": "print()", "passes": "log()"},
}


@pytest.fixture(autouse=True)
def a_test_file(project):
    project.write("tests/a.py", "one\ntwo\nthree\n")


def statuses(project):
    return {m["id"]: m["status"] for m in project.dd_json("list", "--all")}


def test_a_candidate_says_why_dd_did_not_accept_it(project, person):
    with_a_store(project).proposed(proposal(evidence=None, hold=True))

    page = person.open("/queue/candidates")

    assert "It asks for a hold, which only a person can set" in page.text
    assert page.count("candidates") == person.open("/new").count("candidates") == 1


def test_decisions_in_bulk_are_undone_together(project, person):
    files = [project.remember(f"a/{name}", status="candidate") for name in "xyz"]
    before = [file.read_bytes() for file in files]

    page = person.open("/queue/candidates")
    page = person.press(page, "Reject", {"why": "The code says so"}, tick=["a/x", "a/z"])

    assert "Rejected 2 memories" in page.text and page.count("candidates") == 1
    assert statuses(project) == {"a-x": "archived", "a-y": "candidate", "a-z": "archived"}
    assert "The code says so" in files[0].read_text()
    assert person.press(page, "Undo").count("candidates") == 3
    assert [file.read_bytes() for file in files] == before
    assert "nothing to undo" in person.press(page, "Undo").text


def test_a_bulk_decision_that_does_not_fit_one_changes_none(project, person):
    project.remember("a/x", status="candidate")
    project.remember("a/y")

    page = person.press(person.open("/memories"), "Reject", tick=["a/x", "a/y"])

    assert "only a candidate can be rejected" in page.text
    assert statuses(project) == {"a-x": "candidate", "a-y": "active"}
    assert "No memory is selected" in person.press(page, "Archive", tick=["none"]).text


def test_undo_leaves_a_later_change_alone(project, person):
    file = project.remember("a/x")
    page = person.press(person.open("/memory/a-x"), "Archive")
    later = file.read_text().replace("Body of", "Later body of")
    file.write_text(later)

    assert "Not undone" in person.press(page, "Undo").text
    assert file.read_text() == later


def test_nobody_accepts_text_that_they_have_not_seen(project, person):
    project.remember("a/x", status="candidate")
    page = person.open("/queue/candidates")
    project.remember("a/x", status="candidate", body="Something else altogether.")

    page = person.press(page, "Accept")

    assert "changed since it was read" in page.text and "Something else" in page.text
    assert statuses(project) == {"a-x": "candidate"}


@pytest.mark.parametrize(("label", "status"), [("Grant", "archived"), ("Dismiss", "active")])
def test_an_agents_request_is_answered(project, person, label, status):
    project.remember("a/x")
    file_request(Store(project.root), "a/x", "archive", "The store is gone.")
    page = person.open("/queue/requests")

    assert "Archive: The store is gone." in page.text
    assert person.press(page, label).count("requests") == 0
    assert statuses(project) == {"a-x": status}


def test_what_dd_accepted_is_disputed_upheld_and_so_reviewed(project, person, agent):
    project.remember("a/x", origin="model_initiated")
    project.remember("b/y", origin="model_initiated", paths=["tests/a.py"], body="Other words.")

    page = person.press(person.open("/queue/unreviewed"), "Dispute", {"why": "It worked today"})
    assert page.count("disputed") == 1
    page = person.open("/queue/disputed")
    assert "It worked today" in page.text
    person.press(page, "Uphold")
    page = person.press(person.open("/queue/unreviewed"), "Mark reviewed")

    assert page.count("unreviewed") == page.count("disputed") == 0
    assert "\n[TRAP] Title of a/x" in (text := agent.read("tests/a.py").text)
    assert "\n[TRAP] Title of b/y" in text


def test_evidence_that_changes_while_it_runs_is_queued_and_reverified(project, person):
    project.remember("a/x", evidence=CITED)
    project.dd("verify", "a/x")
    project.commit()
    assert person.open("/").count("stale") == 0
    project.write("tests/a.py", "one\nTWO\nthree\n")

    page = person.open("/queue/stale")

    assert "The evidence in tests/a.py:2-2 has changed" in page.text and "TWO" in page.text
    assert person.press(page, "Re-verify").count("stale") == 0
    (project.root / "tests/a.py").unlink()
    page = person.press(person.open("/queue/stale"), "Re-verify", tick=["a/x"])
    assert "is not a file of this project" in page.text and page.count("stale") == 1


def test_a_due_memory_leaves_once_reviewed(project, person):
    project.remember(revisit_when=[{"kind": "date", "date": "2020-01-01", "description": "Look"}])
    page = person.open("/queue/stale")

    assert "Due on 2020-01-01: Look" in page.text
    assert person.press(page, "Mark reviewed").count("stale") == 0


def test_keeping_one_side_of_a_conflict_supersedes_the_other(project, person):
    project.remember("a/x", name="ours")
    project.remember("a/x", name="theirs")

    page = person.open("/queue/conflicts")

    assert (page.count("conflicts"), page.count("duplicates")) == (2, 0)
    assert person.press(page, "Keep this one").count("conflicts") == 0
    assert statuses(project) == {"ours": "active", "theirs": "superseded"}


@pytest.mark.parametrize(
    ("label", "archived"), [("Archive b/y", ["b-y"]), ("Archive a/x", ["a-x"]), ("Keep both", [])]
)
def test_duplicates_are_found_and_answered(project, person, label, archived):
    said = {"title": "Carts expire", "body": "A nightly job deletes carts after fourteen days."}
    project.remember("a/x", **said)
    project.remember("c/z", title="Round tax", body="Per line, never on the total.")
    assert person.open("/").count("duplicates") == 0
    project.remember("b/y", **said | {"title": "Old carts expire"})

    page = person.open("/queue/duplicates")

    assert page.count("duplicates") == 1 and "in common with a/x" in page.text
    assert person.press(page, label).count("duplicates") == 0
    assert [id for id, status in statuses(project).items() if status == "archived"] == archived


def test_a_dead_trigger_revives_with_its_file(project, person):
    project.remember(paths=["docs/*.md"])
    assert "docs/*.md covers no file" in person.open("/queue/dead").text

    project.write("docs/guide.md")

    assert person.open("/").count("dead") == 0


def test_a_hub_is_narrowed_as_suggested(project, person):
    remember_earlier(project, "a/x")
    for _ in range(10):
        record(project, "read tests/a.py", activity=[told("a/x")])
    page = person.open("/queue/hubs")
    assert "Fired in 10 of 10 sessions" in page.text

    editor = person.open(next(link for link in page.links if "narrow" in link))
    assert (
        "Would have fired in 0 of 10" in editor.text and "As saved, it fires in 10" in editor.text
    )
    page = person.press(editor, "Save")

    assert (page.url.path, page.count("hubs")) == ("/queue/hubs", 0)
    assert project.dd_json("show", "a/x")["triggers"][0]["on"] == ["edit", "write"]


def test_an_ignored_check_waits_until_reviewed(project, person):
    overdue = [{"kind": "date", "date": "2020-01-01"}]
    remember_earlier(project, "a/x", check=CHECK, revisit_when=overdue)
    for _ in range(3):
        record(project, "read tests/a.py", activity=[told("a/x", "finding")])

    page = person.open("/queue/ignored")

    assert "3 followed by no change" in page.text and "Due on 2020-01-01" in page.text
    assert person.press(page, "Mark reviewed").count("ignored") == 0


def test_a_watched_file_is_reviewed_only_as_its_diff_showed_it(project, person):
    project.write("Makefile", "old\n")
    project.remember("a/x", revisit_when=[{"kind": "file_changed", "path": "Makefile"}])
    project.commit()
    project.write("Makefile", "new\n" * 500)

    page = person.open("/queue/stale")
    assert "1old 1new" in page.text and "101 more lines" in page.text

    project.write("Makefile", "newer\n")
    page = person.press(page, "Mark reviewed")
    assert "changed again" in page.text and "1old 1newer" in page.text
    assert person.press(page, "Mark reviewed").count("stale") == 0


def test_a_json_memory_keeps_its_page_when_it_becomes_toml(project, person):
    data = memory_data("a/x", id="old-one", schema_version=8)
    project.write(".dd/memories/some name.json", json.dumps(data))

    page = person.press(person.open("/memory/old-one"), "Archive")
    assert "some name.toml" in page.text
    page = person.press(page, "Restore")

    assert page.status == 200 and statuses(project) == {"old-one": "active"}


def test_a_rewrite_from_another_checkout_is_put_back_from_git(project, person):
    file = project.remember("a/x", body="As a person wrote it.")
    before = file.read_bytes()
    project.commit()
    project.remember("a/x", body="Rewritten.", review={"accepted": {"by": "agent"}})
    project.commit()

    page = person.open("/queue/unreviewed")

    assert "As a person wrote it" in page.text and "by a person" not in page.text
    assert person.press(page, "Put it back").count("unreviewed") == 0
    assert file.read_bytes() == before


def test_what_an_agent_removed_can_be_restored(project, person):
    archived = {"by": "agent", "was": "active", "why": "its file was deleted"}
    project.remember("a/b", status="archived", review={"archived": archived})
    page = person.open("/queue/removed")
    assert page.count("removed") == 1
    assert person.press(page, "Restore").count("removed") == 0
    assert [memory["topic"] for memory in project.dd_json("list")] == ["a/b"]


def test_a_file_that_an_agent_deleted_can_be_restored_or_left_out(project, person):
    agent = Actor(project)
    files = [project.remember(f"a/{name}") for name in "xy"]
    agent.runs("rm .dd/memories/*.toml")

    page = person.press(person.open("/queue/removed"), "Restore", tick=["a/x"])
    assert "Restored a/x" in page.text and page.count("removed") == 1
    page = person.press(page, "Mark reviewed")

    assert "Reviewed a/y" in page.text and "Title of a/y" not in page.text
    assert [file.exists() for file in files] == [True, False]

    page = person.press(page, "Undo")
    assert "Title of a/y" in page.text and page.count("removed") == 1
    assert not files[1].exists()
