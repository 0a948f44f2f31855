"""What a passage or a heading says about when it applies.

A cue is *deciding* if the rule cannot be broken without it: the thing to avoid, the file that
the rule is about, the moment that it names. Anything else that the text names only *supports*.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from attrs import frozen

from deltadictum_core.adopting import code_spans, vocabulary
from deltadictum_core.adopting.code_spans import SPAN
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.adopting.vocabulary import Cue

Cues = frozenset[Cue]

# A kind of file or a folder with more of the source files than this is met by every task.
MOST_SHARE = 0.6
_LANGUAGE_IN_USE = 0.15
_RARE_USERS, _RARE_SHARE = 15, 0.03

_DOCUMENTS = (".md", ".mdc", ".mdx", ".rst", ".adoc")
_FLAGS = re.IGNORECASE | re.ASCII
_BARE_PATH = re.compile(
    r"(?<![\w`/.:-])(?:[\w.*-]+/[\w.*/-]*|[\w*-]+\.[a-z]{1,5}\b)(?!`)", re.ASCII
)
_BOLD = re.compile(r"(?<![^\s(])\*\*(?![/\s])(.{1,300}?)\*\*(?![/\w])", re.DOTALL)
_THING = rf"(?:`[^`]+`|(?:{vocabulary.BARE_PROGRAMS})\b)"
_THINGS = rf"({_THING}(?:(?:,? (?:or|and|nor) |, | ?/ ?){_THING})*)"
_USE = r"(?:us|call|import|writ|add|runn?|invok|access|read|rely|assign|execut|throw|rais)"
_AVOIDED = re.compile(
    rf"(?:\b(?:never|do not|don't|must not|should not|(?<!to )avoid|forbidden:?|instead of"
    r"|rather than)"
    rf"(?: {_USE}(?:e|ing)?"
    r"(?: (?!without|when|in\b|unless|with\b)[\w-]+){0,3}?)?|(?:[,(] ?|^)not|^no)"
    rf"(?: (?:the|a|an|raw|bare|plain|direct))* {_THINGS}(?P<more>,? (?:and |or )?[\w-]+ ?)?",
    _FLAGS,
)
_FORBIDDING_LEAD = re.compile(r"\b(?:do not|don't|never|avoid)\W*:\W*$", _FLAGS)
_CHANGING = (
    r"(?:edit|writ|chang|modify|touch|updat|add|creat|work(?:ing)? (?:on|in|with))(?:e|ing|ed)?"
)
# The part of a sentence that says which files it is about.
_SUBJECTS = (
    re.compile(r"^(?:in|inside|under|within|for|all|every|new) ((?:\S+ ?){1,4})", _FLAGS),
    re.compile(r"^(\w+)(?: \w+)? (?:must|should)\b", _FLAGS),
    re.compile(r"^(?:\w+ ){1,3}(?:in|under|of) (`[^`]+`) (?:must|should|use|are|need)\b", _FLAGS),
    re.compile(
        rf"\b(?:when(?:ever)?|after|before|if) (?:you |have )*{_CHANGING} ([^,;:]+)", _FLAGS
    ),
    re.compile(
        r"\b(?:never|do not|don't) (?:\w+ly )?(?:edit|modify|change|touch) ([^,;:]+)", _FLAGS
    ),
)
_OPENING_PATH = re.compile(r"\W{0,2}?(?:[A-Z][\w -]{2,30} \()?(`[^`]+`|[\w.-]+/\S*)")
_ERROR_CONTEXT = re.compile(
    r"\b(?:if|when)\b.{0,30}\b(?:get|see|receive|hit|fails?|reports?|says|prints)\b"
    r"|\bfails? with\b|^(?:problem|error|symptom)s?\b",
    _FLAGS,
)
_TABLE_OF_ERRORS = re.compile(r"\| *(?:symptom|error message|you see)", _FLAGS)
_ERROR_WORDS = re.compile(
    r"error|exception|fail|cannot|can't|unable|\bno\b|\bnot\b|denied|refused|missing|invalid"
    r"|timed out|already|unknown|undefined|unexpected|panic|fatal|too many|locked",
    _FLAGS,
)
_QUOTED = re.compile(r'`([^`]+)`|"([^"]+)"|\u201c([^\u201d]+)\u201d')
_LINT_CODE = re.compile(r"`([A-Z]{1,4}\d{3,4})`")
_TOOL = re.compile(r"\bmcp__[\w-]+__[\w-]+|\bWeb(?:Fetch|Search)\b")


@frozen
class Reading:
    """What a text names. `undecided` counts its orders that name no cue at all."""

    deciding: Cues = frozenset()
    files: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    orders: int = 0
    undecided: int = 0
    sentences: int = 0
    every_task: bool = False
    how_to_run: bool = False

    @property
    def is_decided(self) -> bool:
        return bool(self.deciding) and self.undecided * 2 <= self.orders and not self.every_task


@lru_cache(maxsize=1024)
def read_cues(text: str, repository: Repository, near: tuple[str, ...]) -> Reading:
    """`near` has the globs of the area that the text is about, where a bare file name is found."""
    prose, blocks = code_spans.prose_and_code(text)
    deciding = {Cue("symbol", call) for call in code_spans.wrong_calls(text, prose)}
    orders = undecided = 0
    every_task = how_to_run = is_astray = False
    sentences = list(_sentences(prose))
    subject = _opening_path(sentences[0], prose, repository, near) if sentences else frozenset()
    for sentence in sentences:
        found = set(_deciding(sentence, repository, near))
        deciding |= found
        if is_order := vocabulary.DIRECTIVE.search(sentence):
            orders += 1
            if not found and not any(map(_names_code, SPAN.findall(sentence))):
                undecided += 1
            if orders == 1 and not found:
                is_astray = not any(_is_symbol(span, repository) for span in SPAN.findall(sentence))
        if is_order and all(cue.kind in ("symbol", "file") for cue in found):
            how_to_run |= bool(vocabulary.HOW_TO_RUN.search(sentence))
        if not found and (is_order or sentence is sentences[0]):
            every_task |= bool(vocabulary.EVERY_TASK.search(sentence))
    remarks = [remark for _, code in blocks for remark in code_spans.comments(code)]
    if any(re.search(r"\b(?:always|never|must|don't)\b", remark, _FLAGS) for remark in remarks):
        orders += 1
    if is_astray and all(cue.kind == "file" for cue in deciding):
        undecided = orders  # The first order is the text's point, and a later one's file misses it.
    if len(sentences) == 1 and (abroad := vocabulary.AVOIDED_ABROAD.search(prose)):
        deciding |= set(_avoided(f"`{abroad[1] or abroad[2]}`"))
        orders, undecided = 1, 0
    if _TABLE_OF_ERRORS.search(prose):
        phrases = filter(None, map(error_phrase, SPAN.findall(prose)))
        deciding |= {Cue("output", phrase) for phrase in phrases}
    if subject or any(cue.kind == "output" for cue in deciding):
        undecided = 0  # The orders are about that path, or are that error's remedy.
    trees = "\n".join(code for language, code in blocks if language in ("", "text"))
    files = named_files(f"{prose}\n{trees}", repository, near)
    return Reading(
        subject | deciding,
        # A document is named so that it is read, which a trigger on it cannot bring about.
        tuple(dict.fromkeys(glob for glob in files if not glob.endswith(_DOCUMENTS))),
        tuple(dict.fromkeys(_symbols(prose, blocks, repository))),
        tuple(dict.fromkeys(code_spans.commands_in(prose, blocks))),
        orders,
        undecided,
        len(sentences),
        every_task,
        how_to_run,
    )


def _opening_path(sentence: str, prose: str, repository: Repository, near: Sequence[str]) -> Cues:
    """A text that opens with a path is about it, unless it only sends the reader to that file."""
    opening = _OPENING_PATH.match(sentence)
    globs = named_files(opening[1], repository, near) if opening else []
    if not opening or re.match(r" (?:is|are) ", sentence[opening.end() :]):
        return file_cues(globs)
    gives_orders = any(map(vocabulary.DIRECTIVE.search, _sentences(prose)))
    files = [glob for glob in globs if not (gives_orders or glob.endswith(_DOCUMENTS))]
    return file_cues(glob for glob in globs if "*" in glob or glob in files)


def _is_symbol(span: str, repository: Repository) -> bool:
    return bool(code_spans.symbols_of(span)) and not repository.globs_for(span)


def _names_code(span: str) -> bool:
    return bool(code_spans.symbols_of(span) or code_spans.command_of(span) or "/" in span)


def _sentences(prose: str) -> Iterator[str]:
    """Sentences without list marks or emphasis. Items under "Do not:" get those words in front."""
    forbidding = False
    prose = re.sub(r"(?m)^([ \t]*)[-*+\u2022][ \t]", r"\1- ", prose)
    for part in re.split(r"\n\s*\n|\n(?=\s*(?:[-*+|#]|\d+\.|\*\*))", prose):
        is_item = bool(re.match(r"\s*(?:[-*+]|\d+\.) ", part))
        plain = " ".join(_BOLD.sub(r"\1", re.sub(r"^\s*(?:[-*+>]|#+|\d+\.) ", "", part)).split())
        plain = plain.replace("\u2019", "'")
        if forbidding and is_item:
            plain = f"Do not {plain}"
        elif plain:
            forbidding = bool(_FORBIDDING_LEAD.search(plain))
        for sentence in re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z])|\u3002", plain):
            # Several semicolons make a list of rules.
            clauses = re.findall(r"(?:`[^`]*`|[^;])+", sentence)
            yield from map(str.strip, clauses) if len(clauses) > 2 else filter(None, [sentence])


def _deciding(sentence: str, repository: Repository, near: Sequence[str]) -> Iterator[Cue]:
    yield from _errors(sentence)
    is_order = vocabulary.DIRECTIVE.search(sentence)
    for moment in vocabulary.MOMENTS:
        if moment.phrase.match(sentence) or (is_order and moment.phrase.search(sentence)):
            yield from moment.cues
    without_example = re.sub(r"(?:\be\.g\.|\bfor example\b).*", "", sentence, flags=_FLAGS)
    for found in _AVOIDED.finditer(without_example) if is_order else ():
        if _is_a_ban(found):
            yield from _avoided(found[1])
    if re.search(r"\b(?:never|do not|don't|when (?:using|calling))\b", sentence, _FLAGS):
        yield from (Cue("tool", tool) for tool in _TOOL.findall(sentence))
    if is_order:
        for subject in (part[1] for each in _SUBJECTS if (part := each.search(sentence))):
            files = file_cues(named_files(subject, repository, near))
            if files or not vocabulary.EVERY_TASK.search(sentence):
                yield from files or kinds_in(SPAN.sub("", subject), repository)


def _is_a_ban(found: re.Match[str]) -> bool:
    """Whether a match of `_AVOIDED` has all that its sentence is against."""
    before, more = found.string[: found.start()], found["more"] or ""
    # "Builds run as `ubuntu` rather than `root`" only describes.
    if re.match(r"instead|rather|[,(]", found[0], _FLAGS) and before:
        is_chosen = vocabulary.DIRECTIVE.search(before) or re.search(r"\bus(?:es?|ing)\b", before)
        if not is_chosen and not before.startswith("`"):
            return False
    # "Avoid `any`, casts and floating promises" can be broken without `any`.
    return not more.startswith(",") or "use" in more


def _avoided(things: str) -> Cues:
    """A cue for each of the things, or none if one of them has none."""
    spans = re.findall(r"`([^`]+)`|\b(?!or\b|and\b|nor\b)([\w-]+)", things)
    found = [_cues_of_avoided(span or program) for span, program in spans]
    return frozenset().union(*found) if all(found) else frozenset()


def _cues_of_avoided(span: str) -> list[Cue]:
    if command := code_spans.command_of(span, with_options=True):
        # If an argument is what makes it wrong, the command may be right too.
        is_whole = len(command.split()) == len(span.split())
        return [Cue("forbidden" if is_whole else "command", command)]
    if re.fullmatch(r"--\w[\w-]+", span):
        return [Cue("command", span)]
    if re.fullmatch(r"[\w.-]+(/[\w.-]+)*/", span):
        return [Cue("file", f"{span}**")]
    symbols = code_spans.symbols_of(span)
    if symbols and re.search(r"\w\*$", span):  # `fmt.Print*`, in its usual endings
        symbols = [symbols[0] + ending for ending in ("", "f", "ln")]
    # `json()`, `shell=True` and `str(a.relative_to(b))` are not every use of their first words.
    if symbols and (word := re.match(r"\.?([a-z]+[(=])", span)):
        symbols = sorted(code_spans.calls_in(span)) or [word[1]]
    return [Cue("symbol", symbol) for symbol in symbols]


def _errors(sentence: str) -> Iterator[Cue]:
    if _LINT_CODE.match(sentence):
        yield from (Cue("output", code) for code in _LINT_CODE.findall(sentence))
    if _ERROR_CONTEXT.search(sentence):
        for quoted in map("".join, _QUOTED.findall(sentence)):
            if not code_spans.command_of(quoted) and (phrase := error_phrase(quoted)):
                yield Cue("output", phrase)


def error_phrase(message: str) -> str:
    """The longest part of an error message that has no placeholder; empty if it is no error."""
    parts = re.split(r"<[^<>]*>|\{[^{}]*\}|\.\.\.|\u2026|\S*\\\S*|\bX+\b|\*", message)
    phrase = max(parts, key=len).strip(" .:'\"")
    is_code = re.fullmatch(r"E[A-Z]{5,}|\w+(?:Error|Exception)", phrase)
    return phrase if is_code or (len(phrase.split()) >= 2 and _ERROR_WORDS.search(message)) else ""


def named_files(text: str, repository: Repository, near: Sequence[str]) -> list[str]:
    names = [*SPAN.findall(text), *_BARE_PATH.findall(_BOLD.sub(r"\1", SPAN.sub(" ", text)))]
    names = [name for name in names if not re.match(r"(?:\./)?(?:vendor/)?bin/", name)]
    return [glob for name in names for glob in repository.globs_for(name.rstrip("."), near)]


def file_cues(globs: Iterable[str]) -> Cues:
    return frozenset(Cue("file", glob) for glob in globs)


def globs_of(cues: Iterable[Cue]) -> list[str]:
    return sorted(cue.entry for cue in cues if cue.kind == "file")


def _symbols(prose: str, blocks: list[tuple[str, str]], repository: Repository) -> Iterator[str]:
    """The identifiers in code spans, and those in examples that the project defines."""
    for span in SPAN.findall(prose):
        if not (repository.globs_for(span) or span.endswith(_DOCUMENTS)):
            is_code = span.endswith(")") or span.startswith(("@", "#["))
            for symbol in code_spans.symbols_of(span.strip("#[]")):
                is_qualified = is_code and symbol != span.partition("(")[0]
                if (
                    code_spans.is_distinctive(symbol)
                    or is_qualified
                    or (is_code and is_rare(symbol, repository))
                ):
                    yield symbol
    unquoted = "\n".join([SPAN.sub(" ", prose), *(code for _, code in blocks)])
    for name in code_spans.names_in(unquoted):
        if (
            code_spans.is_distinctive(name)
            and is_rare(name, repository)
            and repository.definers(name)
        ):
            yield name


def is_rare(symbol: str, repository: Repository) -> bool:
    users = min(len(repository.users(name)) for name in code_spans.names_in(symbol) or [symbol])
    return users <= max(_RARE_USERS, _RARE_SHARE * len(repository.sources))


def kinds_in(text: str, repository: Repository) -> Cues:
    """The kinds of file that `text` speaks of, but for the language that every task is in."""
    found: set[Cue] = set()
    for words, kind in vocabulary.FILE_KINDS.items():
        if words.search(text):
            present = [glob for glob in globs_of(kind) if repository.covered([glob])]
            globs = repository.without_redundant(present)
            if words is vocabulary.TESTS:
                found |= file_cues(globs) | _inline_tests(repository)
            elif words is vocabulary.DEPENDENCIES:
                found |= file_cues(globs) | _installers(repository)
            elif repository.share_of_sources(globs) <= MOST_SHARE:
                found |= file_cues(globs)
    return frozenset(found)


def _inline_tests(repository: Repository) -> Cues:
    is_rust = repository.share_of_sources(["**/*.rs"]) > _LANGUAGE_IN_USE
    marks = vocabulary.cues("symbol", "#[test], #[cfg(test)], #[tokio::test], assert_eq!")
    return marks if is_rust else frozenset()


def _installers(repository: Repository) -> Cues:
    used = [each for name, each in vocabulary.INSTALLERS.items() if repository.globs_for(name)]
    return frozenset().union(*(vocabulary.cues("command", each) for each in used))


def runners_of_tests(repository: Repository) -> Cues:
    used = [
        runners
        for suffix, runners in vocabulary.TEST_RUNNERS.items()
        if repository.share_of_sources([f"**/*{suffix}"]) > _LANGUAGE_IN_USE
    ]
    return frozenset().union(*(vocabulary.cues("command", each) for each in used))
