"""Importing within the test's process, for tables that real processes would make slow."""

from deltadictum_core.events import Event
from deltadictum_core.importing.importer import import_rules, read_rules
from deltadictum_core.index.build import index_of
from deltadictum_core.matching.matcher import match
from deltadictum_core.store.store import Store

RULE = ".cursor/rules/money.mdc"
CENTS = "Amounts in `ledger_rows` are whole cents."


def scoped(body=CENTS, globs="src/**"):
    return f"---\nglobs: {globs}\n---\n{body}\n"


def run_import(project, move=False):
    rules = read_rules(project.root, None, lambda total: lambda: None)
    outcomes = import_rules(Store(project.root), rules, everything=True, move=move, dry_run=False)
    return {outcome.path: outcome for outcome in outcomes}


def memories(project, *statuses):
    entries = Store(project.root).load().entries
    return [entry.memory for entry in entries if entry.status in (statuses or ["active"])]


def delivered(project, path):
    hits = match(index_of(memories(project), project.root), [Event("read", path)])
    return "\n".join(hit.memory.body for hit in hits)


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and ".git" not in file.parts]
    return {file: file.read_bytes() for file in files}
