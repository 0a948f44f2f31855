"""A project of ordinary source files and a hundred varied checks, the same in every run."""

import random
from collections.abc import Iterator

import tomli_w

from deltadictum_core.api.extensions import Json

VIOLATION = "legacy_call_0(order)\n"
SLOW_TEXT = "a" * 60 + "!\n"
SLOW_CHECK: Json = {
    "paths": ["slow/**"],
    "if_content": "^(a|aa)+$",
    "say": "This pattern backtracks without end.",
    "examples": {"violates": "aa", "passes": "b"},
}

_AREAS = ("api", "auth", "cache", "export", "mail", "orders", "search", "storage", "web", "jobs")
_NOUNS = ("token", "ledger", "queue", "schema", "session", "upload", "report", "webhook", "order")
_VERBS = ("load", "save", "build", "parse", "send", "merge", "close", "open", "count", "find")
_TEMPLATES = {
    "py": '''def {verb}_{noun}_{n}({noun}, limit={n}):
    """{verb} the {noun} for each {other} that is still open."""
    found = [item for item in {noun}.{other}s if item.size < limit]
    if not found:
        raise ValueError(f"no {other} in {{{noun}.name}}")
    return {verb}_{other}(found, retries=3)


''',
    "ts": """export async function {verb}_{noun}_{n}({noun}: Item, limit = {n}) {{
  // {verb} the {noun} for each {other} that is still open.
  const found = {noun}.{other}s.filter((item) => item.size < limit);
  if (!found.length) throw new Error("no {other}");
  return await {verb}_{other}(found, {{ retries: 3 }});
}}

""",
    "md": "## How to {verb} a {noun}\n\nEach {other} has {n} of them — see the café demo.\n\n",
}
# A pattern, a violation and a glob. Each holds literal text, as most real patterns do.
_WITH_LITERAL = (
    (r"\blegacy_call_{n}\(", "legacy_call_{n}()", "**/*.py"),
    (r"^\s*import old_{n}\b", "import old_{n}", "src/**/*.py"),
    (r"(?i)fixme[- ]{n}\b", "FIXME {n}", "**"),
    (r"\b(?:moment{n}|dayjs{n})\.utc\(", "moment{n}.utc(", "src/**/*.{{ts,tsx}}"),
    (r"retries\s*[=:]\s*9{n}\b", "retries=9{n}", "src/{area}/**"),
    (r"raise \w+Error\({n}\)", "raise KeyError({n})", "src/{area}/**/*.py"),
    (r"https?://internal{n}\.\w+", "http://internal{n}.test", "**/*.{{md,ts}}"),
    (r"\w+\.unsafe_{n}\b", "db.unsafe_{n}", "src/**"),
    (r"open_store_{n}\(", "open_store_{n}()", "src/{area}/**"),
)
# These have no text that a match must hold, so they run on every file that they cover.
_WITHOUT_LITERAL = (
    (r"[ \t]+$", "a ", "**/*.py"),
    (r"^.{121,}$", "x" * 121, "src/**/*.ts"),
    (r"\b[0-9a-f]{40}\b", "0" * 40, "**"),
    (r"[\u202a-\u202e]", "\u202e", "**"),
    (r"\b\d{3}[- ]\d{2}[- ]\d{4}\b", "000-00-0000", "src/auth/**"),
    (r"\b(\w{12,})\s+\1\b", "internationally internationally", "**/*.md"),
    (r"[A-Z]{4}[0-9A-Z]{16}", "ABCD" + "0" * 16, "src/**"),
    (r"^\s{40,}\S", " " * 40 + "x", "src/api/**"),
    (r"\b[a-z]+[A-Z]\w*[(]{3}", "camelCase(((", "src/web/**"),
    (r"\d{9,}", "1234567890", "src/orders/**"),
)


def source_files(files: int) -> dict[str, str]:
    """Source files of 1 to 10 KB in a hundred folders, none of them with a finding."""
    chance, sources = random.Random(0), {}
    for number in range(files):
        kind = ("py", "py", "py", "ts", "py", "ts", "py", "ts", "py", "md")[number % 10]
        parts = [
            _TEMPLATES[kind].format(
                verb=chance.choice(_VERBS),
                noun=chance.choice(_NOUNS),
                other=chance.choice(_NOUNS),
                n=chance.randrange(1000),
            )
            for _ in range(chance.randint(4, 32))
        ]
        folder = f"src/{chance.choice(_AREAS)}/{chance.choice(_VERBS)}"
        sources[f"{folder}/{chance.choice(_NOUNS)}_{number}.{kind}"] = "".join(parts)
    return sources


def check_files() -> dict[str, str]:
    return {
        f".dd/memories/check-{number}.toml": memory_with(f"bench/check-{number}", check)
        for number, check in enumerate(_checks())
    }


def _checks() -> Iterator[Json]:
    for number in range(90):
        words = {"n": number, "area": _AREAS[number % len(_AREAS)]}
        row = _WITH_LITERAL[number % len(_WITH_LITERAL)]
        check = _check(*(text.format(**words) for text in row))
        yield check | ({"unless_content": r"\.close\(\)"} if "open_store" in row[0] else {})
    for row in _WITHOUT_LITERAL:
        yield _check(*row)


def _check(pattern: str, violation: str, glob: str) -> Json:
    return {
        "paths": [glob],
        "if_content": pattern,
        "say": "Do this another way.",
        "examples": {"violates": violation, "passes": "fine"},
    }


def memory_with(topic: str, check: Json) -> str:
    return tomli_w.dumps(
        {
            "topic": topic,
            "kind": "trap",
            "title": f"The trap of {topic}",
            "body": "It failed in production.",
            "not_derivable": "Only production shows it.",
            "triggers": [{"on": ["prompt"], "keywords": ["never said"]}],
            "check": check,
        }
    )
