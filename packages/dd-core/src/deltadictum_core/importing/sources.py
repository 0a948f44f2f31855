"""Finding rule files, and reading their bytes."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from attrs import evolve, frozen

from deltadictum_core.errors import DDError
from deltadictum_core.machine import git, paths

CONTINUE = ".continue/rules"
# Of two files with the same rule the earlier is imported: Claude Code's, which the hook knows.
FOLDERS = (
    ".claude/rules",
    ".cursor/rules",
    ".github/instructions",
    ".windsurf/rules",
    ".kiro/steering",
    ".clinerules",
    ".devin/rules",
    CONTINUE,
    ".qwen/rules",
    ".agents/rules",
    ".agent/rules",
    ".trae/rules",
    ".roo/rules",
    ".amazonq/rules",
    ".augment/rules",
    ".junie",
)
BUGBOT = "BUGBOT.md"
FOLDER_GUIDES = ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", BUGBOT)
CODERABBIT = (".coderabbit.yaml", ".coderabbit.yml")
# A service that reviews pull requests reads these. It runs no hooks, so they are never removed.
FOR_REVIEWERS = (BUGBOT, *CODERABBIT)
KEPT_FOR_REVIEWERS = "a code reviewer reads it, and gets nothing from DD"
MOST_BYTES = 1024 * 1024

_KINDS = (*FOLDERS, *FOLDER_GUIDES, *CODERABBIT, "")
_SUFFIXES = (".md", ".mdc", ".markdown", ".txt")
_SKIPPED_FOLDERS = {"node_modules", ".git", ".dd", ".venv", "site-packages"}
# Roo Code has a folder for each of its modes, such as `.roo/rules-code`.
_IN_FOLDER = re.compile(
    rf"(?:(.*?)/)??({'|'.join(map(re.escape, FOLDERS))})(?:(?<=\.roo/rules)-[\w-]+)?(?:/(.*))?",
    re.DOTALL,
)
# Junie keeps its skills, plans and notes in the same folder.
_JUNIE_RULE = re.compile(r"guidelines\.md|AGENTS\.md|playbook\.md|(rules|guidelines)/.*")
# The root's own guides are for `adopt`.
_ROOT_GUIDES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")
# The folders in which a test's sample projects, and other people's code, are kept.
_NOT_OUR_OWN = re.compile(
    r"(?:^|/)((?:[^/]*[-_.])?(?:test)?(?:fixtures?|snapshots|goldens?)_*|test[-_]?(?:data|cases)"
    r"|vendor|third[-_]party)/",
    re.IGNORECASE,
)


@frozen
class SourceFile:
    """A rule file. `path` is as seen from the project's root, and `name` from its rules folder.

    `kind` is that folder or the guide's file name, and `package` the folder that it applies to.
    `real` is where its bytes are; None if it is not to be read, for the reason in `refusal`.
    """

    path: str
    kind: str
    package: str
    name: str
    real: str | None = None
    refusal: str = ""
    outside: bool = False
    # The folder of fixtures or vendored code that holds it, if one does.
    sample_in: str = ""

    @property
    def is_yaml(self) -> bool:
        return self.kind in (*CODERABBIT, CONTINUE) and self.name.lower().endswith(
            (".yaml", ".yml")
        )


def find_sources(root: Path, files: list[str], folder: Path | None = None) -> list[SourceFile]:
    """The rule files among the project's `files`, or else those in `folder`."""
    root = root.resolve()
    if folder is None:
        shared = {(root / name).as_posix() for name in files}
        found = [_unless_private(source, shared) for source in _known(root, files, root)]
        found = [evolve(source, sample_in=_sample_folder(source)) for source in found]
        found += _ignored(root, files)
    else:
        found = _in_folder(root, folder.resolve())
    return sorted(found, key=lambda source: (_KINDS.index(source.kind), source.path))


def _sample_folder(source: SourceFile) -> str:
    """A guide directly in such a folder is about the samples, and is not one of them."""
    found = _NOT_OUR_OWN.search(source.package + ("" if source.kind in FOLDER_GUIDES else "/"))
    return found[1] if found else ""


