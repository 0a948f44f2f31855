from deltadictum_core.checks.runner import CheckRunner
from deltadictum_core.index.build import compile_memory
from deltadictum_core.model.memory import Check, Memory, Trigger

NEVER = [{"on": ["prompt"], "keywords": ["never said"]}]
NO_PRINT = {
    "paths": ["src/**"],
    "if_content": r"^\s*print\(",
    "say": "Log instead.",
    "examples": {"violates": "print(1)", "passes": "log(1)"},
}
NO_FORCE = {
    "on": ["run"],
    "if_command": r"git push.*--force",
    "say": "Do not force.",
    "examples": {"violates": "git push --force", "passes": "git push"},
}
SLOW = NO_PRINT | {"if_content": "^(a|aa)+$", "examples": {"violates": "aa", "passes": "b"}}
SLOW_TEXT = "a" * 60 + "!\n"
BUMP = {"paths": ["src/schema.sql"], "also_change": ["VERSION"], "say": "Bump the version."}
OLD = "def f():\n    print('old')\n    return 1\n"


def memory_with(pattern, topic="a/b", paths=("**",), **keys):
    check = Check("No.", paths=paths, if_content=pattern, **keys)
    return Memory(topic, topic, "trap", "T", "B", "N", (Trigger(("read",)),), check=check)


def findings_of(pattern, text, **keys):
    note = compile_memory(memory_with(pattern, **keys))
    assert note.check, f"{pattern} was left out"
    return CheckRunner(5).in_text(note, "a.txt", text)
