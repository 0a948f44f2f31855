import json

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_core.errors import DDError
from deltadictum_core.model.convert import from_data, to_data
from deltadictum_core.model.memory import Evidence, Trigger
from deltadictum_core.store import editing, review
from deltadictum_core.store.files import parse_memory
from deltadictum_core.store.journal import ChangedMeanwhile
from deltadictum_core.store.layout import to_toml
from deltadictum_core.store.supersession import TopicTaken
from deltadictum_core.store.transaction import transaction
from tests.core.store.samples import BY_HAND, SCHEMA_8, files, statuses
from tests.support.project import memory_data

CITED = [{"type": "file", "path": "a.py", "lines": [2, 2]}]


def test_add_fills_in_the_rest(project, store):
    project.write("a.py", "one\ntwo\n")
    entry = editing.add(store, memory_data("a/b", evidence=CITED)).entry
    assert entry.name == f"a-b-{entry.memory.id[:8]}.toml"
    assert entry.memory.created == entry.memory.updated is not None
    assert (len(entry.memory.evidence[0].sha256), entry.memory.evidence[0].size) == (64, 3)
    assert '[[triggers]]\non = ["read", "edit", "write"]\n' in project.read(entry.path)
    assert project.git("status", "--short", "-uall", ".dd") == f"?? {entry.path}"


@pytest.mark.parametrize("path", ["missing.py", "../outside.py"])
def test_evidence_that_cannot_be_read(project, store, path):
    (project.root.parent / "outside.py").write_text("secret")
    draft = memory_data(evidence=[{"type": "file", "path": path}])
    with pytest.raises(DDError, match="not a file of this project"):
        editing.add(store, draft)
    assert editing.add(store, draft, by="agent").entry.memory.evidence[0].sha256 is None


def test_a_taken_topic_is_an_error_or_a_revision(project, store):
    project.remember("a/b", name="old")
    with pytest.raises(TopicTaken, match=r"old\.toml"):
        editing.add(store, [memory_data("x/y"), memory_data("a/b")])
    assert list(files(project)) == ["old.toml"]
    memory = editing.add(store, memory_data("a/b"), revise=True).entry.memory
    assert (memory.status, memory.replaces) == ("candidate", "old")


def test_operations_join_a_transaction(project, store):
    project.remember("a/b", title="old")
    with transaction(store) as change:
        review.archive(change, "a/b")
        editing.add(change, memory_data("a/b", title="new"))
        assert statuses(project) == {"old": "active"}
    assert statuses(project) == {"old": "archived", "new": "active"}
    review.undo(store, change.receipt)
    assert statuses(project) == {"old": "active"}


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_a_change_keeps_every_line_a_person_wrote(project, store, encoding, end):
    file = project.write(".dd/memories/m.toml", BY_HAND.replace("\n", end).encode(encoding))
    review.dispute(store, "m", "Fixed upstream?")
    review.archive(store, "m")
    lines = iter(file.read_bytes().decode(encoding).split(end))
    assert all(line in lines for line in BY_HAND.splitlines())
    assert store.load().find("m").status == "archived"


def test_an_update_keeps_the_comments_beside_what_it_changes(project, store):
    file = project.write(".dd/memories/m.toml", BY_HAND)
    memory = store.load().find("m").memory
    first = evolve(memory.triggers[0], paths=("tests/**/*.py", "e2e/**", "x"))
    triggers = (first, memory.triggers[1], Trigger(("run",), commands=("pytest",)))
    draft = evolve(memory, topic="a/b", triggers=triggers, evidence=(Evidence("note", "Seen"),))
    saved = editing.update(store, "m", draft).entry.memory
    assert evolve(saved, updated=None) == draft
    for kept in ('"a/b"   # keep this name', '.py",  # unit tests', "]]  # the usual way in"):
        assert kept in file.read_text("utf-8")


