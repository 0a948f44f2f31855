import datetime

import pytest
from attrs import fields_dict
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_core.matching.matcher import FIELDS, VETOES
from deltadictum_core.matching.triggers import compile_trigger
from deltadictum_core.model.convert import from_data, to_data
from deltadictum_core.model.keys import keys_of
from deltadictum_core.model.memory import Check, Evidence, Mark, Memory, Trigger
from deltadictum_core.model.problems import InvalidMemory
from tests.support.project import memory_data

EXAMPLES = {"violates": "a", "passes": "b"}
CONTENT = {"say": "No.", "paths": ["*.py"], "if_content": "a", "examples": EXAMPLES}
COMMAND = {"say": "No.", "on": ["run"], "if_command": "a", "examples": EXAMPLES}


def faults(data):
    with pytest.raises(InvalidMemory) as raised:
        from_data(data, "id")
    return [(problem.field, problem.message) for problem in raised.value.problems]


def trigger(**keys):
    return {"triggers": [{"on": ["read"]} | keys]}


@pytest.mark.parametrize(
    ("keys", "field", "words"),
    [
        ({"topic": "one"}, "topic", "2 to 4"),
        ({"topic": "a/b/c/d/e"}, "topic", "2 to 4"),
        ({"topic": "../x"}, "topic", "2 to 4"),
        ({"topic": "Testing/Close Stores"}, "topic", "`testing/close-stores`"),
        ({"kind": "trapp"}, "kind", "did you mean `trap`"),
        ({"title": "x" * 201}, "title", "200"),
        ({"title": 7}, "title", "must be text"),
        ({"title": "\ud800"}, "title", "surrogate"),
        ({"body": "x" * 1501}, "body", "1,500"),
        ({"not_derivable": "x" * 301}, "not_derivable", "300"),
        ({"not_derivable": " "}, "not_derivable", "empty"),
        ({"hold": "false"}, "hold", "true or false"),
        ({"hodl": True}, "hodl", "did you mean `hold`"),
        ({"paths": ["a"]}, "paths", "belongs to a trigger"),
        ({"created": "01/02/2026"}, "created", "YYYY-MM-DD"),
        ({"schema_version": 11, "novel": 1}, "schema_version", "newer version"),
        ({"schema_version": "9"}, "schema_version", "must be the number"),
        ({"triggers": []}, "triggers", "at least one"),
        ({"triggers": ["src/**"]}, "triggers[0]", "must be a table"),
        (trigger(on=[]), "triggers[0].on", "at least one"),
        (trigger(path=["a"]), "triggers[0].path", "did you mean `paths`"),
        (trigger(hold=True), "triggers[0].hold", "move it above"),
        (trigger(paths="a/**, b/**"), "triggers[0].paths", "write a list"),
        (trigger(paths=["src\tests"]), "triggers[0].paths[0]", "single quotes"),
        (trigger(paths=[r"app/\[id\]/*"]), "triggers[0].paths[0]", "literal"),
        ({"check": {"say": "No."}}, "check", "needs `if_content`"),
        ({"check": CONTENT | {"examples": None}}, "check.examples", "needs both"),
        ({"check": CONTENT | {"paths": []}}, "check.paths", "missing"),
        ({"check": CONTENT | {"if_content": "\bword"}}, "check.if_content", "backspace"),
        ({"check": CONTENT | {"unless_command": "a"}}, "check.unless_command", "if_command"),
        ({"check": COMMAND | {"on": ["edit"]}}, "check.on", '["run"]'),
        ({"check": COMMAND | {"if_content": "a"}}, "check.if_content", "cannot go with"),
        ({"evidence": [{"type": "file", "pth": "a"}]}, "evidence[0].pth", "did you mean `path`"),
        ({"evidence": [{"type": "note", "lines": [5, 2]}]}, "evidence[0].lines", "[first, last]"),
        ({"revisit_when": [{"kind": "date"}]}, "revisit_when[0].date", "missing"),
    ],
)
def test_a_bad_field_is_named_with_its_fix(keys, field, words):
    [(found, message)] = faults(memory_data() | keys)
    assert found == field
    assert words in message


