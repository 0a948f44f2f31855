"""A change to a file that a person wrote touches only its own lines."""

import pytest
from attrs import evolve

from deltadictum_core.store import editing, review

TEXT = """\
# Why this exists.
topic = "a/b"
kind = "trap"
title = "Old title"
body = '''
A list:
# not a comment
[not.a.table]
'''
not_derivable = "Only CI shows it."

# The usual way in.
[[triggers]]
on = ["read"]
paths = ["src/**"]
# About the line above.

# For the migration tool.
[[triggers]]
on = ["run"]
commands = ["alembic"]

# For deploys.
[[triggers]]
on = ["run"]
commands = ["deploy"]

# The last word.
"""
BLOCKS = TEXT.split("\n\n")


@pytest.fixture
def file(project):
    return project.write(".dd/memories/m.toml", TEXT)


def test_changing_a_field_changes_its_line(file, store):
    editing.update(store, "m", evolve(store.load().find("m").memory, title="New title"))
    assert file.read_text() == TEXT.replace("Old title", "New title")


@pytest.mark.parametrize("number", range(3))
def test_removing_an_entry_keeps_the_comments_of_the_others(file, store, number):
    memory = store.load().find("m").memory
    kept = tuple(each for at, each in enumerate(memory.triggers) if at != number)
    editing.update(store, "m", evolve(memory, triggers=kept))
    assert file.read_text() == "\n\n".join(BLOCKS[: number + 1] + BLOCKS[number + 2 :])


def test_an_entry_that_changes_as_its_neighbour_goes_keeps_its_comment(file, store):
    memory = store.load().find("m").memory
    kept = (memory.triggers[0], evolve(memory.triggers[2], commands=("deploy prod",)))
    editing.update(store, "m", evolve(memory, triggers=kept))
    assert file.read_text() == "\n\n".join(BLOCKS[:2] + BLOCKS[3:]).replace('y"', 'y prod"')


def test_a_new_key_goes_above_the_next_tables_comment(file, store):
    review.archive(store, "m")
    assert file.read_text().startswith(TEXT.replace('it."\n', 'it."\nstatus = "archived"\n'))
