import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_core.model.convert import from_data
from deltadictum_core.store.search import SearchIndex
from tests.support.project import memory_data


def memory(id, title, body):
    return from_data(memory_data(f"x/{id}", title=title, body=body, paths=["lib/"]), id)


MEMORIES = [
    memory(
        "hang", "Close stores in tests", "A test that calls open_store must close it, or hangs."
    ),
    memory("push", "Never push --force", "The café deploys from main with syncBranches."),
    memory("tokyo", "データベースの移行", "移行の前に鍵を回す。"),
    memory("slow", "Tests are slow", "Run one at a time."),
]
INDEX = SearchIndex(MEMORIES)


def ids(found):
    return [each.memory.id for each in found]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("why is the test hanging?", ["hang", "slow"]),
        ("open_store()", ["hang"]),
        ("--force", ["push"]),
        ("CAFE", ["push"]),
        ("depl", ["push"]),
        ("branches", ["push"]),
        ("データベース", ["tokyo"]),
        ("鍵", ["tokyo"]),
        ('nothing: NEAR("zebra" *', []),
        ("", []),
    ],
)
def test_search(query, expected):
    assert ids(INDEX.search(query)) == expected


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("\"'*^:()-\0 ")))
def test_any_text_is_a_query(query):
    assert set(ids(INDEX.search(query))) <= {each.id for each in MEMORIES}


def test_a_rewording_is_a_duplicate_and_a_shared_subject_is_not():
    reworded = memory(
        "new", "Close the store in a test", "Tests calling open_store hang unless closed"
    )
    assert ids(INDEX.duplicates(reworded)) == ["hang"]
    assert INDEX.duplicates(memory("new", "Stores are slow", "open_store takes 2 s in tests")) == []
    assert INDEX.duplicates(MEMORIES[0]) == []


def test_update_follows_changes_and_removals():
    index = SearchIndex(MEMORIES)
    index.update([evolve(MEMORIES[0], body="Zebras."), MEMORIES[3]])
    assert ids(index.search("zebra")) == ["hang"]
    assert index.search("hangs force") == index.search("hang")
    assert ids(index.search("slow")) == ["slow"]


def test_recall_leaves_out_what_is_not_live(project):
    project.remember("db/live", body="Never push --force.")
    project.remember("db/old", body="Force it.", status="archived")
    assert [m["topic"] for m in project.dd_json("recall", "push", "--force")] == ["db/live"]
    assert len(project.dd_json("recall", "force", "--all")) == 2
