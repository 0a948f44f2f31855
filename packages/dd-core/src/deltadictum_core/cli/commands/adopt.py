import shlex
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import click

from deltadictum_core.adopting import slimming
from deltadictum_core.adopting.adoption import Adoption, adopt
from deltadictum_core.adopting.guides import ROOT_GUIDES
from deltadictum_core.adopting.merging import GuideResult, PieceResult
from deltadictum_core.adopting.passages import MARKUP
from deltadictum_core.adopting.past_work import PastWork, read_past_work, tokens_of
from deltadictum_core.adopting.savings import Savings, savings_of
from deltadictum_core.cli.commands.importing import refuse_unreadable_imports
from deltadictum_core.cli.options import examples, json_option, nearest_root, working_folder
from deltadictum_core.cli.output import (
    done,
    next_step,
    print_json,
    print_paragraph,
    progress,
    say,
    warn,
)
from deltadictum_core.delivery import estimate_tokens, shortened
from deltadictum_core.machine import git, paths
from deltadictum_core.model.convert import to_data
from deltadictum_core.model.memory import Trigger
from deltadictum_core.store.store import Store
from deltadictum_core.wording import count

_MOST_ENTRIES_SHOWN = 4


@click.command(
    "adopt", epilog=examples("adopt --dry-run", "adopt --accept --slim", "adopt docs/adr/0007.md")
)
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path())
@click.option("--dry-run", is_flag=True, help="Report what would happen, and write nothing.")
@click.option("--accept", is_flag=True, help="Make the memories live at once.")
@click.option("--slim", is_flag=True, help="Cut from each file what live memories now carry.")
@json_option
def adopt_command(
    files: tuple[str, ...], dry_run: bool, accept: bool, slim: bool, as_json: bool
) -> int:
    """Turn CLAUDE.md, AGENTS.md and rule files into memories that arrive when they apply.

    Each piece gets triggers of its own. What applies to every task stays in the guide.
    Run it again after a guide changes.
    """
    root = nearest_root().resolve()
    named = [_from_root(root, file) for file in files]
    refuse_unreadable_imports(Store(root))
    with ExitStack() as bars:

        def track(description: str, total: int | None) -> Callable[[], None]:
            bars.close()
            return bars.enter_context(progress(description, total))

        adoption = adopt(root, named, accept=accept, slim=slim, dry_run=dry_run, track=track)
        track("Replaying past work", None)
        past = read_past_work(root) if adoption.guides else PastWork("commit", ())
        savings = savings_of(adoption, past)
    if as_json:
        print_json(_as_data(adoption, past, savings))
    elif adoption.guides:
        for result in adoption.guides:
            _print_guide(result, past, savings)
        _print_savings(adoption, past, savings)
    elif named and not adoption.unread:
        say(f"Nothing to adopt: {', '.join(named)} is empty, switched off or written by `export`.")
    elif not adoption.unread:
        say(f"Nothing to adopt: no rule file, and no {', '.join(ROOT_GUIDES[::2])} or the like.")
        next_step("Name another file", "deltadictum adopt FILE")
    _print_warnings(root, adoption)
    if adoption.guides and not as_json:
        _print_summary(adoption, dry_run)
    return int(bool(named and adoption.unread))


def _from_root(root: Path, file: str) -> str:
    full = Path(paths.absolute(file, working_folder()))
    path = paths.relative((full.parent.resolve() / full.name).as_posix(), root.as_posix())
    if not full.is_file():
        raise click.UsageError(f"There is no file {file}: name a guide, or leave it out for all.")
    if not path:
        raise click.UsageError(f"{file} is outside the project: copy it in first.")
    if git.run_git(root, "check-ignore", "-q", "--", path) is not None:
        raise click.UsageError(f"Git ignores {file}, and memories are shared: copy what you need.")
    return path


def _print_guide(result: GuideResult, past: PastWork, savings: Savings) -> None:
    pieces = [each for each in result.pieces if each.stays != MARKUP]
    if not pieces:
        return
    whole, left = (estimate_tokens(text) for text in (result.guide.body, result.remaining))
    say((result.guide.path, "bold"), f": {whole:,} tokens, of which {left:,} stay")
    first = {piece.memory.topic: piece for piece in reversed(pieces) if piece.memory}
    for piece in pieces:
        if (memory := piece.memory) and first[memory.topic] is piece:
            say(f"  {piece.piece.lines[0]:>4}  {_name(piece)}", (f"  {memory.topic}", "dim"))
            share = f", in {savings.fired[memory.topic]} of {past}" if past.sessions else ""
            when = "; ".join(map(_describe, memory.triggers))
            held = "holds " if memory.hold else ""
            print_paragraph(
                (held + when, "cyan"), (f" ({tokens_of(memory)} tokens{share})", "dim"), indent=8
            )
    staying: dict[tuple[str, str], list[int]] = defaultdict(list)
    for piece in pieces:
        if piece.stays:
            staying[piece.stays, _heading(piece)] += piece.piece.lines
    for why in dict.fromkeys(why for why, _ in staying):
        places = [_place(heading, lines) for (key, heading), lines in staying.items() if key == why]
        print_paragraph((f"Stays, {why}: ", "yellow"), "; ".join(places))
    say()


