"""One row of the import's report."""

from attrs import Factory, define


@define
class Outcome:
    """What became of one file. `effects` counts its sections by what happened to each."""

    path: str
    why_not: str = ""
    broken: bool = False
    effects: dict[str, int] = Factory(dict)
    topics: list[str] = Factory(list)
    candidates: int = 0
    tokens: int = 0
    unmatched: tuple[str, ...] = ()
    removed: bool = False
    kept_because: str = ""
