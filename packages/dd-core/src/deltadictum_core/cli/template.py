"""The commented file that `add` opens in the editor."""

from typing import Any

from deltadictum_core.store.layout import section, toml_value

_FIELDS = {
    "topic": "2 to 4 lower-case segments, such as testing/close-stores.",
    "kind": "trap, decision, failed_approach, procedure or fact.",
    "title": "Up to 200 characters.",
    "body": 'What to know, up to 1,500 characters. """Triple quotes""" span lines.',
    "not_derivable": "Why reading the code would not teach this, up to 300 characters.",
}
_HEADING = "# A new memory. Save and close to add it; leave it unchanged to cancel.\n"
_TRIGGER_HELP = """\
# A trigger fires when the event's kind is in `on` and all its fields match.
# Kinds: prompt, read, search, edit, write, run, tool, failure.
# Repeat [[triggers]] for another way to fire.
"""
_BLANK_TRIGGER = """\
[[triggers]]
on = ["read", "edit", "write"]
# Whole paths from the project's root, such as "tests/**/*.py".
# Remove it to use only the fields below.
paths = [""]
# symbols = ["open_store"]       identifiers written, searched for or run
# commands = ["git push"]        with on = ["run"]
# keywords = ["release notes"]   with on = ["prompt", "search"]
# tools = ["linear/create_*"]    with on = ["tool"]
# output = ["are not trusted"]   with on = ["failure"]
# branches = ["release/*"]
# not_paths = ["tests/data/"]
"""
_CHECK_HELP = """\
# A check finds the mistake itself. Give it `say` and the keys of one form.
# [check]
# say = "What a finding says."
# paths = ["src/**/*.py"]                for every form but commands
# if_content = 'TODO|FIXME'              text, as a regular expression
# if_syntax = "requests.get($$$)"        syntax, as an ast-grep pattern
# commands = ["pytest"]                  with unless_commands = ["uv run"]
# examples = { violates = "...", passes = "..." }    for those three
# must_run = ["make lint"]               with before = ["git commit"]
# also_change_all = ["docs/<name>.md"]   with paths = ["src/<name>.py"]
"""
_EVIDENCE_HELP = """\
# Cite a file, and DD says when the cited text changes.
# [[evidence]]
# type = "file"
# path = "tests/test_store.py"
# lines = [10, 24]
"""


def template(given: dict[str, Any]) -> str:
    """The template, with the keys that flags have `given` filled in."""
    values: dict[str, Any] = dict.fromkeys(_FIELDS, "") | {"kind": "trap"} | given
    tables = {key: values.pop(key, None) for key in ("triggers", "check", "evidence")}
    blocks = [
        (f"# {_FIELDS[key]}\n" if key in _FIELDS else "") + f"{key} = {toml_value(value)}\n"
        for key, value in values.items()
    ]
    triggers, check, evidence = (table and section(key, table) for key, table in tables.items())
    ending = [
        _TRIGGER_HELP + (triggers or _BLANK_TRIGGER),
        check or _CHECK_HELP,
        evidence or _EVIDENCE_HELP,
    ]
    return "\n".join([_HEADING, *blocks, *ending])


def without_guidance(text: str) -> str:
    """`text` with only the comments that its author wrote."""
    guidance = {line for line in template({}).splitlines() if line.startswith("#")}
    return "\n".join(line for line in text.split("\n") if line not in guidance).strip() + "\n"
