"""A replay, for people."""

from collections import Counter
from collections.abc import Sequence

from deltadictum_core.api import output
from deltadictum_core.api.lint import HUB_PERCENT, HUB_SESSIONS
from deltadictum_core.api.system import count
from deltadictum_eval.replay.figures import Figures, MemoryUse, ReplayResult
from deltadictum_eval.replay.player import KeyMemory, PlayedSession

_MOST_ROWS, _MOST_TOPICS = 20, 4
_Rows = Sequence[Sequence[output.Part]]


def print_replay(replay: ReplayResult, *, whole: bool) -> None:
    """With a draft, the details are the draft's."""
    shown = replay.draft or replay.current
    of = " under the draft" if replay.draft else ""
    costliest = sorted(shown.sessions, key=lambda played: -played.tokens)
    sessions = [_session_row(played, whole) for played in costliest]
    keys = [_key_row(it, key) for it in shown.sessions for key in it.key_memories]
    hubs = list(map(_hub_row, shown.hubs))
    changes = [[it.topic, str(it.gained), str(it.lost)] for it in replay.differences]
    _section(f"Sessions{of}, costliest first", "session,events,tokens,received", sessions, whole)
    keys.sort(key=lambda row: row[2] == "before the first edit")
    _section(f"Key memories{of}", "session,topic,arrived,step,others with it", keys, whole)
    title = f"Hubs{of}: in over {HUB_PERCENT}% of sessions"
    _section(title, "topic,sessions,tokens,mostly by,mostly at", hubs, whole)
    _section(f"Never fired{of}", "", [[topic] for topic in shown.never_fired], whole)
    _section("What the draft changes", "topic,sessions gained,sessions lost", changes, whole)
    _print_totals(replay)
    _print_context(replay)


def _section(title: str, header: str, rows: _Rows, whole: bool) -> None:
    if not rows:
        return
    output.say((title, "bold"))
    output.print_table(rows if whole else rows[:_MOST_ROWS], header and header.split(","), 2)
    if not whole and len(rows) > _MOST_ROWS:
        output.say((f"  and {len(rows) - _MOST_ROWS:,} more: --all lists them", "dim"))
    output.say()


def _session_row(played: PlayedSession, whole: bool) -> list[str]:
    times = Counter(delivery.topic for delivery in played.deliveries)
    topics = [topic if n == 1 else f"{topic} x{n}" for topic, n in times.items()]
    if not whole and len(topics) > _MOST_TOPICS:
        topics[_MOST_TOPICS - 1 :] = [f"{len(topics) - _MOST_TOPICS + 1} more"]
    return [played.name, f"{played.events:,}", f"{played.tokens:,}", ", ".join(topics) or "-"]


def _key_row(played: PlayedSession, key: KeyMemory) -> list[output.Part]:
    if not key.arrived:
        return [played.name, key.topic, ("never", "bold red"), "-", "-"]
    when = "before the first edit" if key.before_first_edit else ("too late", "yellow")
    return [played.name, key.topic, when, str(key.step), str(key.others)]


def _hub_row(hub: MemoryUse) -> list[str]:
    share = f"{hub.fired_in:,} of {hub.sessions:,}"
    cause = "check" if hub.clause is None else f"triggers[{hub.clause}]"
    return [hub.topic, share, f"{hub.tokens:,}", cause, hub.place]


def _print_totals(replay: ReplayResult) -> None:
    sessions = replay.current.sessions
    events = count(sum(played.events for played in sessions), "event")
    output.say((f"{count(len(sessions), 'session')}, {events}", "bold"))
    columns = [_totals(figures) for figures in (replay.current, replay.draft) if figures]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    output.print_table(rows, ("", "current", "draft") if replay.draft else (), 2)


def _print_context(replay: ReplayResult) -> None:
    names = {"inline": "all in the guide (inline)", "dd": "with DD (dd)"}
    rows = [
        [names[name], f"{it.at_start.median:,.0f}", f"{it.total.median:,.0f}", f"{it.total.p90:,}"]
        for name, it in replay.context.items()
    ]
    output.say()
    output.say(("Tokens of project knowledge in a session", "bold"))
    output.print_table(rows, ("", "at the start", "median in all", "p90"), 2)


def _totals(figures: Figures) -> dict[str, str]:
    tokens, deliveries = figures.tokens, figures.deliveries
    live = len(figures.memories) + len(figures.never_fired)
    enough = len(figures.sessions) >= HUB_SESSIONS
    totals = {
        "Tokens a session": f"median {tokens.median:,.0f}, p90 {tokens.p90:,}",
        "Memories a session": f"median {deliveries.median:g}, p90 {deliveries.p90:,}",
        "Hubs": f"{len(figures.hubs):,}" if enough else f"not judged under {HUB_SESSIONS} sessions",
        "Never fired": f"{len(figures.never_fired):,} of {live:,}",
    }
    if keys := figures.key_memories:
        totals["Key memories arrived"] = f"{keys.arrived:,} of {keys.needed:,}"
        totals["Before the first edit"] = f"{keys.before_first_edit:,} of {keys.needed:,}"
        totals["Others with each"] = "-" if keys.others is None else f"median {keys.others:g}"
    return totals
