"""Both patch readers: any text as a patch, and a patch made from two texts split by `=====`."""

import difflib
import shlex

from deltadictum_hooks.adapters.patches import patch_events
from tests.core.shell.support import events_of

SEEDS = [
    "a\nb\nc\n=====\na\nB\nc\nd",
    "-- one\n\n  two\n=====\n  two\n@@ three\n",
    "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** End Patch\n",
    "*** Update File: a\n*** Move to: b\n@@ f\n x\n-y\n+z\n*** End of File\n=====\nf\nx\ny",
    "--- a/x\t1\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n--- /dev/null\n+++ b/y\n@@ -0,0 +1 @@\n+c\n",
]
WORDS = [*"\n+- ", "\r\n", "@@", "-- ", "++ ", "*** ", "*** End Patch", "*** Update File: ", "../"]
FINDINGS = ["a\n=====\n++ b", "-- a\n=====\n++ b"]  # Changed lines that look like a header.
_NOWHERE = "/no-such-folder"


def check(data):
    text = data.decode("utf-8", "replace").replace("\0", "")
    first, _, second = text.partition("\n=====\n")
    _any_text_names_whole_paths(first, second)
    old, new = (each.replace("\r", "").split("\n") for each in (first, second))
    if hunk := list(difflib.unified_diff(old, new, n=len(text), lineterm=""))[2:]:
        _a_real_patch_loses_nothing(hunk[0], hunk[1:], old, new)


def _any_text_names_whole_paths(patch, before):
    events = patch_events(patch, _NOWHERE)
    for event in events:
        if event.change:
            assert isinstance(event.change.apply(before), str | None)
    for program in ("apply_patch", "git apply", "patch -p1"):
        events += _piped(program, patch)
    assert all(e.kind in ("edit", "write") and "/" in e.path for e in events)


def _a_real_patch_loses_nothing(heading, lines, old, new):
    body, changed = "\n".join(lines), "\n".join(line[1:] for line in lines if line[0] != " ")
    envelope = f"*** Begin Patch\n*** Update File: f\n@@\n{body}\n*** End Patch\n"
    [direct] = patch_events(envelope, "/p")
    assert (direct.path, direct.text) == ("/p/f", f"{changed}\n")
    assert direct.change.apply("\n".join([*old, ""])) == "\n".join([*new, ""])
    diff = f"--- a/f\n+++ b/f\n{heading}\n{body}\n"
    for program, patch in (("apply_patch", envelope), ("git apply", diff)):
        assert [(e.path, e.text) for e in _piped(program, patch)] == [("/p/f", changed)]


def _piped(program, patch):
    return [e for e in events_of(f"{program} <<< {shlex.quote(patch)}") if e.kind != "run"]
