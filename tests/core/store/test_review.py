import datetime

import pytest

from deltadictum_core.errors import DDError
from deltadictum_core.store import editing, review
from deltadictum_core.store.journal import ChangedMeanwhile
from deltadictum_core.store.queue import review_queue
from deltadictum_core.store.supersession import TopicTaken
from tests.core.store.samples import files, statuses
from tests.support.project import memory_data


def queued(store, today=None):
    queues = review_queue(store.root, store.load(), today)
    return {name: [item.reasons for item in items] for name, items in queues.items() if items}


@pytest.mark.parametrize(
    ("operation", "old", "new"),
    [
        (review.accept, "superseded", "active"),
        (review.reject, "active", "archived"),
        (review.archive, "archived", "candidate"),
        (lambda store, name: review.dispute(store, name, "Why"), "contested", "candidate"),
        (review.mark_reviewed, "active", "candidate"),
    ],
)
def test_each_operation_and_its_undoing(project, store, revision, operation, old, new):
    before = files(project)
    receipt = operation(store, "a/b")
    assert statuses(project) == {"old": old, "new": new}
    after = files(project)
    undone = review.undo(store, receipt)
    assert files(project) == before != after
    review.undo(store, undone)
    assert files(project) == after


@pytest.mark.parametrize(
    ("operation", "names"),
    [
        (review.reject, ["new", "old"]),
        (review.restore, "old"),
        (review.settle, "old"),
        (review.accept, ["new", "old"]),
        (review.archive, ["old", "absent"]),
    ],
)
def test_one_refusal_changes_nothing(project, store, revision, operation, names):
    before = files(project)
    with pytest.raises(DDError):
        operation(store, names)
    assert files(project) == before


def test_only_a_person_lets_an_overtaken_revision_win(project, store, revision):
    project.remember("a/b", name="late", title="late", status="candidate", replaces="old")
    review.accept(store, "new")
    with pytest.raises(TopicTaken):
        review.accept(store, "late", by="dd")
    assert review.accept(store, "late").entry.memory.replaces == "new"
    assert statuses(project) == {"old": "superseded", "new": "superseded", "late": "active"}


def test_archiving_a_revision_does_not_revive_what_it_replaced(project, store):
    project.remember("a/b", name="old", title="old")
    project.remember("a/b", name="new", title="new", replaces="old")
    review.archive(store, "a/b")
    assert statuses(project) == {"old": "superseded", "new": "archived"}


def test_restore_returns_a_memory_to_where_it_was(project, store, revision):
    review.reject(store, "new")
    review.archive(store, "old")
    review.restore(store, ["new", "old"])
    assert statuses(project) == {"old": "active", "new": "candidate"}


def test_neither_restore_nor_undo_makes_a_second_live_memory(project, store):
    project.remember("a/b", name="old")
    receipt = review.archive(store, "old")
    editing.add(store, memory_data("a/b"))
    with pytest.raises(TopicTaken):
        review.restore(store, "old")
    with pytest.raises(TopicTaken):
        review.undo(store, receipt)


def test_a_later_edit_is_neither_undone_nor_accepted_unseen(project, store, revision):
    seen = store.load().find("new")
    receipt = review.archive(store, "old")
    project.remember("a/b", name="old", title="edited", status="archived")
    project.remember("a/b", name="new", title="swapped", status="candidate")
    with pytest.raises(ChangedMeanwhile):
        review.undo(store, receipt)
    with pytest.raises(ChangedMeanwhile):
        review.accept(store, seen)


def test_settling_disputes_and_conflicts(project, store):
    project.remember("a/b", name="ours", title="ours")
    review.dispute(store, "ours", "Fixed upstream")
    assert queued(store) == {"disputed": [("Fixed upstream",)]}
    project.remember("a/b", name="theirs", title="theirs")
    assert len(queued(store)["conflicts"]) == 2
    review.settle(store, "ours")
    assert statuses(project) == {"ours": "active", "theirs": "superseded"}
    assert queued(store) == {}


def test_what_dd_accepted_waits_until_it_is_reviewed(store):
    issues = {"issues": ["a trigger is broad"]}
    draft = memory_data("a/b", origin="model_initiated", status="candidate", review=issues)
    editing.add(store, draft, by="agent")
    assert queued(store) == {"candidates": [("a trigger is broad",)]}
    review.accept(store, "a/b", by="dd")
    assert list(queued(store)) == ["unreviewed"]
    review.mark_reviewed(store, "a/b")
    assert queued(store) == {}


@pytest.mark.parametrize(
    ("kind", "answer", "status"),
    [
        ("archive", review.grant, "archived"),
        ("dispute", review.grant, "contested"),
        ("revise", review.grant, "contested"),
        ("archive", review.dismiss, "active"),
    ],
)
def test_a_request_waits_for_a_person(project, store, kind, answer, status):
    project.remember("a/b")
    assert review.file_request(store, "a/b", kind, "Outdated").entry.status == "active"
    assert review.file_request(store, "a/b", kind, "Outdated").steps == ()
    assert queued(store) == {"requests": [(f"{kind}: Outdated",)]}
    entry = answer(store, "a/b").entry
    assert entry.status == status
    assert not entry.memory.review.requests


def test_an_edit_ends_the_dispute_of_a_granted_revision_and_no_other(project, store):
    for topic in ("a/asked", "a/disputed"):
        project.remember(topic)
        review.file_request(store, topic, "revise", "Outdated")
    review.dispute(store, "a/disputed", "It worked today")
    for topic in ("a/asked", "a/disputed"):
        review.grant(store, topic)
        editing.update(store, topic, memory_data(topic, body="Newer."))
    assert queued(store) == {"disputed": [("It worked today",)]}


def test_verify_follows_moved_lines_and_takes_changed_ones(project, store):
    file = project.write("a.py", "one\ntwo\n")
    cited = [{"type": "file", "path": "a.py", "lines": [2, 2]}]
    editing.add(store, memory_data("a/b", evidence=cited))
    project.write("a.py", "zero\none\ntwo\n")
    assert queued(store) == {}
    assert review.verify(store, "a/b").entry.memory.evidence[0].lines == (3, 3)
    project.commit()
    project.write("a.py", "zero\none\nTWO\n")
    assert queued(store) == {"stale": [("the evidence in a.py:3-3 has changed",)]}
    review.verify(store, "a/b")
    assert queued(store) == {}
    file.unlink()
    assert "a.py" in review.verify(store, "a/b").notes[0]
    assert list(queued(store)) == ["stale"]


def test_revisits_come_due_until_reviewed(project, store):
    project.write("a.py", "one")
    revisits = [
        {"kind": "date", "date": "2020-06-01", "description": "Contract ends"},
        {"kind": "file_changed", "path": "a.py"},
        {"kind": "manual", "description": "Some day"},
    ]
    editing.add(store, memory_data("a/b", revisit_when=revisits))
    assert queued(store, datetime.date(2020, 5, 31)) == {}
    project.write("a.py", "two")
    assert queued(store) == {"stale": [("due on 2020-06-01: Contract ends", "a.py changed")]}
    review.mark_reviewed(store, "a/b")
    assert queued(store) == {}
