"""The editor's form: between a memory's keys and the text that a person types.

A form is a table of texts, with a list of such tables for each part that can be repeated. Its
controls are named as the model names fields in its errors, such as `triggers[0].paths`.
A box with nothing in it is no example, so an empty one has a tick, and `empty` has its place.
"""

import json
import re
from pathlib import Path
from typing import Any

from starlette.datastructures import ImmutableMultiDict

from deltadictum_capture.ui.typed import as_range, entries_of, from_root, with_lines_apart
from deltadictum_core.api.footprint import texts
from deltadictum_core.api.model import (
    FORM_ALLOWS,
    FORM_KEYS,
    Check,
    CheckForm,
    Key,
    Pattern,
    Trigger,
    glob_keys,
    keys_of,
    rule_or_pattern,
    unwrap,
)

Form = dict[str, Any]

TEXTS = ("topic", "kind", "title", "body", "not_derivable")
# Conditions first, then exclusions.
TRIGGER_KEYS = sorted(
    (key for key in keys_of(Trigger).values() if key.label),
    key=lambda key: key.name.startswith("not"),
)
CHECK_KEYS = [key for key in keys_of(Check).values() if key.label]
_PATTERNS = [key.name for key in CHECK_KEYS if unwrap(key.type) == unwrap(Pattern)]
EXAMPLES = ("violates", "passes")
# The keys of each part that have a control. The rest, such as hashes, ride along in `kept`.
PARTS = {
    "triggers": ("on", *(key.name for key in TRIGGER_KEYS)),
    "evidence": ("type", "path", "lines", "summary"),
    "revisit_when": ("kind", "date", "path", "description"),
}
_CHECK = tuple(key.name for key in CHECK_KEYS)
_LISTS = {"on", *(key.name for key in TRIGGER_KEYS + CHECK_KEYS if key.is_list)}
_GLOBS = {key.name for part in (Trigger, Check) for key in glob_keys(part)}
_FLAGS = [key.name for key in CHECK_KEYS if key.is_flag]
# These ride in `kept` too, since their text alone does not tell whether they have changed.
_AS_SAVED = (*_LISTS, "if_syntax")
_FORM_TITLES: dict[CheckForm, str] = {
    "content": "Finds text in a file",
    "syntax": "Finds syntax in a file",
    "command": "Finds a command",
    "companion": "Asks for other files to change",
    "must_run": "Asks for a command to have passed",
}
FIRST_TICKED = ["read", "edit", "write"]
_BLANK_ROWS: dict[str, dict[str, Any]] = {
    "triggers": {"on": FIRST_TICKED},
    "evidence": {"type": "file"},
    "revisit_when": {"kind": "date"},
}
KEYS = (*TEXTS, "hold", "check", *PARTS)


def check_groups() -> dict[str, list[Key]]:
    """The check's text boxes and ticks, by the title of their form. "" holds the shared ones."""
    groups: dict[str, list[Key]] = {"": [], **{title: [] for title in _FORM_TITLES.values()}}
    for key in CHECK_KEYS:
        titles = [title for form, title in _FORM_TITLES.items() if key.name in FORM_ALLOWS[form]]
        if key.name != "say" and not key.choices:
            groups[titles[0] if titles and "paths" not in key.name else ""].append(key)
    return groups


def blank_form() -> Form:
    return form_of({"kind": "trap", "triggers": [_BLANK_ROWS["triggers"]]})


def form_of(data: dict[str, Any]) -> Form:
    check = dict(data.get("check", {}))
    examples = check.pop("examples", {})
    return (
        {key: data.get(key, "") for key in TEXTS}
        | {part: [_row(row, keys) for row in data.get(part, [])] for part, keys in PARTS.items()}
        | {name: list(filter(None, examples.get(name, []))) for name in EXAMPLES}
        | {"empty": {n: str(examples[n].index("")) for n in EXAMPLES if "" in examples.get(n, [])}}
        | {"hold": bool(data.get("hold")), "check": _row(check, _CHECK)}
    )


def _row(table: dict[str, Any], keys: tuple[str, ...]) -> dict[str, str]:
    kept = {key: value for key, value in table.items() if key not in keys or key in _AS_SAVED}
    return {key: _typed(key, table.get(key, "")) for key in keys} | {"kept": json.dumps(kept)}


def _typed(key: str, value: Any) -> str:
    if key == "lines":
        return "-".join(map(str, dict.fromkeys(value)))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, indent=2)
    return "\n".join(value) if key in _LISTS else str(value)


