"""The Neovim on PATH, set up with the very lines that the manual gives."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support import editors
from tests.support.harnesses import unavailable
from tests.support.project import REPOSITORY

pytestmark = pytest.mark.live


def documented_set_up(project):
    manual = (REPOSITORY / "docs/editors.md").read_text("utf-8")
    recent, older = re.findall(r"```lua\n(.*?)```", manual, re.DOTALL)
    version = re.search(r"v(\d+)\.(\d+)", project.run(["nvim", "--version"]).stdout)
    return recent if tuple(map(int, version.groups())) >= (0, 12) else older


def test_neovim_shows_the_finding_the_hover_and_the_lens(project, tmp_path):
    if not shutil.which("nvim"):
        unavailable("nvim is not on PATH: on Debian, run `apt-get install neovim`")
    editors.furnish(project)
    init, seen = tmp_path / "init.lua", tmp_path / "seen.json"
    init.write_text(documented_set_up(project), "utf-8")
    script = Path(__file__).with_name("neovim.lua")
    given = {"TYPED": "\f" + editors.ADDED, "SEEN": str(seen), "SCRIPT": str(script)}
    # `cq` is reached only if the script fails.
    commands = ["-c", "lua dofile(vim.env.SCRIPT)", "-c", "cq"]

    done = project.run(
        ["nvim", "--headless", "-n", "-i", "NONE", "-u", init, editors.TEST_FILE, *commands],
        env=editors.with_deltadictum_on_path(project) | given,
    )

    assert done.returncode == 0, done.stderr
    shown = json.loads(seen.read_text("utf-8"))
    assert editors.BODY in shown.pop("hover").replace("\\", "")
    assert shown == {
        "message": editors.SAY,
        "code": "testing/close-stores",
        "line": 10,
        "underlined": "open_store(",
        "lenses": [f"DD: [TRAP] {editors.TITLE}"],
        "added": "    # dd-ignore: testing/close-stores",
    }
