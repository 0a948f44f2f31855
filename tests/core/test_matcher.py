import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deltadictum_core.events import KINDS, Event
from deltadictum_core.index.build import index_of
from deltadictum_core.matching.matcher import FIELDS, KINDS_WITH, VETOES, match
from deltadictum_core.model.keys import keys_of
from deltadictum_core.model.memory import Memory, Trigger
from deltadictum_core.shell.reader import read_command

(SHELL_CASES,) = (Path(__file__).parent / "shell").rglob("*.json")


def memory(number, *triggers):
    return Memory(f"m{number}", f"t/m{number}", "fact", "title", "body", "why", triggers)


def fires(events, **fields):
    return bool(match(index_of([memory(0, Trigger(KINDS, **fields))]), events))


@pytest.mark.parametrize(
    ("glob", "covered", "left"),
    [
        ("*.py", "a.py .hidden.py", "src/a.py a.pyc"),
        ("**/*.py", "a.py a/b/c.py", "a/b.pyi"),
        ("src/", "src src/a src/a/b.py", "srcs/a lib/src/a"),
        ("src/**", "src src/a/b", "src.py"),
        ("src", "src", "src/a"),
        ("./a/**/b/?.c", "a/b/x.c a/1/2/b/y.c", "a/b/xy.c a/b/c/x.c"),
        ("{src,lib/{a,b}}/*.{ts,tsx}", "src/a.ts lib/b/c.tsx", "lib/c/a.ts"),
        ("app/(auth)/[id]/*", "app/(auth)/[id]/page.tsx", "app/(auth)/i/page.tsx"),
        ("{{name}}/a*a", "{{name}}/aa {{name}}/aba", "name/aa {{name}}/a"),
        ("año/*", "an\u0303o/x", "ano/x"),
        ("*a*a*a*a*a*a*a*a*a*a*b", "a" * 50 + "b", "a" * 200),
    ],
)
def test_paths(glob, covered, left):
    assert all(fires([Event("read", path)], paths=(glob,)) for path in covered.split())
    assert not any(fires([Event("read", path)], paths=(glob,)) for path in left.split())


@pytest.mark.parametrize(
    ("keyword", "text", "expected"),
    [
        ("rounding error", "two ROUNDING-errors here", True),
        ("rounding error", "error in rounding", False),
        ("importe en céntimos", "los importes en centimos", True),
        ("migración", "las MIGRACIONES", True),
        ("retry policies", "the retry policy", True),
        ("cache", "caches", True),
        ("status", "statuses", True),
        ("notes", "do not", False),
        ("lock", "unlocked block", False),
        ("C++ build", "the c build", False),
        ("データベース", "このデータベースを直して", True),
        ("миграция базы", "Миграция Базы упала", True),
        ("배포", "배포를 해줘", True),
        ("Straße", "STRASSE", True),
        ("łódź", "Lodz", True),
        ("søk", "sok", True),
        ("🚀 launch", "a 🚀launch", True),
        ("🚀 launch", "a launch", False),
        ("rounding error", "⚠️rounding error", True),
        ("child process", "children processes", True),
        ("leaves", "a leaf", True),
        ("http proxy", "https proxy", False),
        ("news feed", "new feed", False),
    ],
)
def test_keywords(keyword, text, expected):
    assert fires([Event("prompt", "", text)], keywords=(keyword,)) is expected
    assert not fires([Event("edit", "a", text)], keywords=(keyword,))


@pytest.mark.parametrize(
    ("symbol", "text", "expected"),
    [
        ("open_store", "s=db.open_store(x)", True),
        ("open_store", "reopen_store open_stores Open_Store", False),
        ("open_store", r"\bopen_store\b", True),
        ("open_store", "ここでopen_storeを呼ぶ", True),
        ("os.path.join", "x = os.path.join(a)", True),
        ("os.path", "macos.path", False),
        ("año", "años", False),
    ],
)
def test_symbols(symbol, text, expected):
    assert fires([Event("search", "", text)], symbols=(symbol,)) is expected


@pytest.mark.parametrize("case", json.loads(SHELL_CASES.read_text("utf-8"))["commands"], ids=str)
def test_commands(case):
    events = read_command(case["command"], "/nowhere")
    assert fires(events, commands=(case["pattern"],)) is case["fires"]


