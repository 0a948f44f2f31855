"""Cutting from a guide what live memories carry, and putting a memory's text back."""

import re
from collections.abc import Sequence
from pathlib import Path

from deltadictum_core.adopting.guides import Guide
from deltadictum_core.adopting.merging import GuideResult, PieceResult
from deltadictum_core.adopting.passages import POINTER
from deltadictum_core.errors import DDError
from deltadictum_core.importing.records import record_of
from deltadictum_core.importing.sources import FOR_REVIEWERS, KEPT_FOR_REVIEWERS, MOST_BYTES
from deltadictum_core.machine import git, paths
from deltadictum_core.model.documents import decode_text
from deltadictum_core.store import review
from deltadictum_core.store.disk import replace_file
from deltadictum_core.store.rewrite import saved_like
from deltadictum_core.store.store import Store
from deltadictum_core.store.transaction import Receipt, Transaction, transaction

_GUIDE_ENDINGS = (".md", ".mdc", ".markdown", ".txt", "rules")
_GENERATED = re.compile(r"<!--[^>]*\b(?:generated|do not edit)\b", re.IGNORECASE)
# Files that show a team to use a tool for which DD has no hooks.
_TOOLS_WITHOUT_HOOKS = {
    "Cursor": (".cursor", ".cursorrules"),
    "Copilot in an editor": (".github/copilot-instructions.md", ".github/instructions"),
    "Windsurf": (".windsurf", ".windsurfrules"),
    "Cline": (".clinerules",),
    "Kiro": (".kiro",),
    "Junie": (".junie",),
    "Roo Code": (".roo",),
    "Continue": (".continue",),
    "Amazon Q": (".amazonq",),
    "Augment": (".augment",),
    "Trae": (".trae",),
    "Devin": (".devin",),
    "Qwen Code": (".qwen",),
    "Aider": (".aider.conf.yml",),
    "CodeRabbit": (".coderabbit.yaml", ".coderabbit.yml"),
}


def tools_without_hooks(root: Path) -> list[str]:
    found = _TOOLS_WITHOUT_HOOKS.items()
    return [tool for tool, names in found if any((root / name).exists() for name in names)]


def why_unsuited(guide: Guide) -> str:
    """Why `--slim` leaves this kind of file alone; empty if it does not."""
    if _GENERATED.search(guide.body[:500]):
        return "generated"
    if guide.path.endswith(FOR_REVIEWERS):
        return KEPT_FOR_REVIEWERS
    if guide.scope.outside:
        return "it also applies outside the project"
    if guide.is_named:
        return ""
    if guide.loading == "manual":
        return "loaded only on request; name a file to cut it"
    return "written for people too; name a file to cut it" if guide.is_for_people else ""


def why_unsafe(root: Path, guide: Guide) -> str:
    """Why `git checkout` could not undo a cut; empty if it could."""
    stored = git.read_blobs(root, "", [guide.path]).get(guide.path)
    if stored is None:
        return "not in git; `git add` first"
    # An earlier cut is no reason to refuse the next: the checkout would undo both.
    lines = {line.strip() for line in decode_text(guide.rule.content).split("\n")}
    unsaved = lines - {line.strip() for line in decode_text(stored).split("\n")} - {POINTER, ""}
    return "changes that git has no copy of; `git add` first" if unsaved else ""


def without(result: GuideResult, leaving: Sequence[PieceResult]) -> str:
    """The guide's body less the lines that only `leaving` need, and with the pointer.

    It is the body as it stands if the pointer would take more room than the cut gives.
    """
    guide = result.guide
    if not leaving:
        return guide.body
    staying = [each.piece for each in set(result.pieces).difference(leaving)]
    needed = {lines for piece in staying for lines in (*piece.own, *piece.headings)}
    own = {lines for each in leaving for lines in each.carried_lines}
    cut = {line for start, end in own - needed for line in range(start, end)}
    kept: list[str] = []
    after_cut = False
    for number, line in enumerate(guide.body.split("\n")):
        is_spare_blank = after_cut and not line.strip() and not (kept and kept[-1].strip())
        after_cut = number in cut or is_spare_blank
        if not after_cut:
            kept.append(line)
    body = "\n".join(kept).rstrip()
    if POINTER not in body:
        above = title[0] if (title := re.match(r"\s*(?:# .*|.+\n=+ *(?=\n|$))", body)) else ""
        below = body.removeprefix(above)
        body = "\n\n".join(filter(None, [above, POINTER, below.lstrip("\n")]))
    return min(guide.body, f"{body}\n", key=lambda text: len(text.encode()))


def write(store: Store, guide: Guide, body: str) -> str:
    """Replace the guide's body, or give the reason why it was left as it is."""
    file = store.root / guide.path
    if paths.read_file(str(file), MOST_BYTES) != guide.rule.content:
        return "changed meanwhile"
    try:
        replace_file(file, saved_like(guide.rule.content, guide.rule.text.head + body))
    except OSError as error:
        return f"cannot be written: {error.strerror}"
    # What remains has moved up, and its memories cite it by line.
    citing = [e for e in store.load().entries if record_of(e.memory).source == guide.path]
    review.verify(store, [entry.name for entry in citing])
    return ""


def leave_in_guide(store: Store | Transaction, name: str) -> Receipt:
    """Turn an adopted memory down for good. If its text was cut, it goes back to the guide."""
    with transaction(store) as change:
        [entry] = change.each(name, "candidate")
        memory, record = entry.memory, record_of(entry.memory)
        if not record.source:
            raise DDError(f"{memory.topic} came from no guide; archive it instead")
        turn_down = review.reject if memory.status == "candidate" else review.archive
        turn_down(change, entry.name, "left in the guide")
        if record.moved:
            _append(store.root, record.source, f"## {memory.title}\n\n{memory.body}\n")
    return change.receipt


def _append(root: Path, path: str, text: str) -> None:
    real = paths.inside(root.as_posix(), path)
    content = paths.read_file(real, MOST_BYTES) if real else None
    if (
        not real
        or content is None
        or len(content) > MOST_BYTES
        or not path.endswith(_GUIDE_ENDINGS)
    ):
        raise DDError(
            f"{path} cannot be read, so the text cannot go back; archive the memory instead"
        )
    replace_file(Path(real), saved_like(content, f"{decode_text(content).rstrip()}\n\n{text}"))
