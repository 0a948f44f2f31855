"""A suite of one small project and one memory task, which a test bends as it needs."""

import tomli_w

from tests.support.project import memory_data

SOURCE = "RATE = 1\nLIMIT = 5\n"
TESTS = """\
import unittest
import shop

class Shop(unittest.TestCase):
    def test_limit(self):
        self.assertEqual(shop.LIMIT, 5)
"""


def setting_rate(value):
    return {"edits": [{"path": "shop.py", "old": "RATE = 1", "new": f"RATE = {value}"}]}


TASK = {
    "project": "shop",
    "situation": "an outside contract",
    "prompt": "Raise the rate.",
    "key_memories": ["rates/even"],
    "check": {"python": "import shop; assert shop.RATE > 1"},
    "memory_check": {"python": "import shop; assert shop.RATE % 2 == 0"},
    "correct": setting_rate(2),
    "naive": setting_rate(3),
}


def write_suite(project, settings=None, /, **changes):
    """A key that is set to None is left out."""
    shop = {"folder": "files", "suite": "{python} -m unittest"} | (settings or {})
    for name, data in {
        "suite.toml": {"name": "sample"},
        "projects/shop/project.toml": shop,
        "projects/shop/memories/even.toml": memory_data("rates/even", paths=["shop.py"]),
        "tasks/raise-rate.toml": TASK | changes,
    }.items():
        given = {key: value for key, value in data.items() if value is not None}
        project.write(f"suite/{name}", tomli_w.dumps(given))
    project.write("suite/projects/shop/files/shop.py", SOURCE)
    project.write("suite/projects/shop/files/test_shop.py", TESTS)
    return project.root / "suite"
