"""Packets for an auditor, and the overrides that come back."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from deltadictum_core.api.extensions import replace_text
from deltadictum_core.api.model import decode_text, parse_document
from deltadictum_core.api.system import DDError
from deltadictum_eval.judging.judge import open_questions, packet
from deltadictum_eval.trial.records import Override
from deltadictum_eval.trial.results import REQUIREMENT, RESOLVED, VERDICT_WORDS, TrialRun

OVERRIDES = "overrides.toml"
_TEMPLATE = """\
# One table for each verdict that is wrong. The original stays on record beside it.
#
# [[override]]
# packet = "0123456789ab"   # the packet's file name
# question = "tested"       # a key under Verdicts in the packet
# met = false
# reason = "The new test never calls the function that changed."
"""
_FIELDS = {"packet": str, "question": str, "met": bool, "reason": str}


def packet_name(run: TrialRun) -> str:
    return hashlib.sha256(run.row.id.encode()).hexdigest()[:12]


def write_packets(runs: Sequence[TrialRun], folder: Path, sample: int | None) -> list[Path]:
    """Write packets in the order of their hashed names, so that file times give nothing away."""
    files = []
    for run in sorted(runs, key=packet_name)[:sample]:
        name = packet_name(run)
        files.append(folder / f"{name}.md")
        replace_text(files[-1], f"# Packet {name}\n\n{packet(run)}\n{_verdicts(run)}")
    if not (folder / OVERRIDES).exists():
        replace_text(folder / OVERRIDES, _TEMPLATE)
    return files


def _verdicts(run: TrialRun) -> str:
    # A check's output is left out: it could name what a condition put in the clone.
    notes = {REQUIREMENT + name: f"By a check of: {t}" for name, t in run.task.requirements.items()}
    notes |= dict.fromkeys(open_questions(run), "")
    notes[RESOLVED] = "By the hidden check, the tests and lint."
    if run.judgment:
        notes |= {key: ruling.reason for key, ruling in run.judgment.rulings.items()}
    lines = [
        f"- `{key}`: {VERDICT_WORDS[met]}. {' '.join(notes.get(key, '').split())}".rstrip()
        for key, met in _questions(run).items()
    ]
    return "## Verdicts\n\n" + "\n".join(lines) + "\n"


def _questions(run: TrialRun) -> dict[str, bool | None]:
    return run.original_verdicts() | {
        key: None for key in open_questions(run) if key not in run.original_verdicts()
    }


def apply_overrides(runs: Sequence[TrialRun], file: Path) -> int:
    """Record the file's overrides, all or none, and say how many are new."""
    document = parse_document(decode_text(file.read_bytes(), file.name), file.name)
    entries = document.get("override", []) if isinstance(document, dict) else None
    if not isinstance(entries, list) or set(document) - {"override"}:
        raise DDError(f"{file} must hold [[override]] tables and nothing else.")
    by_name = {packet_name(run): run for run in runs}
    wanted = {}
    for number, entry in enumerate(entries, 1):
        run, override = _read_override(entry, by_name, f"{file}, override {number}")
        wanted[override.row, override.question] = run, override
    new = [(run, o) for run, o in wanted.values() if run.overrides.get(o.question) != o]
    for run, override in new:
        run.results.append(override)
    return len(new)


def _read_override(
    entry: object, runs: dict[str, TrialRun], where: str
) -> tuple[TrialRun, Override]:
    given = entry if isinstance(entry, dict) else {}
    for key, kind in _FIELDS.items():
        if not isinstance(given.get(key), kind) or not str(given[key]).strip():
            needed = "true or false" if kind is bool else "some text"
            raise DDError(f"{where}: set `{key}` to {needed}. Nothing was applied.")
    run = runs.get(given["packet"].removesuffix(".md"))
    if run is None:
        raise DDError(f"{where}: there is no packet {given['packet']}. Nothing was applied.")
    question, originals = given["question"], _questions(run)
    if question not in originals:
        raise DDError(f"{where}: `question` is one of {', '.join(originals)}. Nothing was applied.")
    return run, Override(run.row.id, question, originals[question], given["met"], given["reason"])
