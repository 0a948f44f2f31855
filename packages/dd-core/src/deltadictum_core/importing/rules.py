"""One rule file as drafts of memories, or the reason why it gives none."""

from pathlib import PurePosixPath
from typing import Literal

from attrs import evolve, frozen

from deltadictum_core.errors import DDError
from deltadictum_core.export.names import is_exported
from deltadictum_core.importing import front_matter
from deltadictum_core.importing.front_matter import GLOB_KEYS, Fields, RuleText
from deltadictum_core.importing.records import digest_of, short_hash, with_record
from deltadictum_core.importing.scope import Scope, scope_of, split_globs
from deltadictum_core.importing.sources import (
    CODERABBIT,
    FOLDER_GUIDES,
    FOR_REVIEWERS,
    SourceFile,
    read_source,
)
from deltadictum_core.importing.splitting import Piece, split
from deltadictum_core.importing.yaml_rules import continue_rules, path_instructions
from deltadictum_core.lint.coverage import PathFinder
from deltadictum_core.model.documents import decode_text
from deltadictum_core.model.memory import Evidence, ImportRecord, Memory, Trigger
from deltadictum_core.model.problems import InvalidFile
from deltadictum_core.store import evidence

EXPORTED = "written by `deltadictum export`"
SAMPLE = "a sample or a copy"
NOT_DERIVABLE = "The team wrote this down as a rule."

# When the tool that a file was written for loads it.
Loading = Literal["always on", "by path", "manual", "never"]

_ALWAYS: Loading = "always on"
_MANUAL: Loading = "manual"
_MODES = {
    "always": _ALWAYS,
    "alwayson": _ALWAYS,
    "manual": _MANUAL,
    "auto": _MANUAL,
    "modeldecision": _MANUAL,
    "alwaysapply": _ALWAYS,
    "agentrequested": _MANUAL,
}
_MANUAL_WITHOUT_GLOBS = (".cursor/rules", ".github/instructions")
# These tools match a glob against the whole path, so their `*.py` covers only the root.
_WHOLE_PATH_TOOLS = {
    ".github/instructions": "Copilot",
    ".clinerules": "Cline",
    **dict.fromkeys(CODERABBIT, "CodeRabbit"),
}
_CODING_AGENTS = {"coding-agent", "cloud-agent"}
_LONGEST_NAME = 90


@frozen
class RuleFile:
    """A rule file as read. It has `drafts`, or `why_not` says why it has none.

    A `broken` file could not be read, so the memories that it gave earlier are left alone.
    """

    source: SourceFile
    content: bytes = b""
    head: str = ""
    drafts: tuple[Memory, ...] = ()
    unmatched: tuple[str, ...] = ()
    why_not: str = ""
    broken: bool = False
    outside: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@frozen
class ParsedRule:
    """A rule file or guide before it is cut. Unless `import` takes it, `why_not` says why."""

    content: bytes
    text: RuleText
    scope: Scope
    loading: Loading
    why_not: str = ""


def read_rule(source: SourceFile, files: PathFinder) -> RuleFile:
    try:
        rule = parse_rule(source, files)
        if source.is_yaml and not source.sample_in:
            return _read_yaml(source, rule, files)
    except DDError as error:
        return RuleFile(source, why_not=str(error), broken=True)
    if rule.why_not:
        return RuleFile(source, why_not=rule.why_not)
    drafts = tuple(_draft(source, rule, piece) for piece in split(rule.text.body))
    return _with_scope(RuleFile(source, rule.content, rule.text.head, drafts), rule.scope)


def _with_scope(rule: RuleFile, scope: Scope) -> RuleFile:
    """`rule` with what its reader should know of the globs of `scope`."""
    tool = _WHOLE_PATH_TOOLS.get(rule.source.kind)
    widened = f"{tool} does not apply {', '.join(scope.widened)} in subfolders, and DD does"
    return evolve(
        rule,
        unmatched=rule.unmatched + scope.unmatched,
        outside=rule.outside + scope.outside,
        notes=(*rule.notes, widened) if tool and scope.widened else rule.notes,
    )


def _read_yaml(source: SourceFile, settings: ParsedRule, files: PathFinder) -> RuleFile:
    rule, is_coderabbit = RuleFile(source, settings.content), source.kind in CODERABBIT
    for each in (path_instructions if is_coderabbit else continue_rules)(settings.text.body):
        scope = scope_of(split_globs(each.globs), source.package, files)
        if not each.globs or scope.is_catch_all or _is_outside(scope):
            note = f"the rule for {each.name} is left out, as it picks no part of the project"
            rule = evolve(rule, notes=(*rule.notes, note))
            continue
        pieces = [evolve(piece, heading=each.name, lines=each.lines) for piece in split(each.text)]
        drafts = [_draft(source, evolve(settings, scope=scope), piece) for piece in pieces]
        rule = _with_scope(evolve(rule, drafts=(*rule.drafts, *drafts)), scope)
    missing = "`path_instructions` to scope" if is_coderabbit else "`rules` with globs"
    return rule if rule.drafts else evolve(rule, why_not=f"it has no {missing}")


def _is_outside(scope: Scope) -> bool:
    return len(scope.outside) >= len(scope.paths) > 0


