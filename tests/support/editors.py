"""What the tests of real editors share."""

import os
import shlex

from tests.support.project import DELTADICTUM

TEST_FILE = "tests/test_store.py"
COMMITTED = """\
from shop.store import open_store


def test_an_order_is_kept(tmp_path):
    with open_store(tmp_path) as store:
        store.add("order", total=12)
        assert store.count("order") == 1
"""
ADDED = """

def test_a_refund_is_kept(tmp_path):
    note, store = "é😀", open_store(tmp_path)
    store.add("refund", note=note)
"""
SAY = "Open the store in a `with` block."
TITLE = "Close stores in tests"
BODY = "A store that a test leaves open keeps its lock, and the run hangs on Windows."


def furnish(project):
    """Give the project a memory of each sort, and a test file that satisfies its check."""
    check = {
        "paths": ["tests/**/*.py"],
        "if_content": r"(?<!with )open_store\(",
        "say": SAY,
        "examples": {"violates": "s = open_store()", "passes": "with open_store() as s:"},
    }
    project.remember("testing/close-stores", title=TITLE, body=BODY, check=check)
    project.remember(
        "store/counts-lag",
        kind="fact",
        title="Counts lag in production",
        body="They come from a replica, which can be seconds behind.",
        triggers=[{"on": ["edit", "write"], "symbols": ["store.count"]}],
    )
    project.write(TEST_FILE, COMMITTED)
    project.commit()


def with_deltadictum_on_path(project):
    """The project's environment, in which `deltadictum` is the code under test."""
    program = project.home / "bin/deltadictum"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.join(DELTADICTUM)} "$@"\n', "utf-8")
    program.chmod(0o755)
    return project.env | {"PATH": f"{program.parent}{os.pathsep}{project.env['PATH']}"}