@pytest.mark.parametrize(
    ("entry", "fitting", "other"),
    [
        ("kubectl delete -n prod", "kubectl -n prod delete x", "kubectl -n prod get x"),
        ("kubectl delete -n prod", "kubectl delete x -n=prod", "kubectl -n=production delete x"),
        ("helm --kube-context prod", "helm --kube-context=prod ls", "helm --kube-context=dev ls"),
        ("helm --kube-context=prod", "helm ls --kube-context prod", "helm ls prod"),
        ("curl -X POST", "curl -XPOST url", "curl -XGET url"),
        ("terraform apply -auto-approve", "terraform apply --auto-approve", "terraform apply"),
        ("go test --race", "go test ./... -race", "go test ./..."),
        ("rm -r dist", "rm -rf ./dist/", "rm -rf dist/old"),
        ("git add .", "git add ./", "git add ./a"),
        ("git clean -f", "git -C a clean -xdf", "git checkout -f clean"),
        ("make check", "rtk test 'make check'", "rtk test 'make all'"),
        ("git merge", "git merge main", "git grep merge"),
    ],
)
def test_other_spellings_of_a_command(entry, fitting, other):
    assert fires(read_command(fitting, "/nowhere"), commands=(entry,))
    assert not fires(read_command(other, "/nowhere"), commands=(entry,))


def test_the_matcher_knows_every_field_of_a_trigger():
    keys = [key for key in keys_of(Trigger).values() if key.name != "on"]

    assert {key.name for key in keys} == {*FIELDS, *VETOES}
    for key in keys:
        index_of([memory(0, Trigger(KINDS, **{key.attribute: ("x",)}))])


# A matcher too simple to be wrong, with no index, over a vocabulary small enough to collide.


def naive_glob(glob, path):
    if found := re.search(r"\{([^{}]*,[^{}]*)\}", glob):
        head, tail = glob[: found.start()], glob[found.end() :]
        return any(naive_glob(head + choice + tail, path) for choice in found[1].split(","))
    names = (glob + "**" if glob.endswith("/") else glob).split("/")
    one = [re.escape(name).replace(r"\*", "[^/]*").replace(r"\?", "[^/]") for name in names]
    parts = ["(/[^/]+)*" if name == "**" else f"/{rx}" for name, rx in zip(names, one, strict=True)]
    return bool(path) and bool(re.fullmatch("".join(parts), f"/{path}"))


def naive_phrase(phrase, text):
    wanted = r"[\W_]+".join(f"{word.removesuffix('s')}s?" for word in phrase.split())
    return bool(re.search(rf"(?<![^\W_]){wanted}(?![^\W_])", text, re.IGNORECASE))


def naive_options(words):
    """The options before `--`, with bundles taken apart, and the other words."""
    front, dashes, back = " ".join(words).partition(" -- ")
    front = re.sub(r"(?<!\S)-(\w+)", lambda it: " ".join(f"-{c}" for c in it[1]), front).split()
    others = [word for word in front if not word.startswith("-")]
    return [word for word in front if word not in others], others + f"{dashes}{back}".split()


def naive_command(entry, line):
    program, *rest = entry.split() if entry[0] != "-" else [line[0], *entry.split()]
    (wanted, words), (given, had) = (
        naive_options(["", *rest, ""]),
        naive_options(["", *line[1:], ""]),
    )
    in_order = re.match("".join(rf"(\S+ )*{word} " for word in words), " ".join([*had, ""]))
    return program == line[0] and bool(in_order) and set(wanted) <= set(given)


def naive_tool(entry, name):
    return naive_glob(entry.replace("mcp__", "").replace("__", "/").lower(), name.lower())


def naive_output(phrase, text):
    bare = re.sub(r"\x1b\[[\d;]*m", "", text)
    return bool(re.search(r"\s+".join(map(re.escape, phrase.split())), bare, re.IGNORECASE))


