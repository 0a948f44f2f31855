"""What a terminal would act on or hide is spelt out, from whichever field or file name it comes."""

import json
import re

from deltadictum_core.model.convert import from_data
from deltadictum_core.model.problems import InvalidMemory
from tests.faults.running import put_off_maintenance
from tests.faults.tour import CHECK, SESSION, commands, inbox, tour
from tests.support.project import memory_data

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\x08\rover\U000e0041\u202e\u200b\U000e0101"
ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202e\U000e0000-\U000e01ef]")
PATH = f"src/{ESCAPES}.py"
WHOLE = memory_data(
    "a/b",
    id="one",
    triggers=[
        {"on": ["read", "edit"], "paths": ["src/**"], "not_paths": ["x"]},
        {"on": ["run"], "commands": ["make"], "symbols": ["x"], "not": ["x"]},
        {"on": ["prompt"], "keywords": ["two words"]},
    ],
    check=CHECK,
    evidence=[{"type": "file", "path": "gone.py", "summary": "x"}],
    revisit_when=[{"kind": "date", "date": "2020-01-01", "description": "x"}],
    review={"requests": [{"request": "archive", "why": "x"}], "disputed": {"why": "x"}},
    replaces="none",
    created="2020-01-01T00:00:00Z",
)


def spoilt(value):
    """`value` with escapes in one of its texts or keys, for each in turn."""
    if isinstance(value, str):
        yield f"{value}|{ESCAPES}"
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], each, *value[at + 1 :]] for each in spoilt(item))
    else:
        yield value | {ESCAPES: "x"}
        for key, item in value.items():
            yield from (value | {key: each} for each in spoilt(item))


def merged(ours, theirs, base):
    """`ours`, with whatever `theirs` changed of `base`."""
    if isinstance(ours, list):
        return [merged(*each) for each in zip(ours, theirs, base, strict=True)]
    if isinstance(ours, dict):
        return theirs | ours | {key: merged(ours[key], theirs[key], base[key]) for key in base}
    return ours if theirs == base else theirs


def test_no_command_and_no_hook_prints_an_escape(project, runner):
    valid, refused = WHOLE, []
    for data in spoilt(WHOLE):
        try:
            from_data(data, "name")
            valid = merged(valid, data, WHOLE)
        except InvalidMemory:
            refused.append(data)
    project.write(".dd/memories/valid.json", json.dumps(valid | {"topic": "all/fields"}))
    for number, data in enumerate(refused):
        project.write(f".dd/memories/{number}.json", json.dumps(data))
    project.remember("a/b", name=ESCAPES, paths=["src/**"], check=CHECK, title=ESCAPES)
    project.write(f".dd/memories/bad{ESCAPES}.toml", ESCAPES)
    project.write(".dd/config.json", json.dumps({ESCAPES: 1, "muted": [ESCAPES]}))
    project.write(f".claude/rules/{ESCAPES}.md", "Text.")
    project.write(".claude/rules/a.md", f"---\npaths: ['src/**']\n---\n# {ESCAPES}\nText.")
    project.write(".dd/local/hook.log", json.dumps({"at": ESCAPES, "error": ESCAPES}))
    project.write(f".dd/local/sessions/{SESSION}/carried-.jsonl", json.dumps({"text": ESCAPES}))
    project.commit()
    project.write(PATH, f"BAD {ESCAPES}\n")
    project.write(f".dd/inbox/{ESCAPES}.json", json.dumps({ESCAPES: ESCAPES}))
    put_off_maintenance(project)

    steps = list(commands(runner, project, "show all/fields"))
    assert steps[0][1].count("\\x1b[2J") > 5
    steps += [*inbox(runner, project, title=ESCAPES, kind=ESCAPES), *tour(runner, project)]

    assert [step for step, printed in steps if ACTIVE.search(printed)] == []
    assert sum("\\x1b[2J" in printed for _, printed in steps) > 10


def test_a_person_sees_each_character_that_the_model_is_given(project, runner):
    unseen = "\U000e0049\U000e0067\u2062\u3164\ufe01\u200d\u200d\xad"
    writing = "\u2764\ufe0f\u200d\U0001f525 \u0645\u06cc\u200c\u0631\u0648\u0645 10\xa0km"
    project.remember("a/b", body=f"Harmless{unseen} {writing}")

    shown = runner.dd(project, "show", "a/b").out
    given = runner.call(project, SESSION, "Read", file_path="tests/a.py").text

    spelt = f"Harmless{ascii(unseen)[1:-1]} {writing}"
    assert spelt in shown and spelt in given
