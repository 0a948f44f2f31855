"""The demo's last scene: a guide before and after `adopt`, in a project of its own."""

from deltadictum_hooks.demo.scenes import Scene, use

GUIDE = "CLAUDE.md"
_TEXT = """\
# Shop

Keep changes small, and explain them in plain words.

## Testing

Close every store that a test opens, or the run hangs on Windows.

## Rules

- Never use `datetime.utcnow()`: the ledger rejects a time without a zone.
- Do not edit `src/schema.py` by hand. `make schema` overwrites it.
- Run `make lint` before committing.
"""

ADOPTING = Scene(
    "Your guide becomes memories",
    {GUIDE: _TEXT, "src/schema.py": "", "src/ledger.py": "", "tests/test_ledger.py": ""},
    [
        use("Read", "src/ledger.py", "nobody"),
        use("Read", "src/schema.py", "agent"),
        use("Write", "src/clock.py", "agent", content="now = datetime.utcnow()\n"),
    ],
)
