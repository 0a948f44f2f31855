"""A small shop's repository and guide, and adopting within the test's process."""

from deltadictum_core.adopting.adoption import adopt
from deltadictum_core.events import Event
from deltadictum_core.index.build import index_of
from deltadictum_core.matching.matcher import match
from deltadictum_core.shell.reader import read_command
from tests.core.importing.support import memories

FILES = {
    **{f"shop/billing/part_{n}.py": "from shop.money import to_cents\n" for n in range(8)},
    **{f"shop/mail/part_{n}.py": "" for n in range(8)},
    **{f"shop/stock/part_{n}.py": "" for n in range(8)},
    "shop/money.py": "def to_cents(amount):\n    return amount\n",
    "shop/ledger.py": "class LedgerEntry:\n    pass\n",
    "shop/schema_gen.py": "",
    "shop/migrations/0001.py": "",
    "tests/test_money.py": "",
    "tests/integration/test_bank.py": "",
    "web/cart.tsx": "",
    "pyproject.toml": "",
    "docs/design.md": "",
}

GUIDE = """\
# Shop

The shop sells tea.

## Rules

- Keep functions short.
- Never use `datetime.utcnow()`; it has no time zone.
- Do not edit `shop/schema_gen.py` by hand.

## Testing

Close every store that a test opens.

## Before committing

Run `make lint`, or CI rejects the commit.
"""
CLOCK, CLOSE, LINT = "Never use `datetime.utcnow()`", "Close every store", "Run `make lint`"


def shop(project, guide=GUIDE, **files):
    for path, text in (FILES | {"CLAUDE.md": guide} | files).items():
        project.write(path, text)
    project.commit()
    return project


def run_adopt(project, *files, **options):
    """What became of each piece, by its text."""
    adoption = adopt(project.root, files, **options)
    return {each.piece.text: each for guide in adoption.guides for each in guide.pieces}


def edit(path, text=""):
    return [Event("edit", path, text)]


def run(command):
    return read_command(command, "/elsewhere")


def arriving(project, events):
    hits = match(index_of(memories(project), project.root), events)
    return "\n".join({hit.memory.id: hit.memory.body for hit in hits}.values())