def naive_fires(trigger, event, branch):
    kind, text = event.kind, event.text
    fields = [
        [naive_glob(glob, event.path) for glob in trigger.paths],
        [
            kind not in ("prompt", "read", "failure")
            and bool(re.search(rf"\b{re.escape(symbol)}\b", text))
            for symbol in trigger.symbols
        ],
        [any(naive_command(entry, line) for line in event.commands) for entry in trigger.commands],
        [any(naive_tool(entry, name) for name in event.tools) for entry in trigger.tools],
        [kind == "failure" and naive_output(phrase, text) for phrase in trigger.output],
        [naive_glob(glob, branch) for glob in trigger.branches],
        [
            kind in ("prompt", "search", "tool") and naive_phrase(each, text)
            for each in trigger.keywords
        ],
    ]
    vetoes = [naive_phrase(phrase, text) for phrase in trigger.not_]
    vetoes += [naive_glob(glob, event.path) for glob in trigger.not_paths]
    vetoes.append(event.unconfirmed and not trigger.output)
    return kind in trigger.on and all(any(field) for field in fields if field) and not any(vetoes)


def some(*choices, most=3, least=1):
    return st.lists(st.sampled_from(choices), min_size=least, max_size=most)


def entries(strategy):
    return st.lists(strategy, min_size=1, max_size=2).map(tuple)


GLOB_NAMES = ("src", "db", "*", "**", "*.py", "a.py", "?.py", "a*", "{src,db}", "a_*.{py,ts}")
globs = st.tuples(some(*GLOB_NAMES).map("/".join), st.sampled_from(["", "", "/"])).map("".join)
phrases = some("lock", "locks", "row", "open", most=2).map(" ".join)
arguments = some("push", "make", "--force", "-f", "-d", "-fd", "-xdf", "--", least=0)
lines = st.tuples(some("rm", "make", most=1), arguments).map(lambda pair: pair[0] + pair[1])
ENTRIES = {
    "paths": entries(globs),
    "symbols": entries(st.sampled_from(["open_store", "db.row", "lock"])),
    "commands": entries(st.one_of(lines, some("--force", "-f", "-df")).map(" ".join)),
    "keywords": entries(phrases),
    "not_": entries(phrases),
    "not_paths": entries(globs),
    "tools": entries(
        st.sampled_from(["db/query", "d*/*", "*/open", "mcp__db__open", "Fetch", "*"])
    ),
    "output": entries(st.sampled_from(["lock  rows", "OCK", "s open_", "db.row x"])),
    "branches": entries(st.sampled_from(["main", "release/*", "**"])),
}


@st.composite
def triggers(draw):
    """A trigger has few fields, or hardly any would fire."""
    fields = draw(some(*ENTRIES, least=0))
    on = draw(st.one_of(st.just(KINDS), some(*KINDS, most=6).map(tuple)))
    return Trigger(on, **{field: draw(ENTRIES[field]) for field in fields})


@st.composite
def events(draw):
    kind = draw(st.sampled_from(KINDS))
    path = "/".join(draw(some("src", "db", "a.py", "a_b.ts", "b.py", "ab")))
    pieces = draw(some("Lock", "lock", "rows", "open_store(", "db.row", "x", most=6))
    gap = draw(st.sampled_from([" ", "\n  ", " \x1b[1;31m " if kind == "failure" else " "]))
    commands = [] if kind in ("prompt", "tool") else draw(st.lists(lines, max_size=2))
    event = Event(kind, path if kind in KINDS_WITH["paths"] else "", gap.join(pieces), commands)
    if kind in ("tool", "failure"):
        event.tools = draw(some("db/query", "db/open", "docs/open", "fetch", most=2))
        event.unconfirmed = kind == "failure" and draw(st.booleans())
    return event


@settings(max_examples=250)
@given(
    st.lists(st.lists(triggers(), min_size=1, max_size=2), min_size=1, max_size=8),
    st.lists(events(), min_size=1, max_size=8),
    st.sampled_from(["", "main", "release/1", "release/1/fix"]),
)
def test_the_indexed_matcher_agrees_with_a_naive_one(trigger_lists, happened, branch):
    memories = [memory(number, *own) for number, own in enumerate(trigger_lists)]
    expected = [
        (event, each.id)
        for event in happened
        for each in memories
        if any(naive_fires(trigger, event, branch) for trigger in each.triggers)
    ]
    hits = match(index_of(memories), happened, lambda: branch)
    assert [(hit.event, hit.memory.id) for hit in hits] == expected
