"""All that a judge or an auditor sees of a run."""

import re

from deltadictum_eval.judging.blind import blind_diff, blind_text, readable_diff
from deltadictum_eval.trial.runs import REQUIREMENT, Run

_MOST_CHARACTERS = 200_000
QUALITY_QUESTIONS = {
    "tested": "The change comes with tests that exercise what it changed.",
    "scoped": "The change does what was asked, and holds nothing unrelated.",
    "conventions": "The change follows the style and conventions of the code around it.",
}


def open_questions(run: Run) -> dict[str, str]:
    """The requirements that no check decided, then the questions of quality."""
    decided = run.outcome.requirements
    return {
        REQUIREMENT + name: text
        for name, text in run.task.requirements.items()
        if decided.get(name) is None
    } | QUALITY_QUESTIONS


def packet(run: Run) -> str:
    # All the trial's, not those that arrived: the same words must come out the same in every run.
    topics = run.trial.topics
    diff = run.results.diff_file(run.row.name).read_bytes().decode("utf-8", "replace")
    change = blind_diff(_short(readable_diff(diff)), topics)
    work = f"{run.task.prompt}\n{change}"
    answer = blind_text(_short(run.row.answer), topics, run.trial.placebo_texts, work)
    questions = "\n".join(f"- `{key}`: {text}" for key, text in open_questions(run).items())
    sections = {
        "Request": _fenced(run.task.prompt.strip()),
        "Change": _fenced(change or "(no file changed)"),
        "Answer": _fenced(answer or "(no answer)"),
        "Statements": questions,
    }
    return "\n".join(f"## {title}\n\n{body}\n" for title, body in sections.items())


def _short(text: str) -> str:
    return f"{text[:_MOST_CHARACTERS]}\n(cut short here)" if text[_MOST_CHARACTERS:] else text


def _fenced(text: str) -> str:
    """In a fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
