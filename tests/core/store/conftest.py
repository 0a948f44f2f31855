import pytest

from deltadictum_core.store.store import Store


@pytest.fixture
def store(project):
    return Store(project.root)


@pytest.fixture
def revision(project):
    """A live memory, and a candidate that would replace it."""
    project.remember("a/b", name="old", title="old")
    project.remember("a/b", name="new", title="new", status="candidate", replaces="old")
