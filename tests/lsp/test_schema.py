"""The published schema against the model."""

import copy
import json
import sys

import pytest
from jsonschema import Draft7Validator

from deltadictum_core.model.convert import from_data
from deltadictum_core.model.problems import InvalidMemory
from tests.support.format_10 import CHECKS, TRIGGERS, WRONG_CHECKS
from tests.support.project import REPOSITORY, memory_data

PUBLISHED = (REPOSITORY / "docs/memory.schema.json").read_text("utf-8")
VALIDATOR = Draft7Validator(json.loads(PUBLISHED))
EXAMPLES = {"violates": ["bad"], "passes": ["good"]}
FULL = memory_data(
    triggers=[
        {"on": ["edit"], "paths": ["a"], "not_paths": ["b"], "symbols": ["c"], "not": ["d"]},
        {"on": ["run", "prompt"], "commands": ["git push"], "keywords": ["release notes"]},
        TRIGGERS["failure"] | TRIGGERS["branches"] | TRIGGERS["tool"],
    ],
    evidence=[
        {"type": "file", "path": "a", "lines": [1, 2], "sha256": "0", "size": 1, "summary": "s"},
        {"type": "correction", "ref": "r"},
    ],
    revisit_when=[
        {"kind": "date", "date": "2030-01-01", "description": "d"},
        {"kind": "file_changed", "path": "a", "sha256": "0"},
    ],
    hold=True,
    status="active",
    origin="user_explicit",
    review={"by": "x"},
    schema_version=9,
    **dict.fromkeys(("id", "replaces", "project_id"), "x"),
    **dict.fromkeys(("created", "updated"), "2030-01-01T00:00:00Z"),
)
CONTENT = {"on": ["edit"], "paths": ["a"], "if_content": "bad", "unless_content": "good"}
COMMAND = {"on": ["run"], "if_command": "bad", "unless_command": "good", "when": "run"}
MEMORIES = {
    "every key": FULL,
    "migrated": memory_data(review={"migrated": True}, not_derivable="", body="x" * 2000),
    "content": memory_data(check=CONTENT | {"say": "s", "examples": EXAMPLES}),
    "command": memory_data(check=COMMAND | {"say": "s", "examples": EXAMPLES}),
    "companion": memory_data(check={"say": "s", "paths": ["a"], "also_change": ["b"]}),
    **{f"{name} check": memory_data(check=check) for name, check in CHECKS.items()},
}
TEXTS = ("review", "body", "not_derivable")
ABSENT = object()
VALUES = [ABSENT, None, True, 0, -1, 7, 1.5, "", " ", "word", "run", "x" * 301, "x" * 1501]
VALUES += [[], ["word"], ["run"], [1], {}, {"unknown": 1}]


def model_accepts(data):
    try:
        from_data(data, "stem")
    except InvalidMemory:
        return False
    return True


def places(value, at=()):
    """The way to every value within `value`, and to an unknown key in each table."""
    if isinstance(value, dict):
        yield (*at, "unknown")
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*at, key)
            yield from places(value[key], (*at, key))


def changed(data, place, value):
    inner = data = copy.deepcopy(data)
    for key in place[:-1]:
        inner = inner[key]
    inner[place[-1]] = value
    if value is ABSENT:
        del inner[place[-1]]
    return data


def test_the_published_schema_is_current(project):
    made = project.run([sys.executable, "-m", "deltadictum_lsp.schema"]).stdout
    assert made == PUBLISHED, "run: python -m deltadictum_lsp.schema > docs/memory.schema.json"
    Draft7Validator.check_schema(VALIDATOR.schema)


@pytest.mark.parametrize("name", MEMORIES)
def test_schema_and_model_agree_on_every_single_change(name):
    memory = MEMORIES[name]
    assert model_accepts(memory) and VALIDATOR.is_valid(memory)
    disagreements = [
        (place, repr(value)[:20], model_accepts(data))
        for place in places(memory)
        if name == "every key" or place[0] in (TEXTS if name == "migrated" else ["check"])
        for value in VALUES
        if model_accepts(data := changed(memory, place, value)) != VALIDATOR.is_valid(data)
    ]
    # JSON Schema cannot compare one value with another, as in `lines = [7, 2]`.
    assert disagreements == [(("evidence", 0, "lines", 0), "7", False)] * (name == "every key")


def test_the_schema_refuses_keys_that_do_not_fit_together():
    checks = [check for check, _, _ in WRONG_CHECKS]
    assert [check for check in checks if VALIDATOR.is_valid(memory_data(check=check))] == []


@pytest.mark.parametrize("topic", ["a/b", "a/b/c/d", "año/日本", "a.b/c_d-e", "0/1"])
def test_good_topics(topic):
    assert model_accepts(memory_data(topic)) and VALIDATOR.is_valid(memory_data(topic))


@pytest.mark.parametrize("topic", ["a", "a/b/c/d/e", "A/b", "a/b c", "a//b", "-a/b", "a/_b"])
def test_bad_topics(topic):
    assert not model_accepts(memory_data(topic)) and not VALIDATOR.is_valid(memory_data(topic))
