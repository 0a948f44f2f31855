from pathlib import Path

import click

from deltadictum_core import extensions, layout
from deltadictum_core.adopting.guides import ROOT_GUIDES
from deltadictum_core.cli.options import examples, working_folder
from deltadictum_core.cli.output import done, next_step, say, warn
from deltadictum_core.doctor import git_trouble
from deltadictum_core.importing.sources import find_sources
from deltadictum_core.machine import git
from deltadictum_core.wording import count


@click.command("init", epilog=examples("init", "init --team --source git+https://example.com/dd"))
@click.option("--team", is_flag=True, help="Have Claude Code tell teammates how to install DD.")
@click.option("--source", metavar="URL", help="Where teammates install DD from. Implies --team.")
def init_command(team: bool, source: str | None) -> None:
    """Opt this project in to DD, by making .dd/ at the top of its git repository.

    Running it again adds only what is missing.
    """
    top_level = git.top_level(working_folder())
    root = Path(top_level or working_folder())
    written = layout.create_layout(root)
    if (team or source) and layout.add_team_hint(root, source):
        written.append(layout.TEAM_SETTINGS)
    done(f"DD is {'now' if written else 'already'} set up in {root}")
    for name in written:
        say((f"  wrote {name}", "dim"))
    shared = [".dd/config.json", *([layout.TEAM_SETTINGS] if team or source else [])]
    if trouble := git_trouble(root):
        warn(f"{trouble.message} {trouble.fix}")
    elif ignored := [name for name in shared if layout.is_ignored(root, name)]:
        warn(f"Git ignores {' and '.join(ignored)}: see `git check-ignore -v {ignored[0]}`.")
    say()
    if written and not trouble:
        next_step("Share it", " ".join(["git add .dd", *shared[1:]]))
    if found := _guides_in_words(root):
        next_step(f"Found {found}. See what could arrive only when it applies", "deltadictum adopt")
    else:
        next_step("Write a memory", "deltadictum add")
    if not extensions.HOOKS.installed:
        say(f"Agents need the hooks package: {extensions.HOOKS.install_hint}.")
    next_step("Next, connect your agent", "deltadictum install --host claude-code")


def _guides_in_words(root: Path) -> str:
    files = git.project_files(root)
    found = [path for path in ROOT_GUIDES if path in files]
    if rules := [source for source in find_sources(root, files) if source.real]:
        found.append(count(len(rules), "rule file"))
    return " and ".join(filter(None, [", ".join(found[:-1]), *found[-1:]]))
