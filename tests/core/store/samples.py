"""Memory files, and ways to look at a store, for the tests beside this file."""

from pathlib import Path

from deltadictum_core.store.store import Store

SCHEMA_8 = Path(__file__).with_name("schema-8.json").read_bytes()

BY_HAND = """\
# Learnt the hard way.
topic = "testing/close-stores"   # keep this name
kind = "trap"
title = "Close stores in tests"
body = '''
Close it, or the run hangs: 閉じる.
[not] = "a table"
'''
not_derivable = "Only a hung CI run shows it."

[[triggers]]  # the usual way in
on = ["read", "edit"]
paths = [
  "tests/**/*.py",  # unit tests
  "bench/*.py",
]

# For prompts.
[[triggers]]
on = ["prompt"]
keywords = ["hung run"]

[check]
paths = ["tests/**/*.py"]
if_content = 'open_store\\('
say = "Close it."
examples = { violates = "open_store()", passes = "x" }
"""


def files(project):
    return {path.name: path.read_bytes() for path in (project.root / ".dd/memories").iterdir()}


def statuses(project):
    """The status in effect of each memory, by title, as a new reader finds it."""
    snapshot = Store(project.root).load()
    assert snapshot.problems == ()
    found = {entry.memory.title: entry.status for entry in snapshot.entries}
    assert len(found) == len(snapshot.entries)
    return found