def _unless_private(source: SourceFile, shared: set[str]) -> SourceFile:
    """Refuse a link to an ignored file, so that a link to `.env` cannot make it a memory."""
    if source.real and source.real not in shared and os.path.isfile(source.real):
        return evolve(source, real=None, refusal="a link to a file that git ignores; copy the file")
    return source


def _in_folder(root: Path, folder: Path) -> list[SourceFile]:
    top = root if folder.is_relative_to(root) else _top_of(folder)
    files = [(folder / name).relative_to(top).as_posix() for name in git.project_files(folder)]
    found = list(_known(top, files, root))
    if not found and folder != root:
        loose = [
            name for name in files if _is_project_file(name) and name.lower().endswith(_SUFFIXES)
        ]
        found = [_placed(SourceFile(name, "", "", Path(name).name), top, root) for name in loose]
    return found


def _top_of(folder: Path) -> Path:
    """The folder that the globs of the rules in `folder` start from."""
    within = _IN_FOLDER.fullmatch(folder.as_posix())
    if within:
        return Path(f"{within[1] or ''}/")
    return folder.parent if any(kind.startswith(f"{folder.name}/") for kind in FOLDERS) else folder


def _known(top: Path, files: list[str], root: Path) -> Iterator[SourceFile]:
    for path in _through_folder_links(top, filter(_is_project_file, files), files):
        package, _, name = path.rpartition("/")
        if within := _IN_FOLDER.fullmatch(path):
            if within[2] == ".junie" and not _JUNIE_RULE.fullmatch(within[3] or ""):
                continue
            source = SourceFile(path, within[2], within[1] or "", within[3] or name)
            is_rule = source.is_yaml or name.lower().endswith(_SUFFIXES)
            if is_rule or not within[3] or (top / path).is_dir():
                yield _placed(source, top, root)
        elif name in FOLDER_GUIDES:
            package = re.sub(r"(^|/)\.(claude|cursor)$", "", package)
            if package or name not in _ROOT_GUIDES:
                yield _placed(SourceFile(path, name, package, name), top, root)
        elif path in CODERABBIT:
            yield _placed(SourceFile(path, name, "", name), top, root)


def _through_folder_links(top: Path, paths: Iterable[str], files: list[str]) -> Iterator[str]:
    """Git lists a link to a folder as one file. Give the project's files behind it instead."""
    for path in paths:
        may_hold_rules = _IN_FOLDER.fullmatch(path) or _IN_FOLDER.fullmatch(f"{path}/rules")
        target = (top / path).resolve() if may_hold_rules and os.path.isdir(top / path) else None
        if target and target.is_relative_to(top):
            behind = f"{target.relative_to(top).as_posix()}/"
            yield from (f"{path}/{f.removeprefix(behind)}" for f in files if f.startswith(behind))
        else:
            yield path


def _is_project_file(path: str) -> bool:
    return _SKIPPED_FOLDERS.isdisjoint(path.split("/"))


def _placed(source: SourceFile, top: Path, root: Path) -> SourceFile:
    real = paths.inside(top.as_posix(), source.path)
    refusal = "" if real else "a link out of the project; name its folder with --from"
    file = top / source.path
    path = os.path.relpath(file, root) if file.drive == root.drive else str(file)
    return evolve(
        source, path=Path(path).as_posix(), real=real, refusal=refusal, outside=top != root
    )


def _ignored(root: Path, files: list[str]) -> Iterator[SourceFile]:
    """The rule folders that git ignores. They are one person's, so they are only reported."""
    for kind in FOLDERS:
        listed = any(
            f"{name}/".startswith(f"{kind}/") or kind.startswith(f"{name}/") for name in files
        )
        if not listed and os.path.isdir(root / kind) and any((root / kind).iterdir()):
            yield SourceFile(
                kind, kind, "", kind, None, f"ignored by git; to import it, --from {kind}"
            )


def read_source(source: SourceFile) -> bytes:
    if not source.path.isprintable() or "\\" in source.path:
        raise DDError("its name is not plain text; rename it")
    content = paths.read_file(source.real or "", MOST_BYTES)
    if content is None:
        raise DDError("cannot be read; check its permissions, or where it links to")
    if len(content) > MOST_BYTES:
        raise DDError("is larger than 1 MB; divide it")
    return content
