import sys
from contextlib import closing

import pytest

from tests.faults.outside import Outside
from tests.faults.running import started

# They need fork, inotify and mount namespaces.
collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture(scope="session")
def runner(tmp_path_factory):
    with started(tmp_path_factory.mktemp("home")) as runner:
        yield runner


@pytest.fixture
def outside(tmp_path):
    with closing(Outside(tmp_path / "outside")) as outside:
        yield outside