def read_form(fields: ImmutableMultiDict[str, str]) -> Form:
    def row(prefix: str, keys: tuple[str, ...]) -> dict[str, str]:
        return {key: "\n".join(fields.getlist(f"{prefix}.{key}")) for key in (*keys, "kept")}

    def prefixes(part: str) -> list[str]:
        found = (re.match(rf"{part}\[\d+\]", name) for name in fields)
        return list(dict.fromkeys(match[0] for match in found if match))

    return (
        {key: fields.get(key, "") for key in TEXTS}
        | {part: [row(prefix, keys) for prefix in prefixes(part)] for part, keys in PARTS.items()}
        | {name: list(filter(None, fields.getlist(f"check.examples.{name}"))) for name in EXAMPLES}
        | {"empty": {n: fields[f"empty.{n}"] for n in EXAMPLES if f"empty.{n}" in fields}}
        | {"hold": "hold" in fields, "check": row("check", _CHECK)}
    )


def rearrange(form: Form, op: str) -> str:
    """Do what a button such as `add triggers` or `remove evidence 1` says; name what to focus."""
    match op.split():
        case ["add", part] if part in PARTS:
            form[part].append(_row(_BLANK_ROWS[part], PARTS[part]))
            return f"{part}[{len(form[part]) - 1}]"
        case ["add", name] if name in EXAMPLES:
            form[name].append("")
            return "check"
        case ["remove", "check"]:
            form |= {"check": _row({}, _CHECK), "empty": {}} | {name: [] for name in EXAMPLES}
            return "check"
        case ["remove", part, number] if part in PARTS:
            form[part] = [row for n, row in enumerate(form[part]) if str(n) != number]
            return part
    return ""


def has_check(form: Form) -> bool:
    said = (key.name for key in CHECK_KEYS if not key.choices)
    return any(form["check"][key].strip() for key in said) or any(form[n] for n in EXAMPLES)


def data_of(form: Form, root: Path) -> dict[str, Any]:
    """The keys of a memory's file, for the model to judge. Its paths start at `root`."""
    form = form | {"evidence": list(map(with_lines_apart, form["evidence"]))}
    data = {key: form[key] for key in (*TEXTS, "hold")}
    data |= {part: [_table(row, root) for row in form[part]] for part in PARTS}
    for trigger, row in zip(data["triggers"], form["triggers"], strict=True):
        trigger["on"] = _ticked_kinds(row)
    if has_check(form):
        data["check"] = _check(form, root)
    return data


def _ticked_kinds(row: dict[str, str]) -> list[str]:
    """In the order they had, since any change to a trigger begins its counts anew."""
    ticked, were = row["on"].split(), texts(_kept(row["kept"]).get("on"))
    return were if set(were) == set(ticked) else ticked


def _check(form: Form, root: Path) -> dict[str, Any]:
    check = _table(form["check"], root)
    # `on` has no control, so it goes when a check on files becomes one on commands, or back.
    on, on_commands = set(texts(check.get("on"))), check.keys() & FORM_KEYS["command"]
    if "run" not in on if on_commands else on == {"run"}:
        check.pop("on", None)
    examples = {name: found for name in EXAMPLES if (found := _examples(form, name))}
    return check | ({"examples": examples} if examples else {})


def _examples(form: Form, name: str) -> list[str]:
    examples = list(form[name])
    if (place := form["empty"].get(name)) is not None:
        examples.insert(int(place[:9]) if place.isdecimal() else len(examples), "")
    return examples


def _table(row: dict[str, str], root: Path) -> dict[str, Any]:
    typed = {key: text for key, text in row.items() if key != "kept"}
    # A blank can be the whole of a pattern, and matters at either end of one.
    values = {key: text if key in _PATTERNS else text.strip() for key, text in typed.items()}
    kept = _kept(row["kept"])
    table = {key: _value(key, text, kept.get(key), root) for key, text in values.items() if text}
    return {key: value for key, value in kept.items() if key not in typed} | table


def _value(key: str, text: str, saved: object, root: Path) -> Any:
    if key in _LISTS:
        entries = entries_of(key, text, texts(saved))
        return [from_root(entry, root) for entry in entries] if key in _GLOBS else entries
    if key == "if_syntax":
        # A pattern that happens to be JSON stays a pattern.
        return text if text == saved else rule_or_pattern(text)
    if key == "path":
        return from_root(text, root)
    if key == "lines":
        return as_range(text)
    return True if key in _FLAGS else text


def _kept(text: str) -> dict[str, Any]:
    try:
        kept = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return kept if isinstance(kept, dict) else {}
