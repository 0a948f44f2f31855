"""Searching a tool's output by the shape of its lines.

In a line's shape every number is `0` or, if it is anything else, `1`, and white space is one
space. A pattern is a whole shape with `*` for any text: `1 failed*` fits "12 failed in 3s" and
not "0 failed". This spares the hook the import of `re`, which costs more than all the rest.
"""

_MAX_END = 100_000
_MAX_LINE = 500
_NUMBERS = bytes.maketrans(b"23456789", b"11111111")


class Output:
    __slots__ = ("found", "lines", "shapes", "text")

    def __init__(self, output: str) -> None:
        if len(output) > 2 * _MAX_END:
            output = output[:_MAX_END] + "\n" + output[-_MAX_END:]
        lines = [line[:_MAX_LINE].strip() for line in _without_colour(output).splitlines()]
        self.lines = [_without_prefix(line) for line in lines if line]
        self.text = _shape("\n".join(self.lines))
        self.shapes = self.text.split("\n")
        self.found: dict[str, list[int]] = {}

    def find(self, patterns: str) -> list[int]:
        """The lines that fit any of the `|`-separated patterns, those of the first one first."""
        if patterns not in self.found:
            self.found[patterns] = self._search(patterns)
        return list(self.found[patterns])

    def _search(self, patterns: str) -> list[int]:
        found: list[int] = []
        for pattern in patterns.split("|"):
            pieces = pattern.split("*")
            if pattern and (longest := max(pieces, key=len)) in self.text:
                shapes = enumerate(self.shapes)
                found += [at for at, shape in shapes if longest in shape and _fits(shape, pieces)]
        return found


def has_phrase(text: str, phrases: str) -> bool:
    """Whether `text` holds one of the `|`-separated plain phrases, which are in lower case."""
    lowered = text.lower()
    return any(phrase in lowered for phrase in phrases.split("|"))


def _fits(shape: str, pieces: list[str]) -> bool:
    if len(pieces) == 1:
        return shape == pieces[0]
    if not shape.startswith(pieces[0]):
        return False
    at = len(pieces[0])
    for piece in pieces[1:-1]:
        if (at := shape.find(piece, at)) < 0:
            return False
        at += len(piece)
    return shape.endswith(pieces[-1], at)


def _shape(text: str) -> str:
    text = text.replace("10.00/10", "full marks")  # The one number whose value matters.
    shape = text.encode("utf-8", "replace").translate(_NUMBERS).replace(b"\t", b" ")
    for long, short in ((b"00", b"0"), (b"10", b"1"), (b"01", b"1"), (b"11", b"1"), (b"  ", b" ")):
        while long in shape:
            shape = shape.replace(long, short)
    return shape.decode()


def _without_colour(text: str) -> str:
    first, *rest = text.split("\x1b")
    plain = [
        piece[1:].lstrip("0123456789;:?")[1:] if piece[:1] == "[" else piece.removeprefix("(B")
        for piece in rest
    ]
    return "".join([first, *plain])


def _without_prefix(line: str) -> str:
    """Task runners put a label before each line: `web:test: `, `web test: ` or `[test] `."""
    labels = (":test: ", ":build: ", ":lint: ", " test: ", " build: ", " lint: ")
    for label in labels if ": " in line else ():
        name, found, rest = line.partition(label)
        if found and " " not in name and name.islower():
            return rest.strip()
    if line.startswith(("[test] ", "[lint] ", "[build] ")):
        return line.partition(" ")[2].strip()
    return line
