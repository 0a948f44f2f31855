import signal

import pytest
from hypothesis import settings

from tests.support.hook import WarmAgent
from tests.support.project import Project

# The same examples in every run, and no deadline for a busy machine to miss.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A run started in the background ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project", tmp_path / "home")


@pytest.fixture
def agent(project):
    return WarmAgent(project)
