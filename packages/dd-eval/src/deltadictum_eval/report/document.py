"""The report as a list of blocks, which Markdown and HTML both show."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from deltadictum_core.api.system import count
from deltadictum_eval.report.figures import (
    Comparison,
    ConditionFigures,
    DeliveryFigures,
    Estimate,
)
from deltadictum_eval.report.summary import ReportSection, Summary, marked
from deltadictum_eval.trial.records import QUALITIES
from deltadictum_eval.trial.results import VERDICT_WORDS


@frozen
class Heading:
    level: int
    text: str


@frozen
class Paragraph:
    """`tone` is "notice", "warning" or nothing."""

    text: str
    tone: str = ""


@frozen
class Table:
    """The first `labels` columns hold words, and the others figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1


@frozen
class Plot:
    """`caption` is drawn in the picture, so that a copy of it still names the model."""

    comparison: Comparison
    caption: str


Block = Heading | Paragraph | Table | Plot

_UNKNOWN = "-"
# Each measure's title, the factor it is shown at, its format and its unit.
_MEASURES = {
    "resolved": ("Resolved", 100, ".0f", "%"),
    "requirements": ("Requirements", 100, ".0f", "%"),
    "quality": ("Quality", 100, ".0f", "%"),
    **{question: (question.capitalize(), 100, ".0f", "%") for question in QUALITIES},
    "peak_context": ("Peak context", 1, ",.0f", ""),
    "seconds": ("Time, s", 1, ".1f", ""),
    "cost": ("Cost, $", 1, ".3f", ""),
}
_MEANS = ("requirements", *QUALITIES, "peak_context", "seconds", "cost")
_METHOD = (
    "Brackets hold 95% intervals: Wilson's for resolution, and for differences a percentile "
    "bootstrap over tasks (seed {seed}). Wilson's treats repetitions as independent, so compare "
    "conditions by the paired differences. Other figures are means over runs."
)


def document(summary: Summary) -> Iterator[Block]:
    marks = sorted({section.source for section in summary.models} - {"anthropic"})
    yield Heading(1, "DD trial report" + (f" ({' and '.join(marks)} model)" if marks else ""))
    yield from (Paragraph(notice, "notice") for notice in summary.notices)
    yield Paragraph(
        f"Model: {'; '.join(map(_title, summary.models))}. "
        f"Judge: {', '.join(summary.judges) or 'none yet'}. "
        f"Claude Code {', '.join(summary.harness_versions)}."
    )
    yield Paragraph(_METHOD.format(seed=summary.seed))
    yield from (Paragraph(warning, "warning") for warning in summary.warnings)
    for section in [*summary.totals, *summary.models]:
        yield from _section(section)
    if summary.overrides:
        rows = [
            [o.run, o.question, VERDICT_WORDS[o.original], VERDICT_WORDS[o.met], o.reason]
            for o in summary.overrides
        ]
        yield Heading(2, "Overrides from the audit")
        yield Table(["TrialRun", "Question", "Original", "Now", "Reason"], rows, labels=5)


def _title(section: ReportSection) -> str:
    many = len(section.models) > 1
    name = f"Total across {len(section.models)} models" if many else section.models[0]
    return marked(name, section.source)


def _section(section: ReportSection) -> Iterator[Block]:
    yield Heading(2, _title(section))
    yield Paragraph(f"{count(section.runs, 'run')}, ${section.total_cost:,.2f} at list prices.")
    yield from (Paragraph(warning, "warning") for warning in section.warnings)
    for name, comparison in (
        ("Memory tasks", section.memory_tasks),
        ("Controls", section.controls),
    ):
        if comparison:
            yield Heading(3, f"{name} ({comparison.tasks})")
            yield Plot(comparison, f"{name}: {_title(section)}")
            yield from _comparison_tables(comparison)
    yield Heading(3, "Delivery")
    yield Table(_DELIVERY_HEADER, [_delivery_row(*item) for item in section.delivery.items()])
    yield Heading(3, "Resolved runs by task")
    yield _task_table(section)


def _comparison_tables(comparison: Comparison) -> Iterator[Table]:
    header = ["Condition", "Runs", "Resolved", *(_MEASURES[name][0] for name in _MEANS)]
    yield Table(header, [_condition_row(*item) for item in comparison.conditions.items()])
    if comparison.differences:
        titles = [_MEASURES[name] for name in comparison.differences[0].measures]
        header = [title + (", points" if unit else "") for title, _, _, unit in titles]
        rows = [
            [
                f"{each.condition} - {each.baseline}",
                str(paired.count if (paired := each.measures["resolved"]) else 0),
                *(_difference(*item) for item in each.measures.items()),
            ]
            for each in comparison.differences
        ]
        yield Table(["Paired difference", "Tasks", *header], rows)


def _condition_row(condition: str, figures: ConditionFigures) -> list[str]:
    rate = figures.resolution
    low, high = _number("resolved", rate.low), _number("resolved", rate.high)
    means = [_mean(name, figures.means[name]) for name in _MEANS]
    means[0] += f" ({figures.open_requirements} open)" if figures.open_requirements else ""
    return [
        condition,
        str(figures.runs),
        f"{_mean('resolved', rate.value)} [{low}, {high}]",
        *means,
    ]


def _number(measure: str, value: float | None, sign: str = "") -> str:
    _, factor, style, _ = _MEASURES[measure]
    return _UNKNOWN if value is None else format(value * factor, f"{sign}z{style}")


def _mean(measure: str, value: float | None) -> str:
    return _UNKNOWN if value is None else _number(measure, value) + _MEASURES[measure][3]


def _difference(measure: str, estimate: Estimate | None) -> str:
    if estimate is None:
        return _UNKNOWN
    value, low, high = (
        _number(measure, each, "+") for each in (estimate.value, estimate.low, estimate.high)
    )
    return value if estimate.low is None else f"{value} [{low}, {high}]"


_DELIVERY_HEADER = (
    *("Condition", "Key memories arrived", "Before first edit", "Median calls before"),
    *("Other memories a run", "Hook tokens a run", "Runs reading the guide", "Held", "Refused"),
)


def _delivery_row(condition: str, figures: DeliveryFigures) -> list[str]:
    calls = figures.median_calls_before
    return [
        condition,
        f"{figures.arrived}/{figures.needed}",
        f"{figures.before_first_edit}/{figures.needed}",
        _UNKNOWN if calls is None else f"{calls:g}",
        f"{figures.mean_other_memories:.1f}",
        f"{figures.mean_hook_tokens:,.0f}",
        f"{figures.runs_reading_guide}/{figures.runs}",
        str(figures.held_calls),
        str(figures.refused_calls),
    ]


def _task_table(section: ReportSection) -> Table:
    rows = [
        [
            name + (" (control)" if task.control else ""),
            task.situation,
            *(
                "{}/{}".format(*task.resolved[c]) if c in task.resolved else _UNKNOWN
                for c in section.delivery
            ),
        ]
        for name, task in sorted(section.tasks.items(), key=lambda item: item[1].control)
    ]
    return Table(["Task", "Situation", *section.delivery], rows, labels=2)
