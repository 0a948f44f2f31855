"""Why a trigger did not fire, or never can, in a person's words."""

from deltadictum_core.events import Event
from deltadictum_core.matching.globs import MOST_ALTERNATIVES, expand
from deltadictum_core.matching.matcher import FIELDS, KINDS_WITH, VETOES, Subject
from deltadictum_core.matching.triggers import compile_trigger
from deltadictum_core.model.memory import Trigger


def mismatches(
    trigger: Trigger, event: Event, fold_case: bool = False, branch: str | None = None
) -> list[str]:
    """Each reason why the trigger does not fire at the event; none if it does."""
    if event.kind not in trigger.on:
        return [f"it is on {', '.join(trigger.on)}, not {event.kind}"]
    if event.unconfirmed and not trigger.output:
        return ["the command's status is hidden, and only a trigger with `output` fires then"]
    compiled = compile_trigger(trigger, fold_case)
    subject = Subject(event, fold_case, None, lambda: branch)
    given = {field: ", ".join(entries) for field, entries in trigger.entries.items()}
    missed = [f for f in FIELDS if f in compiled and not subject.has(f, compiled[f])]
    vetoes = [f for f in VETOES if f in compiled and subject.has(f, compiled[f])]
    reasons = [f"none of its {_plural(field)} match ({given[field]})" for field in missed]
    return reasons + [f"`{field}` cancels it ({given[field]})" for field in vetoes]


def _plural(field: str) -> str:
    return "output phrases" if field == "output" else field


def why_never(trigger: Trigger) -> str | None:
    """Why no event at all could fire the trigger, whatever files the project has."""
    compiled = compile_trigger(trigger)
    fields = [field for field in FIELDS if field in compiled]
    if any(not expand(pattern) for pattern in trigger.paths):
        return f"a pattern in its paths has over {MOST_ALTERNATIVES:,} alternatives"
    for field in fields:
        if not compiled[field]:
            return f"its {_plural(field)} hold nothing to match"
        if not set(trigger.on) & set(KINDS_WITH[field]):
            return f"{_plural(field)} match only on {', '.join(KINDS_WITH[field])}"
    if not any(all(kind in KINDS_WITH[field] for field in fields) for kind in trigger.on):
        return f"no event that it is on has {' and '.join(fields)} at once; use two triggers"
    if "paths" in compiled and set(compiled["paths"]) <= set(compiled.get("not_paths", ())):
        return "not_paths leaves out all of its paths"
    return None
