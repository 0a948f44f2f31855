import tomllib

import pytest

from deltadictum_core.model.convert import from_data, to_data
from deltadictum_core.model.problems import InvalidMemory
from deltadictum_core.store import editing
from deltadictum_core.store.layout import to_toml
from deltadictum_core.store.store import Store
from tests.support.format_10 import CHECKS, TRIGGERS, WRONG_CHECKS
from tests.support.project import memory_data


def written(**keys):
    memory = from_data(memory_data(**keys), "id")
    data = tomllib.loads(to_toml(memory))
    assert from_data(data, "id") == memory
    return data


@pytest.mark.parametrize("trigger", TRIGGERS.values(), ids=TRIGGERS)
def test_a_new_trigger_is_written_as_format_10(trigger):
    data = written(triggers=[trigger])

    assert (data["schema_version"], data["triggers"]) == (10, [trigger])


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_a_new_check_is_written_as_format_10(check):
    data = written(check=check)

    assert (data["schema_version"], data["check"]) == (10, check)


def test_a_memory_that_needs_nothing_new_stays_in_format_9():
    check = {"say": "No.", "paths": "a", "also_change": "b", "new_files": False, "branches": []}

    assert written(schema_version=10, check=check)["schema_version"] == 9


@pytest.mark.parametrize(("check", "field", "words"), WRONG_CHECKS)
def test_a_check_whose_keys_do_not_fit_together_is_told_the_fix(check, field, words):
    with pytest.raises(InvalidMemory) as caught:
        from_data(memory_data(check=check), "id")

    [problem] = caught.value.problems
    assert problem.field == field
    assert words in problem.message


def test_an_edit_moves_a_file_to_the_format_that_it_needs(project):
    store = Store(project.root)
    entry = editing.add(store, memory_data("a/b")).entry
    file = project.root / entry.path
    line = 'branches = ["main"]  # ours\n'

    text = file.read_text().replace("[[triggers]]\n", f"[[triggers]]\n{line}")
    editing.save_text(store, "a/b", text, expected=None)
    assert "schema_version = 10" in file.read_text()
    assert line in file.read_text()

    editing.save_text(store, "a/b", file.read_text().replace(line, ""), expected=None)
    assert to_data(store.load().find("a/b").memory)["triggers"] == to_data(entry.memory)["triggers"]
    assert "schema_version = 9" in file.read_text()