def _place(heading: str, lines: list[int]) -> str:
    first, last = min(lines), max(lines)
    return f"{heading} ({first}-{last})" if last > first else f"{heading} ({first})"


def _heading(piece: PieceResult) -> str:
    return shortened(piece.piece.heading or piece.piece.title, 40)


def _name(piece: PieceResult) -> str:
    opening = " ".join(piece.piece.text.replace("**", "").lstrip("-*+ ").split())
    return shortened(f"{_heading(piece)}: {opening}", 72)


def _describe(trigger: Trigger) -> str:
    def some(entries: tuple[str, ...]) -> str:
        more = len(entries) - _MOST_ENTRIES_SHOWN
        shown = ", ".join(entries[:_MOST_ENTRIES_SHOWN] if more > 1 else entries)
        return f"{shown} and {more} more" if more > 1 else shown

    conditions = trigger.conditions
    if "symbols" in conditions and trigger.on != ("run",):
        return f"using {some(trigger.symbols)}"
    events = {"read": "at", "edit": "changing", "write": "creating", "run": "running"}
    events |= {"prompt": "asked about", "failure": "failing with", "tool": "calling"}
    verb = events.get(trigger.on[0], trigger.on[0])
    return f"{verb} {' and '.join(map(some, conditions.values()))}"


def _print_savings(adoption: Adoption, past: PastWork, savings: Savings) -> None:
    if not past.sessions or not savings.fired:
        return
    say(("Tokens in a session", "bold"), f", as the median of {past}:")
    say(f"  before  {savings.before:>7,}")
    parts = f"{savings.kept:,} in the guides and {savings.delivered:,} delivered"
    share = f"{savings.after / savings.before:.0%}: " if savings.before else ""
    say(f"  after   {savings.after:>7,}  ({share}{parts})")
    say()


def _print_warnings(root: Path, adoption: Adoption) -> None:
    for path, why in adoption.unread.items():
        warn(f"{path} was not read: {why}")
    uncut = defaultdict(list)
    for result in adoption.guides:
        uncut[result.kept_because].append(result.guide.path)
    for why in filter(None, uncut):
        warn(f"Not cut ({why}): {', '.join(uncut[why])}")
    is_cut = any(result.slimmed for result in adoption.guides)
    if is_cut and (tools := slimming.tools_without_hooks(root)):
        warn(
            f"This project is set up for {', '.join(tools)}, where DD has no hooks. An agent there "
            "gets what was cut only by searching .dd/memories/, or from `deltadictum export`."
        )


def _print_summary(adoption: Adoption, dry_run: bool) -> None:
    pieces = [piece for result in adoption.guides for piece in result.pieces]
    effects = Counter(each.effect for each in pieces if each.memory)
    effects["archived"] = adoption.archived + sum(result.archived for result in adoption.guides)
    changes = [
        f"{n:,} {effect}" for effect, n in effects.items() if n and effect not in ("", "unchanged")
    ]
    slimmed = [result.guide.path for result in adoption.guides if result.slimmed]
    files = count(len(adoption.guides), "file")
    summary = f"Read {files}. Memories: {', '.join(changes) or 'no change'}."
    if dry_run:
        say(f"{summary} This was a dry run: nothing was written.")
        return
    done(summary, f" Cut {count(len(slimmed), 'file')}." if slimmed else "")
    waiting = {each.file for each in pieces if each.memory and each.memory.status == "candidate"}
    if slimmed:
        next_step("To undo the cut", f"git checkout -- {shlex.join(slimmed)}")
        next_step("Only hooks deliver what was cut", "deltadictum install --host claude-code")
    if waiting or effects["to review"]:
        next_step("Go through them", "deltadictum review")
    if waiting:
        next_step("Or take them all", "deltadictum adopt --accept --slim")
    elif any(
        each.is_carried
        for r in adoption.guides
        for each in r.pieces
        if not (r.slimmed or r.kept_because or r.remaining == r.guide.body)
    ):
        next_step("The saving comes when the guides are cut", "deltadictum adopt --slim")


def _as_data(adoption: Adoption, past: PastWork, savings: Savings) -> dict[str, object]:
    guides = [
        {
            "path": result.guide.path,
            "loaded": result.guide.loading,
            "tokens": estimate_tokens(result.guide.body),
            "tokens_left": estimate_tokens(result.remaining),
            "slimmed": result.slimmed,
            "kept_because": result.kept_because,
            "pieces": [
                _piece_data(each, savings) for each in result.pieces if each.stays != MARKUP
            ],
        }
        for result in adoption.guides
    ]
    session = {"unit": past.unit, "count": len(past.sessions), "before": savings.before}
    session |= {"after": savings.after, "kept": savings.kept, "delivered": savings.delivered}
    return {"guides": guides, "unread": adoption.unread, "session": session}


def _piece_data(result: PieceResult, savings: Savings) -> dict[str, object]:
    piece, memory = result.piece, result.memory
    return {
        "lines": piece.lines,
        "title": piece.title,
        "text": piece.text,
        "tokens": tokens_of(memory) if memory else estimate_tokens(piece.text),
        "stays": result.stays or None,
        "topic": memory and memory.topic,
        "status": memory and memory.status,
        "effect": result.effect or None,
        "triggers": to_data(memory)["triggers"] if memory else [],
        "fired": memory and savings.fired[memory.topic],
    }
