"""Numbers in words, for terminals, pages, editors and hooks alike."""


def count(number: int, noun: str, plural: str = "") -> str:
    """As in "1 memory" and "1,200 memories"."""
    ending = "es" if noun.endswith("ch") else "s"
    plural = plural or (f"{noun[:-1]}ies" if noun.endswith("ry") else noun + ending)
    return f"{number:,} {noun if number == 1 else plural}"


def some(names: list[str], most: int) -> str:
    """As in "a, b and 3 more"."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")
