import shlex

import click

from deltadictum_core.cli.editor import compose, read_draft
from deltadictum_core.cli.memories import print_notes, print_problems, topics
from deltadictum_core.cli.options import examples, project_root
from deltadictum_core.cli.output import done, say
from deltadictum_core.lint.linter import context_of, lint_entry
from deltadictum_core.model.documents import decode_text
from deltadictum_core.store import editing
from deltadictum_core.store.store import Store
from deltadictum_core.store.transaction import Receipt


@click.command("edit", epilog=examples("edit testing/close-stores", "edit broken-file.toml"))
@click.argument("memory", shell_complete=topics())
@click.option("--file", type=click.Path(allow_dash=True), help="Take this text; - is stdin.")
def edit_command(memory: str, file: str | None) -> None:
    """Change MEMORY in $EDITOR. Its file changes only once the new text is valid.

    A file too broken to load is named by its file name.
    """
    store = Store(project_root())
    name, text, version = editing.read_text(store, memory)

    def save(content: bytes, draft: str) -> Receipt:
        return editing.save_text(store, name, decode_text(content, draft), expected=version)

    retry = f"deltadictum edit {shlex.quote(name)} --file"
    receipt = save(*read_draft(file)) if file else compose(store.root, text, save, retry)
    if receipt is None or not receipt.entries:
        say("Nothing changed.")
        return
    entry = receipt.entry
    done("Saved ", (entry.memory.topic, "cyan"), (f" in {entry.path}", "dim"))
    print_notes(receipt.notes)
    context = context_of(store.root)
    print_problems(lint_entry(entry, context), stderr=True)