@pytest.mark.parametrize(
    "rest",
    [
        '[triggers]\non = "read" # kept',
        'triggers = [{ on = "read" }] # kept\nreview = { batch = 1 }',
        'triggers.on = "read" # kept\nreview.batch = 1\nreview.when = 2026-01-02',
        '[review.a]\nb = 1\n[[triggers]]\non = "read" # kept\n[review.c]\nd = 1',
    ],
)
def test_unusual_layouts_can_be_changed(project, store, rest):
    file = project.write(".dd/memories/m.toml", BY_HAND.partition("[[triggers]]")[0] + rest)
    before = store.load().find("m").memory
    after = review.archive(store, "m").entry.memory
    assert (after.status, after.triggers) == ("archived", before.triggers)
    assert to_data(after)["review"].items() > to_data(before).get("review", {}).items()
    assert "# kept" in file.read_text("utf-8")


def test_a_json_memory_becomes_toml_and_loses_nothing(project, store):
    data = json.loads(SCHEMA_8)
    data["review"] |= {"odd key": [1, None, {"deep": None}], "none": None}
    data["evidence"][0]["captured"] = {"by": "js"}
    project.write(".dd/memories/m.json", json.dumps(data))
    original, before = files(project), store.load().find("m.json").memory
    receipt = review.mark_reviewed(store, "billing/whole-cents")
    after = receipt.entry.memory
    assert list(files(project)) == ["m.toml"]
    assert after.check.dialect == "javascript"
    assert to_data(after)["review"].items() > data["review"].items()
    assert evolve(after, review=before.review, updated=before.updated) == before
    for key in ("evidence", "revisit_when", "triggers", "project_id", "id", "created"):
        assert to_data(after)[key] == data[key]
    review.undo(store, receipt)
    assert files(project) == original


@given(st.text(min_size=1).filter(str.strip), st.text())
def test_any_text_survives_being_written(body, other):
    memory = from_data(memory_data(body=body, review={other: [other, {other: other}]}), "id")
    assert parse_memory(to_toml(memory), "m.toml") == memory


@pytest.mark.parametrize(("name", "content"), [("m.toml", BY_HAND), ("m.json", SCHEMA_8)])
def test_saving_text_is_refused_if_the_file_changed_meanwhile(project, store, name, content):
    project.write(f".dd/memories/{name}", content)
    file, text, version = editing.read_text(store, name)
    assert editing.save_text(store, file, text, expected=version).steps == ()
    saved = editing.save_text(store, file, f"# Mine.\n{text}", expected=version).entry
    assert project.read(saved.path).startswith("# Mine.\n")
    with pytest.raises(ChangedMeanwhile):
        editing.save_text(store, saved.name, text, expected=version)


def test_new_lines_of_evidence_are_hashed_again(project, store):
    project.write("a.py", "one\ntwo\nthree\n")
    editing.add(store, memory_data("a/b", evidence=CITED))
    file, text, version = editing.read_text(store, "a/b")
    receipt = editing.save_text(store, file, text.replace("[2, 2]", "[3, 3]"), expected=version)
    assert receipt.entry.memory.evidence[0].size == len("three")


def test_an_edit_cannot_take_a_held_topic(project, store):
    project.remember("a/b")
    project.remember("a/c")
    with pytest.raises(TopicTaken):
        editing.update(store, "a/c", memory_data("a/b"))


def test_a_broken_file_can_be_repaired_but_a_newer_one_is_never_touched(project, store):
    project.write(".dd/memories/broken.toml", "topic =")
    newer = project.write(".dd/memories/newer.toml", "schema_version = 11")
    version = editing.read_text(store, "broken.toml")[2]
    assert editing.save_text(store, "broken.toml", BY_HAND, expected=version).entry.is_live
    with pytest.raises(DDError, match="newer version"):
        editing.save_text(store, "newer.toml", BY_HAND, expected=None)
    with pytest.raises(DDError, match="newer version"):
        review.archive(store, "newer")
    assert newer.read_text() == "schema_version = 11"


def test_dd_never_writes_a_file_it_would_refuse(project, store):
    with pytest.raises(DDError, match="64 KB"):
        editing.add(store, memory_data(review={"note": "x" * 70_000}))
    assert files(project) == {}


def test_an_update_by_keys_does_not_make_a_candidate_live(store, revision):
    memory = editing.update(store, "new", memory_data("a/b", title="Reworded")).entry.memory
    assert (memory.title, memory.status, memory.replaces) == ("Reworded", "candidate", "old")
