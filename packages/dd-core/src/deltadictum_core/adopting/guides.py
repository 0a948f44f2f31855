"""Finding and reading the guides and rule files that can be adopted."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from deltadictum_core.adopting.code_spans import includes_in
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.errors import DDError
from deltadictum_core.importing.rules import Loading, ParsedRule, parse_rule, stem_of
from deltadictum_core.importing.scope import Scope
from deltadictum_core.importing.sources import CONTINUE, SourceFile, find_sources
from deltadictum_core.machine import paths
from deltadictum_core.model.memory import Memory

# A session loads one of these, whichever its harness reads. Of two copies the earlier is adopted.
ROOT_GUIDES = (
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "AGENTS.md",
    "GEMINI.md",
    ".github/copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
)
_FOR_PEOPLE = re.compile(r"(?:^|/)(?:readme|contributing)\b[^/]*$", re.IGNORECASE)


@frozen
class Guide:
    """A guide or rule file. `name` is empty for a root guide, whose name says nothing.

    `entry` is the root guide through which it is loaded, if any. `is_named` is set for a file
    that the user named, and `was_named` for one that is only read because they once did.
    `cut` are the memories whose text has been cut from it.
    """

    source: SourceFile
    rule: ParsedRule
    name: str = ""
    entry: str = ""
    is_named: bool = False
    was_named: bool = False
    cut: tuple[Memory, ...] = ()

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def body(self) -> str:
        return self.rule.text.body

    @property
    def loading(self) -> Loading:
        return self.rule.loading

    @property
    def scope(self) -> Scope:
        """The files that it applies to, which has no paths unless it is loaded by path."""
        return self.rule.scope if self.loading == "by path" else Scope(())

    @property
    def is_for_people(self) -> bool:
        return self.was_named or bool(_FOR_PEOPLE.search(self.path))


def read_guides(
    repository: Repository, named: Sequence[str] = (), earlier: Iterable[str] = ()
) -> tuple[list[Guide], dict[str, str]]:
    """The `named` files or else all, and the reason for each file that could not be read.

    `earlier` are the files that were adopted before, whose edits are followed.
    """
    guides: dict[str, Guide] = {}
    unread: dict[str, str] = {}

    def add(source: SourceFile, entry: str = "", above: Guide | None = None) -> None:
        if source.path in unread:
            return
        try:
            rule = parse_rule(source, repository.finder)
        except DDError as error:
            unread[source.path] = str(error)
            return
        if source.kind == CONTINUE and source.is_yaml:
            unread[source.path] = "it is YAML; `deltadictum import` reads its rules that have globs"
        if above and rule.loading != "never":
            rule = evolve(rule, scope=above.rule.scope, loading=above.loading)
        name = "" if source.path in ROOT_GUIDES else stem_of(source)
        guide, known = Guide(source, rule, name, entry), guides.get(source.path)
        if known and (guide := _widened(known, guide.scope)) == known:
            return
        guides[source.path] = guide
        for written in includes_in(guide.body):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(guide.path), written))
            if path in repository.files:
                add(_source(repository, path), entry, guide)

    for path in ROOT_GUIDES:
        if path in repository.files:
            add(_source(repository, path), path)
    for source in find_sources(repository.root, sorted(repository.files)):
        add(_behind_link(repository, source))
    found = set(guides)
    chosen = [_source(repository, path) for path in named]
    for source in chosen or [_source(repository, p) for p in earlier if p in repository.files]:
        add(source)
    if named:
        wanted = {source.path for source in chosen}
        guides = {path: evolve(guides[path], is_named=True) for path in guides if path in wanted}
        unread = {path: why for path, why in unread.items() if path in wanted}
    marked = [evolve(guide, was_named=path not in found) for path, guide in guides.items()]
    return [guide for guide in marked if guide.loading != "never"], unread


def _widened(guide: Guide, other: Scope) -> Guide:
    """A file that the guides of several folders include, or link to, applies in all of them."""
    own = guide.scope
    if not own.paths or set(other.paths) <= set(own.paths):
        return guide
    globs = tuple(dict.fromkeys(own.paths + other.paths))
    scope = Scope(globs, tuple(glob for glob in own.not_paths if glob in other.not_paths))
    return evolve(guide, rule=evolve(guide.rule, scope=scope))


def _source(repository: Repository, path: str) -> SourceFile:
    real = paths.inside(repository.root.as_posix(), path)
    refusal = "" if real else "a link out of the project; copy the file"
    return _behind_link(
        repository, SourceFile(path, "", "", posixpath.basename(path), real, refusal)
    )


def _behind_link(repository: Repository, source: SourceFile) -> SourceFile:
    """`CLAUDE.md` is often a link to `AGENTS.md`, which is then the file to cite and to cut."""
    target = source.real and paths.relative(source.real, repository.root.as_posix())
    if not target or target == source.path:
        return source
    if not (repository.root / target).exists():
        return evolve(source, refusal=f"a link to {target}, which does not exist")
    if target not in repository.files:
        return evolve(source, refusal="a link to a file that git ignores; copy the file")
    return evolve(source, path=target)
