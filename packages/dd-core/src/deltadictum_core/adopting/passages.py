"""Cutting a guide into sections, and each section into the passages that could leave it alone."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile

from attrs import Factory, define, evolve, frozen

from deltadictum_core.adopting import vocabulary
from deltadictum_core.adopting.code_spans import includes_in
from deltadictum_core.importing.markdown import Block, LineRange, outline

# What `--slim` leaves in a guide, for an agent that has no hooks.
POINTER = "More rules are in `.dd/memories/`. Unless hooks bring them to you, search that folder."

MARKUP, _BY_A_TOOL = "as markup", "as a tool writes it"

# A longer list is judged item by item, even if one sentence introduces it.
_LONG_LIST_CHARACTERS = 1000
_LEAD_IN = re.compile(
    r"(?:.*[:\uff1a][*_]*|(?:\*\*|__)[^\n]{0,100}[^.\n]"
    r"|.*\b(?:the following|as follows|these steps)\b.*)\s*",
    re.DOTALL,
)
# Tags, `@file` includes, banners and footnotes mean something only where they stand.
_STRUCTURAL = re.compile(
    r"</?[\w-]+(?: [^<>]*)?>\s*(?:\n|$)|===.*===$|(?:[-*] )?@\S+(?:\n|$)|\[\^[^]]+\]: "
    rf"|{re.escape(POINTER)}"
)
# A tool writes what stands between such comments, and would write it again after a cut.
_TOOLS_OWN = re.compile(
    r"^<!--(?:(?!-->).){0,60}?\b(?:begin|start)\b(?s:.*?)^<!--(?:(?!-->).){0,60}?\bend\b",
    re.IGNORECASE | re.MULTILINE,
)
# Without its tags, the text of such an element would lose its caption, or pass for a good example.
_ELEMENT = re.compile(r"<(details|[\w-]*example[\w-]*|good|bad)\b[^<>]*>", re.IGNORECASE)


@frozen
class Passage:
    """A paragraph with its code or short list, or else one item or row of a list or table.

    `lead` is the sentence or table header that an item needs above it. `fixed` says why it
    never leaves the guide, if it never does.
    """

    lines: LineRange
    text: str
    is_item: bool = False
    lead: "Passage | None" = None
    fixed: str = ""

    @property
    def with_lead(self) -> str:
        return f"{self.lead.text}\n{self.text}" if self.lead else self.text


@define(eq=False)
class Section:
    """A heading with the passages directly below it. The text above all headings has level 0.

    `breaks` are its horizontal rules, which go when all of its text does.
    """

    heading: Block
    parent: "Section | None" = None
    passages: list[Passage] = Factory(list)
    breaks: list[LineRange] = Factory(list)
    is_title: bool = False

    @property
    def trail(self) -> list["Section"]:
        """The sections that hold this one, outermost first, and itself."""
        return [*self.parent.trail, self] if self.parent else []


def text_of(passages: Iterable[Passage]) -> str:
    """The passages as one text, with each lead once above its items."""
    text, above = "", None
    for passage in passages:
        same_list = above and above.is_item and passage.is_item and above.lead == passage.lead
        text += f"\n{passage.text}" if same_list else f"\n\n{passage.with_lead}"
        above = passage
    return text.strip("\n")


def read_sections(text: str, cut: Collection[int] = ()) -> list[Section]:
    """The sections as they are without the lines `cut`. Lines keep their numbers in `text`."""
    lines = [None if at in cut else line for at, line in enumerate(text.split("\n"))]
    numbers = [at for at, line in enumerate(lines) if line is not None]
    found = outline("\n".join(line for line in lines if line is not None))
    blocks = _with_whole_elements([_renumbered(block, numbers) for block in found.blocks], lines)
    headings = [block for block in blocks if block.kind == "heading"]
    contents: dict[Section, list[Block]] = {}
    section = Section(Block("heading", (0, 0)))
    for block in blocks:
        if block.kind == "heading" and not _continues(section, block, headings):
            while section.parent and section.heading.level >= block.level:
                section = section.parent
            section = Section(block, section, is_title=_is_title(block, headings))
        contents.setdefault(section, [])
        if block.kind == "break":
            section.breaks.append(block.lines)
        elif block is not section.heading:
            contents[section].append(block)
    written = {
        line
        for part in _TOOLS_OWN.finditer(text)
        for line in range(*(text.count("\n", 0, at) for at in part.span()))
    }
    for section, own in contents.items():
        bare = {block.lines for block in own if block.kind == "heading"}
        for each in _passages(own, lines, section):
            # Cutting the sentence that includes a file would unload that file.
            is_markup = each.fixed or each.lines in bare or includes_in(each.with_lead)
            fixed = MARKUP if is_markup else _BY_A_TOOL if each.lines[0] in written else ""
            section.passages.append(evolve(each, fixed=fixed))
    return list(contents)


def _with_whole_elements(blocks: list[Block], lines: list[str | None]) -> list[Block]:
    """An element without headings or bullets is one block. Like code, it joins its paragraph."""
    result: list[Block] = []
    for at, block in enumerate(blocks):
        start = block.lines[0]
        if result and start < result[-1].lines[1]:
            continue
        tag = _ELEMENT.match(lines[start] or "") if block.kind == "text" else None
        following = blocks[at:] if tag else []
        inside = takewhile(lambda each: each.kind not in ("heading", "bullets"), following)
        ends = (each.lines[1] for each in inside)
        end = next((end for end in ends if tag and f"</{tag[1]}>" in (lines[end - 1] or "")), None)
        result.append(Block("code", (start, end)) if end else block)
    return result


def _renumbered(block: Block, numbers: list[int]) -> Block:
    lines, *items = [
        (numbers[start], numbers[end - 1] + 1) for start, end in (block.lines, *block.items)
    ]
    return evolve(block, lines=lines, items=tuple(items))


def _is_title(heading: Block, headings: list[Block]) -> bool:
    return heading is headings[0] and heading.level == 1 and len(headings) > 1


def _continues(section: Section, heading: Block, headings: list[Block]) -> bool:
    """Whether a subsection only goes on with its section, as "Example" and "Why" do."""
    level = section.heading.level
    if not section.parent or heading.level <= level:
        return False
    following = headings[headings.index(section.heading) + 1 :]
    below = list(takewhile(lambda each: each.level > level, following))
    continuing = [each for each in below if vocabulary.CONTINUATION.match(each.words)]
    if section.is_title:  # A decision record is one piece: context, decision, consequences.
        return continuing == below and any("decision" in each.words.lower() for each in below)
    has_topic = bool(vocabulary.topic_words(section.heading.words))
    return has_topic and (heading in continuing or len(continuing) * 2 > len(below))


def _passages(blocks: list[Block], lines: list[str | None], section: Section) -> Iterator[Passage]:
    def passage(start: int, end: int) -> Passage:
        return Passage(
            (start, end), "\n".join(each for each in lines[start:end] if each is not None)
        )

    pending: Passage | None = None
    introduces = False
    for block in blocks:
        own = passage(*block.lines)
        if block.kind == "markup" or (block.kind == "text" and _STRUCTURAL.match(own.text)):
            yield from filter(None, [pending, evolve(own, fixed=MARKUP)])
            pending = None
        elif _is_read_by_item(block, own, section, introduced=bool(pending and introduces)):
            lead = pending if introduces else None
            yield from filter(None, [None if lead else pending])
            if block.kind == "table":
                lead = passage((lead or own).lines[0], own.lines[0] + 2)
            items = [evolve(passage(*each), is_item=True, lead=lead) for each in block.items]
            items = [evolve(it, fixed=MARKUP) if _STRUCTURAL.match(it.text) else it for it in items]
            # The code that the last item announces is often not indented.
            pending = items.pop() if items[-1].text.endswith(":") else None
            yield from items
        elif pending and (introduces or block.kind == "code") and block.kind != "heading":
            joined = passage(pending.lines[0], block.lines[1])
            pending = evolve(pending, lines=joined.lines, text=joined.text)
        else:
            yield from filter(None, [pending])
            pending = own
        introduces = block.kind == "heading" or (
            block.kind == "text" and bool(_LEAD_IN.fullmatch(own.text))
        )
    yield from filter(None, [pending])


def _is_read_by_item(block: Block, whole: Passage, section: Section, *, introduced: bool) -> bool:
    if len(block.items) < 2:  # A comment between two items makes a list of each.
        return block.kind == "bullets" and not introduced
    lists_rules = bool(vocabulary.RULES_HEADING.search(section.heading.words))
    if block.kind == "steps":
        return lists_rules and not introduced
    is_general = lists_rules or not vocabulary.topic_words(section.heading.words)
    is_long = len(whole.text) > _LONG_LIST_CHARACTERS
    return is_long or (block.kind == "bullets" and (is_general or not introduced))
