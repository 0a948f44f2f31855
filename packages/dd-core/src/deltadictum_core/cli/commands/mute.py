import click

from deltadictum_core.cli.memories import topics
from deltadictum_core.cli.options import examples, json_option, project_root
from deltadictum_core.cli.output import done, print_json, say
from deltadictum_core.settings import load_settings, set_muted
from deltadictum_core.store.store import Store


@click.command("mute", epilog=examples("mute db/no-downgrades", "mute --undo db/no-downgrades"))
@click.argument("names", metavar="[MEMORY]...", nargs=-1, shell_complete=topics())
@click.option("--undo", is_flag=True, help="Hear the topic again.")
@json_option
def mute_command(names: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Silence a memory's topic for you, in this checkout. With no name, list what is muted."""
    if undo and not names:
        raise click.UsageError("Name the topic to hear again.")
    root = project_root()
    snapshot, before = Store(root).load(), load_settings(root).muted
    # A muted topic may have outlived its memory.
    chosen = [name if name in before else snapshot.find(name).memory.topic for name in names]
    for topic in chosen:
        set_muted(root, topic, not undo)
    muted = load_settings(root).muted
    if as_json:
        print_json(list(muted))
    elif not names:
        say("\n".join(muted) or "Nothing is muted.")
    else:
        for topic in chosen:
            done("Unmuted " if undo else "Muted ", (topic, "cyan"), (" for you", "dim"))
