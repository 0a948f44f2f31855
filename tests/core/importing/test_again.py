import pytest
from attrs import evolve

from deltadictum_core.errors import DDError
from deltadictum_core.store import editing, review
from deltadictum_core.store.citations import stale_evidence
from deltadictum_core.store.marks import requests_of
from deltadictum_core.store.store import Store
from tests.core.importing.support import RULE, contents, memories, run_import, scoped

A, B, C = (f"## {name}\n\n" + " ".join(f"{name}{n}" for n in range(200)) for name in "abc")
TOPIC = "rules/money/a"


def settle(project, *sections, path=RULE):
    """Import these sections, and see that nothing is stale and that a repeat changes nothing."""
    project.write(path, scoped("\n\n".join(sections)))
    effects = run_import(project)[path].effects
    before = contents(project.root)
    run_import(project)
    assert contents(project.root) == before
    for memory in memories(project):
        assert requests_of(memory) or not stale_evidence(project.root, memory)
    return effects


def bodies(project, *statuses):
    return sorted(memory.body for memory in memories(project, *statuses))


def edit(project, **changes):
    store = Store(project.root)
    editing.update(store, TOPIC, evolve(store.load().find(TOPIC).memory, **changes))


@pytest.fixture
def imported(project):
    assert settle(project, A, B, C) == {"new": 3}
    return project


def test_sections_keep_their_memories_when_moved_edited_or_renamed(imported):
    ids = [memory.id for memory in memories(imported)]
    edit(imported, hold=True)
    assert settle(imported, C, A, B) == {"unchanged": 3}
    changed = ["## a\n\nAll new.", B.replace("## b", "## z") + " more", C]
    assert settle(imported, *changed) == {"updated": 2, "unchanged": 1}
    (imported.root / RULE).unlink()
    settle(imported, *changed, path=".claude/rules/cash.md")
    assert [(m.id, m.body) for m in memories(imported)] == list(zip(ids, changed, strict=True))
    assert memories(imported)[0].hold


def test_a_section_that_goes_is_archived_and_comes_back_with_it(imported):
    assert settle(imported, B, C) == {"archived": 1, "unchanged": 2}
    assert bodies(imported, "archived") == [A]
    settle(imported, A + " more", B, C)
    assert bodies(imported, "active", "archived") == [A + " more", B, C]


def test_a_broken_file_keeps_its_memories_and_a_deleted_one_does_not(imported):
    imported.write(RULE, "---\nglobs: src/**\n")
    run_import(imported)
    assert bodies(imported) == [A, B, C]
    (imported.root / RULE).unlink()
    assert run_import(imported)[RULE].effects == {"archived": 3}


@pytest.mark.parametrize("decision", [review.accept, review.reject])
def test_a_persons_edit_stays_and_the_change_waits_as_one_revision(imported, decision):
    edit(imported, body="Mine.")
    assert settle(imported, A, B, C) == {"unchanged": 3}
    settle(imported, A + " one", B, C)
    assert settle(imported, A + " two", B, C) == {"to review": 1, "unchanged": 2}
    assert (bodies(imported), bodies(imported, "candidate")) == ([B, C, "Mine."], [A + " two"])
    decision(Store(imported.root), TOPIC)
    assert settle(imported, A + " two", B, C) == {"unchanged": 3}
    assert ("Mine." in bodies(imported)) == (decision is review.reject)
    assert bodies(imported, "candidate") == []


def test_an_edited_memory_whose_section_goes_asks_before_it_is_archived(imported):
    edit(imported, body="Mine.")
    assert settle(imported, B, C)["to review"] == 1
    assert [request.request for request in requests_of(memories(imported)[0])] == ["archive"]


def test_a_persons_archive_and_restore_are_never_undone(imported):
    review.archive(Store(imported.root), TOPIC)
    assert settle(imported, A + " more", B)["left archived"] == 1
    review.restore(Store(imported.root), "rules/money/c")
    run_import(imported)
    assert bodies(imported, "active", "candidate") == [B, C]


def test_move_removes_whole_files_and_their_memories_outlive_them(imported):
    imported.write(twin := ".windsurf/rules/money.md", imported.read(RULE))
    imported.write(always := ".clinerules/always.md", "Be kind.")
    run_import(imported, move=True)
    assert [(imported.root / p).exists() for p in (RULE, twin, always)] == [False, False, True]
    run_import(imported)
    assert bodies(imported) == [A, B, C]
    assert {item.type for memory in memories(imported) for item in memory.evidence} == {"note"}
    settle(imported, "Another rule under the same name.")
    assert {A, B, C} <= set(bodies(imported))


@pytest.mark.parametrize("how", ["archived", "edited"])
def test_move_keeps_a_file_with_text_that_is_stored_nowhere(imported, how):
    if how == "edited":
        edit(imported, body="Mine.")
    else:
        review.archive(Store(imported.root), TOPIC)
    assert "part of its text" in run_import(imported, move=True)[RULE].kept_because
    assert (imported.root / RULE).exists()


def test_move_removes_nothing_when_the_memories_cannot_be_written(project):
    project.write(RULE, scoped())
    project.write(".dd/local/store.lock")

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(DDError, match="disk space"):
        patch.setattr("os.fsync", full_disk)
        run_import(project, move=True)
    assert project.read(RULE) == scoped()
