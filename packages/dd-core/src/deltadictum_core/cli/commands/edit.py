import shlex

import click
from attrs import evolve

from deltadictum_core.cli.choosing import find_here, memories_here
from deltadictum_core.cli.editor import compose, read_draft
from deltadictum_core.cli.memories import print_notes, print_problems, topics, unreadable_files
from deltadictum_core.cli.options import examples
from deltadictum_core.cli.output import done, say
from deltadictum_core.lint.all_sources import lint_saved
from deltadictum_core.model.documents import decode_text
from deltadictum_core.sources.combined import CombinedStore
from deltadictum_core.sources.source import PROJECT, Source
from deltadictum_core.store import editing
from deltadictum_core.store.transaction import Receipt


@click.command("edit", epilog=examples("edit testing/close-stores", "edit broken-file.toml"))
@click.argument("memory", shell_complete=topics())
@click.option("--file", type=click.Path(allow_dash=True), help="Take this text; - is stdin.")
def edit_command(memory: str, file: str | None) -> None:
    """Change MEMORY in $EDITOR. Its file changes only once the new text is valid.

    A file too broken to load is named by its file name.
    """
    memories = memories_here()
    source, name = _locate(memories, memory)
    store = memories.store_to_change(source)
    name, text, version = editing.read_text(store, name)

    def save(content: bytes, draft: str) -> Receipt:
        return editing.save_text(store, name, decode_text(content, draft), expected=version)

    known_as = name if source == PROJECT else f"{source.folder}/{name}"
    retry = f"deltadictum edit {shlex.quote(known_as)} --file"
    receipt = save(*read_draft(file)) if file else compose(store.root, text, save, retry)
    if receipt is None or not receipt.entries:
        say("Nothing changed.")
        return
    entry = evolve(receipt.entry, source=source)
    done("Saved ", (entry.memory.topic, "cyan"), (f" in {entry.path}", "dim"))
    print_notes(receipt.notes)
    print_problems(lint_saved(entry, store), stderr=True)


def _locate(memories: CombinedStore, name: str) -> tuple[Source, str]:
    """The source of a memory, or of a file that is too broken to load, and its file's name."""
    broken = unreadable_files(memories.load())
    for source in memories.sources:
        file = name.removeprefix(f"{source.folder}/")
        if f"{source.folder}/{file}" in broken:
            return source, file
    entry = find_here(memories, name)
    return entry.source, entry.name
