"""What every format gives."""

from attrs import frozen


@frozen
class Unexpressed:
    """A part of a memory that the format cannot say, and what happens instead."""

    topic: str
    what: str
    effect: str


@frozen
class Export:
    """`files` maps each path, as seen from the project's root, to its text."""

    files: dict[str, str]
    unexpressed: tuple[Unexpressed, ...] = ()
