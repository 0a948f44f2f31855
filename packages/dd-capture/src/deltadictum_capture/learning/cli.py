"""`deltadictum learn`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from deltadictum_capture.learning import decisions
from deltadictum_capture.learning.finding import Findings, find_lessons
from deltadictum_capture.learning.lesson import LESSON_ID, STRONG, Lesson
from deltadictum_core.api import output
from deltadictum_core.api.output import examples, json_option, project_root
from deltadictum_core.api.system import DDError, count

_IN_FULL, _EVIDENCE_SHOWN = 10, 3
_TAKE_IDS = ("--save", "--dismiss")


class _LearnCommand(click.Command):
    """Lets `--save` and `--dismiss` take several ids, which click's options cannot."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(_with_an_option_for_each_id(args)))


def _with_an_option_for_each_id(args: list[str]) -> Iterator[str]:
    option = ""
    for before, word in zip(["", *args], args, strict=False):
        if word.startswith("-"):
            option = name if (name := word.partition("=")[0]) in _TAKE_IDS else ""
        elif option and before != option and not Path(word).exists():
            yield option
        yield word


@click.command(
    "learn",
    cls=_LearnCommand,
    epilog=examples("learn", "learn ../team-sessions --json", "learn --save failure-1a2b3c4d"),
)
@click.argument("named", nargs=-1, type=click.Path(path_type=Path), metavar="[RECORDING]...")
@click.option("--save", multiple=True, metavar="ID...", help="Store these drafts as candidates.")
@click.option("--dismiss", multiple=True, metavar="ID...", help="Never list these again.")
@json_option
def learn_command(
    named: tuple[Path, ...], save: tuple[str, ...], dismiss: tuple[str, ...], as_json: bool
) -> None:
    """List the lessons in past sessions and git history, best first.

    A RECORDING is a transcript of Claude Code or Codex, a footprint, or a folder of these. The
    default is your own sessions in this project, and Claude Code's notes on it. Nothing goes live.
    """
    root = project_root()
    if save or dismiss:
        _decide(root, named, save, dismiss, as_json)
        return
    found = find_lessons(root, named)
    lessons = decisions.undecided(root, found.lessons)
    decisions.keep_listed(root, found.lessons)
    if as_json:
        output.print_json([_as_data(lesson) for lesson in lessons])
    else:
        _print(found, lessons)
    for warning in found.warnings:
        output.warn(warning)


def _as_data(lesson: Lesson) -> dict[str, object]:
    keys = ("id", "source", "sessions", "summary", "evidence", "draft")
    return {key: getattr(lesson, key) for key in keys}


def _print(found: Findings, lessons: list[Lesson]) -> None:
    best = [lesson for lesson in lessons[:_IN_FULL] if lesson.score >= STRONG] or lessons[:3]
    if best and best[0].score < STRONG:
        output.say("Nothing stands out, so these are only weak leads.")
        output.say()
    for lesson in best:
        sessions = f"  in {count(lesson.sessions, 'session')}" if lesson.sessions > 1 else ""
        output.say((lesson.id, "cyan"), (sessions, "dim"))
        output.print_paragraph((lesson.summary, "bold"))
        for line in lesson.evidence[:_EVIDENCE_SHOWN]:
            output.print_paragraph(line, indent=4)
        output.print_paragraph((f"Would arrive {_when(lesson)}", "dim"), indent=4)
        output.say()
    if rest := [lesson for lesson in lessons if lesson not in best]:
        heading = "Further lessons" if rest[0].score >= STRONG else "Weaker lessons"
        output.say((heading, "bold"), (" (--json has their evidence)", "dim"))
        output.print_table([[(it.id, "cyan"), it.summary] for it in rest], indent=2)
        output.say()
    decided = len(found.lessons) - len(lessons)
    read = f"{count(found.sessions, 'session')} and {count(found.commits, 'commit')}"
    left_out = f" Left out {decided:,} that were saved, dismissed or covered." if decided else ""
    output.say(f"Found {count(len(lessons), 'lesson')} in {read}.{left_out}")
    if not found.sessions:
        output.next_step("To learn from sessions kept elsewhere", "deltadictum learn FOLDER")
    if lessons:
        output.next_step("To have your agent finish the best", "/dd-learn")
        output.next_step("Or keep a draft for review", f"deltadictum learn --save {lessons[0].id}")


def _when(lesson: Lesson) -> str:
    return "; ".join(
        f"on {', '.join(trigger['on'])}: "
        + " with ".join(", ".join(entries) for key, entries in trigger.items() if key != "on")
        for trigger in lesson.draft["triggers"]
    )


def _decide(
    root: Path, named: Sequence[Path], save: Sequence[str], dismiss: Sequence[str], as_json: bool
) -> None:
    if both := set(save) & set(dismiss):
        raise click.UsageError(f"{min(both)} cannot be both saved and dismissed.")
    known = _lessons_named(root, named, [*save, *dismiss])
    saved = decisions.save(root, [known[id] for id in dict.fromkeys(save)]) if save else []
    if dismiss:
        decisions.dismiss(root, [known[id] for id in dismiss])
    if as_json:
        rows = [{"id": it.memory.id, "topic": it.memory.topic, "file": it.path} for it in saved]
        output.print_json({"saved": rows, "dismissed": list(dict.fromkeys(dismiss))})
        return
    for entry in saved:
        output.done(f"Saved {entry.memory.topic} as a candidate, in {entry.path}.")
    if repeated := len(set(save)) - len(saved):
        output.say(f"{count(repeated, 'lesson')} had been saved already.")
    if dismiss:
        output.done(f"Dismissed {count(len(set(dismiss)), 'lesson')}, in {decisions.DISMISSED}.")
    if saved:
        topic = saved[0].memory.topic
        output.next_step("Put a draft in your own words", f"deltadictum edit {topic}")
        output.next_step("Then make it live", f"deltadictum accept {topic}")


def _lessons_named(root: Path, named: Sequence[Path], ids: Sequence[str]) -> dict[str, Lesson]:
    known = {lesson.id: lesson for lesson in decisions.last_listed(root)}
    if any(id not in known for id in ids) and all(map(LESSON_ID.fullmatch, ids)):
        known |= {id: lesson for lesson in find_lessons(root, named).lessons for id in lesson.ids}
    if missing := [id for id in ids if id not in known]:
        raise DDError(
            f"There is no lesson {missing[0]}: `deltadictum learn` lists them. Nothing changed."
        )
    return known