def parse_rule(source: SourceFile, files: PathFinder) -> ParsedRule:
    """Raises DDError, with the cause, for a file that cannot be read."""
    if source.refusal:
        raise DDError(source.refusal)
    if source.sample_in:
        why = f"{SAMPLE}, in {source.sample_in}/; to import it, --from {source.package}"
        return ParsedRule(b"", RuleText({}, "", ""), Scope(()), "never", why)
    content = read_source(source)
    text = _decoded(content)
    if is_exported(text):
        return ParsedRule(content, RuleText({}, "", text), Scope(()), "never", EXPORTED)
    if source.is_yaml:
        return ParsedRule(content, RuleText({}, "", text), Scope(()), "never", "settings")
    document = front_matter.parse(text)
    globs = split_globs([value for key in GLOB_KEYS for value in document.fields.get(key, ())])
    if not globs and source.kind in FOLDER_GUIDES:
        globs = ["**"]
    scope = scope_of(globs, source.package, files)
    return ParsedRule(content, document, scope, *_loading(source, document, globs, scope))


def _decoded(content: bytes) -> str:
    try:
        text = decode_text(content)
    except InvalidFile as error:
        [problem] = error.problems
        raise DDError(f"line {problem.line} {problem.message}") from None
    if "\0" in text:
        raise DDError("is not text; save it as UTF-8")
    return text


def _loading(
    source: SourceFile, document: RuleText, globs: list[str], scope: Scope
) -> tuple[Loading, str]:
    """When the file is loaded, and why `import` leaves it if it does."""
    if not document.body.strip():
        return "never", "empty"
    if source.kind in FOLDER_GUIDES and all(word[0] == "@" for word in document.body.split()):
        return _ALWAYS if scope.is_catch_all else "by path", "it only includes other files"
    if _CODING_AGENTS.intersection(split_globs(document.fields.get("excludeagent", []))):
        return "never", "`excludeAgent` keeps it from coding agents"
    if source.kind == ".clinerules" and document.fields.get("paths") == [] and not globs:
        return "never", "switched off by `paths: []`"
    if source.kind in FOLDER_GUIDES and not source.package and globs == ["**"]:
        loading = "never" if source.kind in FOR_REVIEWERS else _ALWAYS
        return loading, "always on: it is a guide for the whole project"
    if mode := _mode(document.fields):
        return mode, mode
    if not globs:
        mode = _MANUAL if source.kind in _MANUAL_WITHOUT_GLOBS else _ALWAYS
        return mode, f"{mode}: it has no globs"
    if _is_outside(scope):
        return "never", f"its globs lead out of the project: {', '.join(scope.outside)}"
    return (_ALWAYS, f"catch-all: {', '.join(globs)}") if scope.is_catch_all else ("by path", "")


def _mode(fields: Fields) -> Loading | None:
    def word(key: str) -> str:
        return "".join(filter(str.isalnum, "".join(fields.get(key, ())).lower()))

    if word("alwaysapply") in ("true", "yes", "on", "1"):
        return _ALWAYS
    # Only Augment has `type`, and no globs. Beside globs, the key is the author's own.
    keys = (
        ("trigger", "inclusion") if fields.keys() & GLOB_KEYS else ("trigger", "inclusion", "type")
    )
    return next((_MODES[word(key)] for key in keys if word(key) in _MODES), None)


def stem_of(source: SourceFile) -> str:
    """The rule's name, taken from its file or folder."""
    if source.kind in FOLDER_GUIDES:
        return source.package
    name = PurePosixPath(source.name).with_suffix("").as_posix().removesuffix(".instructions")
    return f"{source.package}/{name}".lstrip("/")


def _draft(source: SourceFile, rule: ParsedRule, piece: Piece) -> Memory:
    """A piece as a memory. Its topic is chosen later, when the taken ones are known."""
    scope = rule.scope
    memory = Memory(
        id="",
        topic="",
        kind="decision",
        title=_title(source, rule.text, piece),
        body=piece.text,
        not_derivable=NOT_DERIVABLE,
        triggers=(Trigger(("read", "edit", "write"), scope.paths, not_paths=scope.not_paths),),
        evidence=(evidence_of(source, rule, piece.lines),),
        status="candidate" if source.kind in (*FOLDER_GUIDES, *FOR_REVIEWERS) else "active",
    )
    record = ImportRecord(
        source.path, "", piece.heading[:200], short_hash(piece.text), digest_of(memory)
    )
    return with_record(memory, record)


def _title(source: SourceFile, document: RuleText, piece: Piece) -> str:
    described = " ".join(" ".join(document.fields.get("description", ())).split()).strip("\"'")
    name = described if 0 < len(described) <= _LONGEST_NAME else stem_of(source)[-_LONGEST_NAME:]
    names = dict.fromkeys(filter(None, [name, piece.heading[:_LONGEST_NAME]]))
    title = ": ".join(names) + (f" (part {piece.part})" if piece.part > 1 else "")
    return " ".join(title.split()) or "Rule"


def evidence_of(source: SourceFile, rule: ParsedRule, body_lines: tuple[int, int]) -> Evidence:
    """A citation of these lines of the rule's body, which are counted from 1."""
    if source.outside:
        return as_note(source.path)
    content, above = rule.content, rule.text.head.count("\n")
    lines = body_lines[0] + above, body_lines[1] + above
    # Evidence counts lines in bytes, which UTF-16 and lone carriage returns would throw off.
    countable = b"\0" not in content and content.count(b"\r") == content.count(b"\r\n")
    sha256, size = evidence.citation(content, lines if countable else None)
    if not countable:
        return Evidence("file", "The rule", source.path, None, sha256)
    return Evidence("file", "The rule", source.path, lines, sha256, size)


def as_note(path: str) -> Evidence:
    return Evidence("note", f"Imported from the rule file {path}")
