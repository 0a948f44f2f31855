"""Whether a proposal names something of this project, or only what any project has."""

import builtins
import keyword
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from deltadictum_capture.asking.known import subject_words
from deltadictum_capture.inbox.context import AdmissionContext
from deltadictum_core.api import git
from deltadictum_core.api.footprint import texts
from deltadictum_core.api.model import Memory
from deltadictum_core.api.system import file_type, inside, read_inside

_EVERYDAY_COMMANDS = ("git", "cd", "ls", "cat", "echo", "grep", "rg", "find", "sed", "head", "tail")
_TOKEN = re.compile(r"[\w@$./*-]*[\w/*](?:\(\))?")
_QUOTED = re.compile(r"`([^`\n]{2,100})`")
_CODE = re.compile(r"\w_\w|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w\w[./]\w\w|\(\)$|^--\w|[a-zA-Z]\d|^[@$]\w")
_FIGURE = re.compile(
    r"(?<![\w.-])(v?\d+\.\d+|\d\d+|\d ?(ms|s|sec|second|segundo|min|minute|minuto|hour|hora|day"
    r"|[kmg]i?b|retrie|worker|request|connection|thread|replica)s?\b)",
    re.IGNORECASE,
)
# A plain word is a name where the sentence says so.
_CALLED = re.compile(r"\b(?:[Cc]all(?:s|ing)?|[Ll]lamar? a) (\w+)|\b(\w+) (?:function|method)\b")
_PART = re.compile(r"\b([\w-]+) (?:module|package|folder|directory|service|crate)\b")
_TASK = re.compile(r"\b(?=(?:make|just|run|npm|pnpm|yarn) ([\w:-]*\w))")
# Alone, these are words of any sentence. Their next word makes them a command.
_RUNNERS = {"make", "just", "go", "git", "task", "rake", "npm", "cargo", "python", "node", "bundle"}
_TOOLS = re.compile(
    r"pnpm|yarn|bun|deno|uv|poetry|pipenv|hatch|tox|nox|pytest|ruff|mypy|jest|vitest|eslint|tsc"
    r"|gradlew?|mvn|dotnet|rspec|rubocop|alembic|prisma|terraform|kubectl|helm|bazel|mise|protoc"
)
_MOST_SEARCHED = 60
# Any project has these names and figures, so they make no advice specific.
_EVERYDAY_NAMES = re.compile(
    r"javascript|typescript|github|gitlab|macos|ios|camelcase|pascalcase|snake_case|utf-?8"
    r"|node\.js|and/or|ci/cd|try/(catch|except)|read/write|true/false|input/output|if/else"
    r"|async/await|e2e|readme(\.md)?|license|apis|\.gitignore|\.env|todo|fixme|console\.\w+"
    r"|git (add|commit|diff|log|status)|const|let|var|null|undefined|nil|unknown|catch|throw|this"
    r"|self|err|error|function|string|void|unwrap|main|tests?|src|docs?|utils?",
    re.IGNORECASE,
)
_PYTHON_NAMES = {*keyword.kwlist, *dir(builtins)}
_EVERYDAY_FIGURES = re.compile(
    # Rules of style.
    r"\d+[ -](lines?|líneas|char(acter)?s?|caracteres|spaces|parameters|arguments)\b"
    r"|\d+ ?% (of |de )?(\w+ )?(coverage|cobertura)|(coverage|cobertura)[a-z ]{0,20}\d+ ?%|100 ?%"
    # Standards, and the versions of languages.
    r"|\b(pep|iso|rfc|ieee|wcag|top|python|java|node|ruby|go|php|es)[ -]?\d[\d.]*"
    r"|\bhttp \d{3}|\b[45]\d\d for\b"
    # Sayings and years.
    r"|\b24/7|\b80/20|\b(in|en|since) 20\d\d\b",
    re.IGNORECASE,
)


def is_specific(context: AdmissionContext, text: str) -> bool:
    if _FIGURE.search(_EVERYDAY_FIGURES.sub(" ", text)):
        return True
    found = [token.removeprefix("./") for token in _TOKEN.findall(text)]
    tokens = [token for token in found if token and not _is_everyday(token)]
    names = _unusual(_names(text, found))
    parts = [f"{name}/" for name in _unusual(_PART.findall(text))]
    return (
        _names_a_path(context, [*tokens, *_unusual(_QUOTED.findall(text)), *parts])
        or _names_a_command(context, text, found)
        or _was_seen(context, names)
        or _is_in_files(context, names + list(_definitions(text, tokens)))
    )


def _unusual(names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name and not _is_everyday(name)][
        :_MOST_SEARCHED
    ]


def _names(text: str, tokens: list[str]) -> Iterator[str]:
    """The words of `text` that are written as code, and so worth looking for."""
    for quoted in _QUOTED.findall(text):
        yield quoted.removesuffix("()")
        yield from [word for word in quoted.split() if "-" in word.strip("-")]
    for token in tokens:
        if _CODE.search(token) or _TOOLS.fullmatch(token):
            yield token.removesuffix("()").lstrip("$")
            yield from [part for part in token.split(".") if _CODE.search(part.strip("()"))]
    yield from (f"{first} {second}" for first, second in pairwise(tokens) if _is_run(first, second))


