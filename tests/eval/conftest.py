import pytest

from tests.support.trials import Lab


@pytest.fixture
def lab(project):
    return Lab(project)