def test_every_bad_field_is_reported_at_once():
    data = memory_data(kind="x", title="", check={"say": 1}, **trigger(on=["red", "read", "rn"]))
    expected = {"kind", "title", "check", "check.say", "triggers[0].on[0]", "triggers[0].on[2]"}
    assert {field for field, _ in faults(data)} == expected


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ({"kind": "Failed approach"}, {"kind": "failed_approach"}),
        (trigger(on="Read, edit"), trigger(on=["read", "edit"])),
        (trigger(paths=r".\src\**\*.{a,b}"), trigger(paths=["src/**/*.{a,b}"])),
        ({"triggers": {"on": "read"}}, trigger()),
        ({"created": datetime.date(2026, 1, 2)}, {"created": "2026-01-02"}),
        ({"review": {"at": datetime.date(2026, 1, 2)}}, {"review": {"at": "2026-01-02"}}),
        ({"replaces": None, "check": None}, {}),
    ],
)
def test_other_spellings_mean_the_same(typed, clean):
    assert from_data(memory_data() | typed, "id") == from_data(memory_data() | clean, "id")


@pytest.mark.parametrize(
    "keys",
    [
        {"title": "x" * 200, "body": "x" * 1500, "not_derivable": "x" * 300},
        {"body": "x" * 5000, "not_derivable": "", "review": {"migrated": True}},
        {"check": {"say": "Bump it.", "paths": ["a"], "also_change": ["b"]}},
        {"topic": "設計/キャッシュ"},
        trigger(**{"not": ["dry run"]}),
    ],
)
def test_valid_keys_come_back_unchanged(keys):
    assert to_data(from_data(memory_data() | keys, "id")).items() >= keys.items()


def test_a_pattern_that_does_not_compile_is_left_to_lint():
    assert from_data(memory_data(check=CONTENT | {"if_content": "("}), "id").check.if_content == "("


KEYS = st.sampled_from(
    [key for cls in (Mark, Memory, Trigger, Check, Evidence) for key in fields_dict(cls)]
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, ANYTHING, max_size=2))
def test_any_data_is_refused_clearly_or_survives_a_round_trip(keys):
    try:
        memory = from_data(memory_data() | keys, "id")
    except InvalidMemory as error:
        assert error.problems
        assert "\n" not in str(error)
    else:
        assert from_data(to_data(memory), "other") == memory


@pytest.mark.parametrize("name", [name for name in keys_of(Trigger) if name != "on"])
def test_the_matcher_knows_every_field_of_a_trigger(name):
    [trigger] = from_data(memory_data(triggers=[{"on": "edit", name: "main"}]), "id").triggers

    assert trigger.entries == {name: ("main",)}
    assert compile_trigger(trigger)[name]
    assert name in (FIELDS if trigger.conditions else VETOES)


def test_review_is_typed_and_keeps_whatever_does_not_fit():
    review = {
        "accepted": {"by": "person", "at": 1700000000, "tool": {"name": None}},
        "reviewed": True,
        "disputed": {},
        "issues": [{"code": 7}],
        "requests": [{"request": "merge", "why": ""}],
        "score": 0,
    }

    memory = from_data(memory_data(review=review), "id")

    assert memory.review.accepted == Mark(
        "person", extra={"at": 1700000000, "tool": {"name": None}}
    )
    assert to_data(memory)["review"] == review


def test_a_check_knows_its_form():
    companion = CONTENT | {"also_change": "VERSION"}
    checks = [from_data(memory_data(check=it), "id").check for it in (CONTENT, COMMAND, companion)]

    assert [check.form for check in checks] == ["content", "command", "companion"]