def _is_run(first: str, second: str) -> bool:
    return first in _RUNNERS and second not in ("sure", "it", "the", "a", "to", "and", "in", "is")


def _definitions(text: str, tokens: list[str]) -> Iterator[str]:
    """A capitalised or a called word is an identifier where the project defines it."""
    for name in _unusual(filter(str.istitle, [token.partition(".")[0] for token in tokens])):
        yield from (f"{keyword} {name}" for keyword in ("class", "struct", "interface", "enum"))
    for name in _unusual(map("".join, _CALLED.findall(text))):
        yield from (f"{keyword} {name}" for keyword in ("def", "function", "func", "fn"))


def _names_a_path(context: AdmissionContext, tokens: list[str]) -> bool:
    files = context.coverage.files
    base_names = {path.rpartition("/")[2] for path in files}
    for token in dict.fromkeys(tokens[:400]):
        if token in base_names and not token.replace("-", "").isalpha():
            return True
        if token in base_names and token.endswith("file"):  # Makefile and its like.
            return True
        if re.search(r"\w/|\.\w", token) and _exists(context, token):
            return True
    return False


def _exists(context: AdmissionContext, token: str) -> bool:
    full = inside(context.session.root, token)
    if full and full != context.session.root and file_type(full):
        return True
    return bool(context.coverage.covered([f"**/{token}", f"**/{token.rstrip('/')}/"]))


def _names_a_command(context: AdmissionContext, text: str, tokens: list[str]) -> bool:
    """Whether `text` names a job of the session, or one of the project's tasks or tools."""
    spoken = f" {' '.join(tokens)} "
    jobs = {str(row.get("job")) for row in context.history.of_type("outcome")}
    if any(f" {job} " in spoken for job in _unusual(jobs) if " " in job or _TOOLS.fullmatch(job)):
        return True
    tools = tuple(token for token in tokens if _TOOLS.fullmatch(token))
    stems = {re.split(r"[.-]", path.lstrip("."))[0] for path in context.coverage.files}
    return bool(stems.intersection(tools) or _tasks(context).intersection(_TASK.findall(text)))


def _tasks(context: AdmissionContext) -> set[str]:
    tasks = set()
    for name in ("Makefile", "justfile", "Justfile"):
        data = read_inside(context.session.root, name, 1 << 20) or b""
        tasks |= set(re.findall(r"^([\w-]+):", data.decode("utf-8", "replace"), re.MULTILINE))
    package = (read_inside(context.session.root, "package.json", 1 << 20) or b"").decode(
        "utf-8", "replace"
    )
    scripts = re.search(r'"scripts"\s*:\s*\{(.*?)"\s*\}', package, re.DOTALL)
    return tasks | set(re.findall(r'"([\w:-]+)"\s*:', scripts[1] if scripts else ""))


def _was_seen(context: AdmissionContext, names: list[str]) -> bool:
    """Whether the session ran, wrote or was told one of `names`, outside its own proposals."""
    seen: set[str] = set()
    history = context.history
    for row in history.of_type("outcome") + history.of_type("error") + history.statements:
        seen.update(texts([row.get(key) for key in ("command", "summary", "line", "preview")]))
    seen.update(call.tool for call in history.calls if call.error)
    seen.update(event.text for event in context.history.events if event.kind in ("edit", "write"))
    text = "\n".join(line for line in seen if ".dd/inbox" not in line)
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names if name)


def _is_in_files(context: AdmissionContext, names: list[str]) -> bool:
    patterns = [word for name in names if len(name) > 1 for word in ("-e", name)]
    scope = "--untracked" if git.top_level(context.session.root) else "--no-index"
    search = ("grep", "-qIFw", scope, "--exclude-standard", *patterns, "--", ".", ":!.dd")
    return bool(patterns) and git.run_git(context.root, *search) is not None


def _is_everyday(name: str) -> bool:
    name = name.removesuffix("()")
    return name in _PYTHON_NAMES or bool(_EVERYDAY_NAMES.fullmatch(name))


def everyday_entries(memory: Memory) -> Iterator[str]:
    """The words that fire in most sessions, in triggers that have no other condition."""
    for number, trigger in enumerate(memory.triggers):
        for key, entries in trigger.conditions.items() if len(trigger.conditions) == 1 else ():
            for entry in entries:
                if _is_everyday_entry(key, entry):
                    yield f"triggers[{number}].{key}: is broad: `{entry}` turns up in any work"


def _is_everyday_entry(key: str, entry: str) -> bool:
    if key == "keywords":
        is_one_word = entry.isascii() and entry.isalpha() and entry[1:].islower()
        return is_one_word or not subject_words(entry)
    if key == "symbols":
        return _is_everyday(entry) or not subject_words(entry)
    return key == "commands" and entry in _EVERYDAY_COMMANDS


def speaks_of(text: str, content: str) -> bool:
    """Whether `text` names something that a file with this `content` holds."""
    names = _unusual(_names(text, _TOKEN.findall(text)))
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", content) for name in names)
