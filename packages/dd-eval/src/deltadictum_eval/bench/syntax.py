"""Twenty checks with `if_syntax` for the sample project of `checks`, none with a finding."""

from deltadictum_core.api.extensions import Json

_PYTHON, _TYPESCRIPT = "**/*.py", "src/**/*.ts"


def _inside(kind: str) -> Json:
    return {"kind": kind, "stopBy": "end"}


# A glob, a rule and a violation. Most files lack a word of each of these, as in a real project.
_WITH_RARE_WORDS: list[tuple[str, str | Json, str]] = [
    (_PYTHON, "requests.get($$$)", "requests.get(a)"),
    (_PYTHON, "print($$$)", "print(a)"),
    (_PYTHON, "datetime.utcnow()", "datetime.utcnow()"),
    (_PYTHON, "$A.execute($B % $C)", "db.execute(a % b)"),
    (_PYTHON, "from legacy import $$$", "from legacy import a"),
    (
        _PYTHON,
        {"pattern": "time.sleep($A)", "inside": _inside("for_statement")},
        "for a in b: time.sleep(1)",
    ),
    (_TYPESCRIPT, "console.log($$$)", "console.log(a)"),
    (_TYPESCRIPT, "$A as any", "a as any"),
    (_TYPESCRIPT, "fetch($$$)", "fetch(a)"),
    (_TYPESCRIPT, "process.env.$A", "process.env.A"),
]
# Every file holds the words of these, or they have none, so every file is parsed and searched.
_ON_EVERY_FILE: list[tuple[str, str | Json, str]] = [
    (_PYTHON, "raise ValueError()", "raise ValueError()"),
    (_PYTHON, "$A == $A", "a == a"),
    (_PYTHON, {"kind": "global_statement"}, "global a"),
    (_PYTHON, {"kind": "default_parameter", "has": {"kind": "list"}}, "def f(a=[]): ..."),
    (
        _PYTHON,
        {"kind": "return_statement", "inside": _inside("finally_clause")},
        "try: a\nfinally: return",
    ),
    (_PYTHON, {"kind": "function_definition", "not": {"has": _inside("string")}}, "def f(): ..."),
    (_TYPESCRIPT, "new Error()", "new Error()"),
    (_TYPESCRIPT, {"kind": "non_null_expression"}, "a!.b"),
    (
        _TYPESCRIPT,
        {"kind": "await_expression", "inside": _inside("for_in_statement")},
        "for (a of b) { await c }",
    ),
    (_TYPESCRIPT, {"kind": "enum_declaration"}, "enum A { B }"),
]


def syntax_checks() -> list[Json]:
    return [
        {
            "paths": [glob],
            "if_syntax": rule,
            "say": "Do this another way.",
            "examples": {"violates": violation, "passes": "fine"},
        }
        for glob, rule, violation in _WITH_RARE_WORDS + _ON_EVERY_FILE
    ]
