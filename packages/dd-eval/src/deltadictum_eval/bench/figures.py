"""A measured figure with its target, and a table of them."""

from collections.abc import Sequence

from attrs import frozen

from deltadictum_core.api import output
from deltadictum_core.api.system import count


@frozen
class Figure:
    part: str
    case: str
    measure: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool | None:
        """None where there is no target."""
        if self.at_most is not None:
            return self.value <= self.at_most
        return None if self.at_least is None else self.value >= self.at_least


def print_figures(figures: Sequence[Figure]) -> None:
    """A table for each part, with a row for each case and a column for each measure."""
    for part in dict.fromkeys(figure.part for figure in figures):
        cells = {(it.case, it.measure): _cell(it) for it in figures if it.part == part}
        cases, measures = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        rows = [[case, *(cells.get((case, it), "-") for it in measures)] for case in cases]
        output.say()
        output.print_table(rows, [part, *measures])
    verdicts = [figure.met for figure in figures if figure.met is not None]
    missed = "" if all(verdicts) else " A miss is marked !"
    output.say(f"\n{sum(verdicts)} of {count(len(verdicts), 'target')} met.{missed}")


def _cell(figure: Figure) -> output.Part:
    places = 0 if figure.value >= 100 or isinstance(figure.value, int) else 2
    value = f"{figure.value:,.{places}f}"
    if figure.met is None:
        return value
    sign, target = (">=", figure.at_least) if figure.at_most is None else ("<=", figure.at_most)
    text = f"{value} ({sign} {target:,g})"
    return (text, "green") if figure.met else (f"{text} !", "bold red")
