"""Finding what live tests need. `scripts/install-harnesses` installs the harnesses."""

import os
import shutil
import subprocess

import pytest

from tests.support.project import REPOSITORY


def unavailable(reason):
    """Skip on a developer's machine; in CI, where a skip would go unseen, fail."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def find_harness(program):
    """The pinned copy of `program`, never one that the machine's user has set up."""
    path = REPOSITORY / ".tools/harnesses" / program / "node_modules/.bin" / program
    if not path.exists():
        unavailable(f"{program} is not installed: run scripts/install-harnesses {program}")
    isolate = ["unshare", "--map-root-user", "--net", "true"]
    if not shutil.which("unshare") or subprocess.run(isolate, check=False).returncode:
        unavailable("harnesses run only in a network namespace, and `unshare` cannot make one")
    return path
