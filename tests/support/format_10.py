"""One trigger or check for each addition of format 10, as DD writes it."""

TRIGGERS = {
    "failure": {"on": ["failure"], "commands": ["mise"], "output": ["are not trusted"]},
    "any failure": {"on": ["failure"], "commands": ["make"]},
    "tool": {"on": ["tool"], "tools": ["linear*/create_issue", "WebFetch"]},
    "branches": {"on": ["run"], "commands": ["git push"], "branches": ["release/*"]},
}

_SAY = {"say": "Not so."}
_SOURCES = _SAY | {"paths": ["src/**/*.py"]}
_NAMED = _SAY | {"paths": ["src/<name>.py"]}
_CALLS = {"examples": {"violates": ["requests.get(\n  url)"], "passes": ["# requests.get(url)"]}}
_RUNS = {"examples": {"violates": ["uv run ruff && pytest"], "passes": ["uv run pytest"]}}

CHECKS = {
    "commands": _SAY | _RUNS | {"commands": ["pytest"], "unless_commands": ["uv run"]},
    "must_run": _SOURCES | {"must_run": ["make lint"], "before": ["git commit", "github/create_*"]},
    "syntax": _SOURCES | _CALLS | {"if_syntax": "requests.get($$$)", "language": "python"},
    "syntax rule": _SOURCES
    | _CALLS
    | {"if_syntax": {"pattern": "requests.get($$$)", "not": {"inside": {"kind": "lambda"}}}},
    "all companions": _NAMED | {"also_change_all": ["docs/<name>.md"], "new_files": True},
    "named companion": _NAMED | {"also_change": ["docs/<name>.md"]},
    "branches": _SOURCES | {"also_change": ["docs/*.md"], "branches": ["main"]},
}

# A check, the field that is at fault, and some words of the message.
WRONG_CHECKS = [
    (_SAY | {"must_run": "make"}, "check.paths", 'or write "**"'),
    (CHECKS["must_run"] | {"commands": "git push"}, "check.commands", "write `before`"),
    (CHECKS["must_run"] | {"on": "run"}, "check.on", "`before`"),
    (CHECKS["must_run"] | {"on": ["edit", "failure"]}, "check.on", "only in a trigger"),
    (CHECKS["commands"] | {"paths": "src/"}, "check.paths", "cannot go with `commands`"),
    (CHECKS["commands"] | {"if_command": "x"}, "check.if_command", "keep one"),
    (CHECKS["commands"] | {"unless_command": "x"}, "check.unless_command", "`if_command`"),
    (CHECKS["commands"] | {"before": "git push"}, "check.before", "without `must_run`"),
    (_SAY | {"commands": "pytest"}, "check.examples", "needs both"),
    (_SOURCES | {"if_syntax": "f($A)"}, "check.examples", "needs both"),
    (CHECKS["syntax"] | {"if_content": "x"}, "check.if_content", "cannot go with `if_syntax`"),
    (CHECKS["syntax"] | {"if_syntax": ["f()"]}, "check.if_syntax", "or a rule as a table"),
    (CHECKS["syntax"] | {"if_syntax": {}}, "check.if_syntax", "must not be empty"),
    (CHECKS["syntax"] | {"new_files": True}, "check.new_files", "without `also_change`"),
    (CHECKS["all companions"] | {"paths": ["src/*.py"]}, "check.paths[0]", "needs <name>"),
    (CHECKS["branches"] | {"branch": "main"}, "check.branch", "did you mean `branches`?"),
]
