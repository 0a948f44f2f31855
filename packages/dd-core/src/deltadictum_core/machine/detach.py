"""Starting work that outlives the hook which asked for it."""

import subprocess
import sys

from deltadictum_core.machine.system import to_json

_START = """
import importlib, json, sys
folders, module, function, root = json.loads(sys.argv[1])
sys.path += folders
try:
    getattr(importlib.import_module(module), function)(root)
except Exception as error:
    from deltadictum_core.state.local import log_failure
    log_failure(root, f"{module}: {error!r}")
"""


def start_detached(module: str, function: str, root: str) -> subprocess.Popen[bytes]:
    """Call `function(root)` in a process that holds none of the harness's pipes; log a failure."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    job = to_json([list(filter(None, sys.path)), module, function, root])
    return subprocess.Popen(
        [sys.executable, "-I", "-X", "utf8", "-c", _START, job],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
