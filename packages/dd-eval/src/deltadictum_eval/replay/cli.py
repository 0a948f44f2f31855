"""`deltadictum eval replay`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.git import top_level
from deltadictum_core.api.output import (
    examples,
    find_project,
    json_option,
    working_folder,
)
from deltadictum_core.api.store import Store
from deltadictum_core.api.system import DDError, absolute, count, relative
from deltadictum_core.api.transcripts import claude_code_projects, named_recordings, own_recordings
from deltadictum_eval.replay.figures import ReplayResult, replay
from deltadictum_eval.replay.printing import print_replay
from deltadictum_eval.replay.recording import SessionReader, SessionToReplay, trial_tasks
from deltadictum_eval.suite.adopting import with_guide_adopted
from deltadictum_eval.suite.loading import load_suite
from deltadictum_eval.suite.model import Commit, InnerPath, Project, Suite, Text

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(
    "replay",
    epilog=examples(
        "eval replay",
        "eval replay --guide CLAUDE.md",
        "eval replay --memories draft",
        "eval replay dd-results --json",
    ),
)
@click.argument("named", nargs=-1, type=click.Path(path_type=Path), metavar="[RECORDING]...")
@click.option("--memories", type=_FOLDER, metavar="DIR", help="A draft store to compare.")
@click.option(
    "--root",
    "recorded_root",
    default="",
    metavar="PATH",
    help="Where the project was when it was recorded. Default: worked out.",
)
@click.option(
    "--suite",
    "suite_path",
    type=_FOLDER,
    metavar="DIR",
    help="A trial's suite, if it has moved; or one that names this repository's guide.",
)
@click.option(
    "--guide",
    "guides",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    metavar="FILE",
    help="Replay what `adopt` would make of this committed guide. May be repeated.",
)
@click.option("--all", "whole", is_flag=True, help="List every session and memory.")
@json_option
def replay_command(
    named: tuple[Path, ...],
    memories: Path | None,
    recorded_root: str,
    suite_path: Path | None,
    guides: tuple[str, ...],
    whole: bool,
    as_json: bool,
) -> None:
    """Show what recorded sessions would have received.

    A RECORDING is a transcript of Claude Code or Codex, a trial's results or one of its streams, a
    footprint, a list of commands, or a folder of these. The default is your own transcripts of this
    project. No model is called, and no recorded command is run.
    """
    root, cwd = find_project(), working_folder()
    folder = root.as_posix() if root else cwd
    found = named_recordings(named) if named else _own_recordings(folder)
    reader = SessionReader(folder, recorded_root and absolute(recorded_root, cwd))
    suite = load_suite(suite_path) if suite_path else None
    adopted = _adopted_here(guides, root) if guides else _adopted_in(suite)
    result = replay(_recordings(found, reader, named, suite), root, memories, adopted)
    if as_json:
        output.print_json(_as_data(result, reader.lines.damaged))
    else:
        print_replay(result, whole=whole)
    for problem in result.skipped:
        output.warn(str(problem))
    if reader.lines.damaged:
        output.warn(f"Passed over {count(reader.lines.damaged, 'damaged line')}.")


def _adopted_here(guides: Sequence[str], root: Path | None) -> Project:
    """This repository at HEAD, with today's memories and with `guides` adopted."""
    cwd = working_folder()
    top = top_level(cwd)
    if not top or (root and not root.samefile(top)):
        raise DDError("--guide works in a project at the top level of a git repository.")
    names = [relative(absolute(name, cwd), top) or name for name in guides]
    entries = Store(root).load().entries if root else ()
    project = Project(
        name=Path(top).name,
        suite=Text(""),
        repository=top,
        commit=Commit("HEAD"),
        guide=tuple(map(InnerPath, names)),
        memories=tuple(entry.memory for entry in entries),
    )
    return with_guide_adopted(project)


def _adopted_in(suite: Suite | None) -> Project | None:
    """The suite's project, if it has only one and that names a guide."""
    projects = suite.projects if suite else ()
    return projects[0] if len(projects) == 1 and projects[0].guide else None


def _own_recordings(root: str) -> list[Path]:
    if found := own_recordings(root):
        return found
    raise DDError(
        f"There are no transcripts of this project in {claude_code_projects()} or from Codex, and "
        "no footprints: work with an agent first, or name a recording."
    )


def _recordings(
    files: list[Path], reader: SessionReader, named: Sequence[Path], suite: Suite | None
) -> Iterator[SessionToReplay]:
    tasks = trial_tasks(files, suite)
    with output.progress("Replaying", len(files)) as advance:
        for file in files:
            events, task = 0, tasks.get(file)
            for session in [reader.read_trial_stream(file, *task)] if task else reader.read(file):
                events += session.events
                yield session
            if not events and file in named and len(named) > 1:
                output.warn(f"{file} holds nothing to replay.")
            advance()


def _as_data(result: ReplayResult, damaged: int) -> dict[str, object]:
    return {
        "events": sum(played.events for played in result.current.sessions),
        "damaged_lines": damaged,
        **asdict(result.current),
        "context": {name: asdict(tokens) for name, tokens in result.context.items()},
        "draft": result.draft and asdict(result.draft),
        "differences": [asdict(difference) for difference in result.differences],
    }
