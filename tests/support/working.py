"""An agent whose calls have run: the hook after each, with its effect on the project's files."""

import json
import uuid

from tests.support.hook import WarmAgent

FAILED = "FAILED tests/test_store.py::test_close - AssertionError: still open\n1 failed in 0.1s"
PASSED = "3 passed in 0.1s"


class Worker(WarmAgent):
    def after(self, tool, given, stdout=""):
        fields = {"tool_name": tool, "tool_input": given, "tool_response": {"stdout": stdout}}
        return self.send("PostToolUse", tool_use_id=f"toolu_{uuid.uuid4().hex}", **fields)

    def ran(self, command, stdout=""):
        return self.after("Bash", {"command": command}, stdout)

    def has_read(self, path):
        return self.after("Read", {"file_path": str(self.project.root / path)})

    def wrote(self, path, content):
        file = self.project.write(path, content)
        return self.after("Write", {"file_path": str(file), "content": content})

    def edited(self, path, old, new):
        file = self.project.write(path, self.project.read(path).replace(old, new))
        return self.after("Edit", {"file_path": str(file), "old_string": old, "new_string": new})

    def proposed(self, data, name="lesson.json"):
        return self.wrote(f".dd/inbox/{name}", json.dumps(data))

    def fixed_a_test(self):
        self.ran("pytest -q 2>&1 | tail -3", FAILED)
        self.edited("src/store.py", "    pass", "    return close_handle(path)")
        self.ran("pytest -q 2>&1 | tail -3", PASSED)


def with_a_store(project):
    project.write("src/store.py", "import os\n\n\ndef open_store(path):\n    pass\n")
    project.write("tests/test_store.py", "def test_close():\n    assert True\n")
    project.write("Makefile", "proto:\n\ttrue\n")
    project.commit()
    return Worker(project)


def proposal(**keys):
    """One that DD can activate, with `keys` changed, or left out where they are None."""
    data = {
        "topic": "store/close-handles",
        "kind": "trap",
        "title": "Close the handle",
        "body": "Whoever calls open_store must close it, or the run hangs on Windows.",
        "not_derivable": "Only a hung CI run shows it.",
        "triggers": [{"on": ["read", "edit"], "paths": ["src/store.py"]}],
        "evidence": [{"type": "file", "path": "src/store.py", "summary": "The fix"}],
    }
    return {key: value for key, value in (data | keys).items() if value is not None}
