"""The headings, blocks and code fences of a Markdown text, as markdown-it-py reads them."""

import re
from typing import Literal

from attrs import frozen
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

BlockKind = Literal["heading", "text", "code", "bullets", "steps", "table", "markup", "break"]
# Lines counted from 0, without the last.
LineRange = tuple[int, int]

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_KINDS: dict[str, BlockKind] = {
    "heading": "heading",
    "fence": "code",
    "code_block": "code",
    "bullet_list": "bullets",
    "ordered_list": "steps",
    "table": "table",
    "html_block": "markup",
    "hr": "break",
}
_TAG = re.compile(r"^([ \t]*)<(?!!--)", re.MULTILINE)
# On a line of its own, it would otherwise go on with the paragraph or the item above it.
_CLOSING_TAG = re.compile(r"^</[\w-]+>[ \t]*$", re.MULTILINE)
# What a person means as a heading or a list, and Markdown does not.
_TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^\W\d])", re.MULTILINE)
_PASTED_BULLET = re.compile(r"^([ \t]*)[\u2022\u25e6\u25aa](?=[ \t])", re.MULTILINE)
_MARKDOWN_EXAMPLE = re.compile(r"[ \t]*```[ \t]*(?:markdown|md|mdc|mdx)[ \t]*")
_CODE_LINE = re.compile(r"[a-z_]\S*(?: \S+){0,3}?(?:\w\(| = )[^`]*[;{})\]]")


@frozen
class Block:
    """A top-level block. A heading has `level` and `words`, a list or a table has `items`."""

    kind: BlockKind
    lines: LineRange
    level: int = 0
    words: str = ""
    items: tuple[LineRange, ...] = ()


@frozen
class Fence:
    """A fenced code block at any depth. `opening` and `closing` are lines that would fence it."""

    lines: LineRange
    opening: str
    closing: str
    closed: bool


@frozen
class Outline:
    blocks: tuple[Block, ...]
    fences: tuple[Fence, ...]


def outline(text: str) -> Outline:
    # An HTML block runs to the next blank line, and would hide a heading below `<rules>`.
    # The parser would also end a line at a carriage return, and so number the lines differently.
    plain = _TAG.sub(r"\1x", _CLOSING_TAG.sub("<!-- -->", text)).replace("\r", " ")
    plain = _PASTED_BULLET.sub(r"\1-", _TIGHT_HEADING.sub(r"\1 ", plain))
    lines = _without_inner_fences(plain.split("\n"))
    tree = SyntaxTreeNode(_PARSER.parse("\n".join(lines)))
    written = text.split("\n")
    fences = [_fence(node, written) for node in tree.walk() if node.type == "fence"]
    return Outline(tuple(_block(node, written) for node in tree.children), tuple(fences))


def _without_inner_fences(lines: list[str]) -> list[str]:
    """People nest code in a ```markdown example, whose first inner fence would end it."""
    result, inner, depth = list(lines), list[int](), 0
    for at, line in enumerate(lines):
        if not depth:
            inner, depth = [], 1 if _MARKDOWN_EXAMPLE.fullmatch(line) else 0
        elif line.lstrip().startswith("```"):
            depth += 1 if line.strip(" \t`") else -1
            if depth:
                inner.append(at)
            else:
                for number in inner:
                    result[number] = lines[number].replace("`", "x")
    return result


def _range(node: SyntaxTreeNode, lines: list[str]) -> LineRange:
    start, end = node.map or (0, 0)
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    return start, end


def _block(node: SyntaxTreeNode, lines: list[str]) -> Block:
    kind, (start, end) = _KINDS.get(node.type, "text"), _range(node, lines)
    if kind == "heading":
        # Code that lost its fence: `# a comment`, and a statement right below it.
        if start and node.markup == "#" and _CODE_LINE.fullmatch("".join(lines[end : end + 1])):
            return Block("code", (start, end))
        words = " ".join(node.children[0].content.split())
        return Block(kind, (start, end), int(node.tag[1]), words)
    if kind == "table":
        rows = [(row, row + 1) for row in range(start + 2, end)]
        return Block(kind, (start, end), items=tuple(rows))
    items = [_range(child, lines) for child in node.children if child.type == "list_item"]
    return Block(kind, (start, end), items=tuple(items))


def _fence(node: SyntaxTreeNode, lines: list[str]) -> Fence:
    start, end = _range(node, lines)
    margin = re.sub(r"[^>\t]", " ", lines[start].partition(node.markup)[0])[:40]
    last = lines[end - 1].strip(" \t>")
    closed = end > start + 1 and last.startswith(node.markup) and not last.strip(node.markup[0])
    language = "".join(node.info.split()[:1])[:20]
    mark = margin + node.markup[:40]
    return Fence((start, end), mark + language, mark, closed)
