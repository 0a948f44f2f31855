"""What a hundred checks cost in a sample project: `check --all`, a turn, and a slow pattern."""

import random
import time
import uuid
from collections.abc import Iterator
from statistics import median

import tomli_w

from deltadictum_core.api.extensions import Json
from deltadictum_core.api.system import DDError
from deltadictum_eval.bench.cases import Case, Moment
from deltadictum_eval.bench.figures import Cost, Figure, compile_ms, run_timed
from deltadictum_eval.bench.harness import Harness
from deltadictum_eval.bench.syntax import syntax_checks
from deltadictum_hooks.api import HookOutput, Scratch, cli_command, scratch_project

_CHANGED = 10
_SCRIPT = Case("script", "run", "python generate.py")
_STATUS, _PROMPT, _END, _SLOW = "git status", "prompt", "turn end", "catastrophic pattern"

Samples = Iterator[tuple[str, Cost]]


def check_figures(harness: Harness, files: int, rounds: int) -> Iterator[Figure]:
    sources = source_files(files)
    whole = f"check --all, {files:,} files, {sum(map(len, sources.values())) / 1e6:.0f} MB"
    by_syntax = f"the same with {len(syntax_checks())} syntax checks"
    with scratch_project(sources | check_files(), harness.host) as project:
        compile_ms(project.root)
        samples = [(whole, _check_all(project, len(check_files())))]
        for number in range(rounds):
            samples += _turn(harness, project, sources, random.Random(number))
        samples.append((by_syntax, _check_syntax(project)))
    samples += _catastrophe(harness, rounds)
    costs = {name: [cost for each, cost in samples if each == name] for name, _ in samples}
    turn = round(2 * median(cost.wall_ms for cost in costs[_STATUS]) + 60)
    targets = {whole: max(files, 10_000), _PROMPT: turn, _END: turn, _SLOW: 200}
    targets[by_syntax] = 2 * targets[whole]
    for name, own in costs.items():
        yield Figure("checks", name, "ms", median(it.wall_ms for it in own), targets.get(name))
        yield Figure("checks", name, "cpu ms", median(it.cpu_ms for it in own))


def _check_all(project: Scratch, checks: int) -> Cost:
    cost, printed = _run(project, f"exec {cli_command()} check --all")
    _expect(f"({checks} checks)", printed.decode())
    return cost


def _check_syntax(project: Scratch) -> Cost:
    """Replaces the project's checks."""
    for name in check_files():
        (project.root / name).unlink()
    checks = {f"syntax-{number}": check for number, check in enumerate(syntax_checks())}
    project.write({f".dd/memories/{n}.toml": memory_with(f"bench/{n}", checks[n]) for n in checks})
    return _check_all(project, len(checks))


def _turn(
    harness: Harness, project: Scratch, sources: dict[str, str], chance: random.Random
) -> Samples:
    session = str(uuid.uuid4())
    changed = chance.sample([name for name in sources if name.endswith(".py")], _CHANGED)
    # Untimed: a git that has just written its index reads every file of that second again.
    time.sleep(1)
    _run(project, "exec git status")
    yield _STATUS, _run(project, "exec git status")[0]
    yield _PROMPT, _hook(harness, project, session, "prompt")[0]
    files = {name: sources[name] + "tidy = True\n" for name in changed}
    files[changed[0]] = sources[changed[0]] + VIOLATION
    _write_by_script(harness, project, session, files)
    cost, answer = _hook(harness, project, session, "turn end")
    _expect(changed[0], answer.for_agent)
    yield _END, cost
    project.write({name: sources[name] for name in changed})


def _catastrophe(harness: Harness, rounds: int) -> Samples:
    """A whole turn's end, in which the pattern meets ten files that it would never finish."""
    memory = {".dd/memories/slow.toml": memory_with("bench/slow", SLOW_CHECK)}
    with scratch_project(memory | check_files(), harness.host) as project:
        compile_ms(project.root)
        for number in range(rounds):
            session = str(uuid.uuid4())
            project.write({f"slow/{n}.py": "" for n in range(_CHANGED)})
            _hook(harness, project, session, "prompt")
            text = f"{SLOW_TEXT}{VIOLATION}# {number}\n"
            _write_by_script(
                harness, project, session, {f"slow/{n}.py": text for n in range(_CHANGED)}
            )
            cost, answer = _hook(harness, project, session, "turn end")
            _expect("timed out", answer.for_person)
            _expect("slow/0.py:2", answer.for_agent)
            yield _SLOW, cost


def _write_by_script(
    harness: Harness, project: Scratch, session: str, files: dict[str, str]
) -> None:
    """A turn's end judges only what changed while one of the session's calls ran."""
    _run(project, *harness.hook(project, session, "before call", _SCRIPT))
    project.write(files)
    _run(project, *harness.hook(project, session, "after call", _SCRIPT))


def _hook(
    harness: Harness, project: Scratch, session: str, moment: Moment
) -> tuple[Cost, HookOutput]:
    cost, printed = _run(project, *harness.hook(project, session, moment))
    return cost, harness.read_answer(printed)


def _expect(text: str, said: str) -> None:
    """Raise unless `text` was said: a hook that fails is silent, and would pass for a quick one."""
    if text not in said:
        raise DDError(f"A timed command should have said {text!r}, and said {said[:200]!r}.")


def _run(project: Scratch, command: str, sent: bytes = b"") -> tuple[Cost, bytes]:
    cost, done = run_timed(command, project.root, sent)
    if done.stderr:
        raise DDError(f"`{command}` complained: {done.stderr[:300]!r}.")
    return cost, done.stdout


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


def one_check_file() -> dict[str, str]:
    """A check at a turn's end, on files that no timed call touches."""
    return {
        ".dd/memories/check.toml": memory_with("bench/check", _check("^todo", "todo", "docs/**"))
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
