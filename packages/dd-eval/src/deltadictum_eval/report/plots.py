"""Resolution by condition, and the paired differences, as a picture."""

import base64
import io
from collections.abc import Mapping

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deltadictum_eval.report.figures import Comparison, Estimate

_DD, _OTHER, _GRID = "#1d5fd1", "#5b6474", "#e2e5ea"
_DIFFERENCES = {
    "resolved": ("Difference in resolution, points", 100),
    "peak_context": ("Difference in peak context, tokens", 1),
}


def plot_address(comparison: Comparison, caption: str) -> str:
    """A `data:` address of an SVG picture, the same for the same figures."""
    picture = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "dd", "font.size": 9, "text.parse_math": False}):
        figure = _figure(comparison, caption)
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()


def _figure(comparison: Comparison, caption: str) -> Figure:
    lines = max(len(comparison.conditions), len(comparison.differences))
    figure = Figure(figsize=(11, 1.1 + 0.24 * lines), layout="constrained")
    figure.suptitle(caption, x=0.005, ha="left", color=_OTHER)
    first, *others = figure.subplots(1, 3, gridspec_kw={"wspace": 0.12})
    rates = {name: each.resolution for name, each in comparison.conditions.items()}
    _draw_intervals(first, "Runs resolved, %", rates, 100)
    first.set_xlim(-4, 104)
    for axes, (measure, (title, factor)) in zip(others, _DIFFERENCES.items(), strict=True):
        estimates = {
            f"{each.condition} - {each.baseline}": estimate
            for each in comparison.differences
            if (estimate := each.measures[measure])
        }
        axes.set_visible(bool(estimates))
        axes.axvline(0, color="black", linewidth=0.8)
        _draw_intervals(axes, title, estimates, factor)
        reach = max(*map(abs, axes.get_xlim()), 10)
        axes.set_xlim(-reach, reach)
    return figure


def _draw_intervals(axes: Axes, title: str, estimates: Mapping[str, Estimate], factor: int) -> None:
    for line, (name, estimate) in enumerate(estimates.items()):
        colour = _DD if name.startswith("dd") else _OTHER
        if estimate.low is not None and estimate.high is not None:
            axes.hlines(line, estimate.low * factor, estimate.high * factor, colour, linewidth=2)
        axes.plot(estimate.value * factor, line, "o", color=colour)
    axes.set_yticks(range(len(estimates)), list(estimates))
    axes.set_ylim(len(estimates) - 0.4, -0.6)
    axes.set_title(title, loc="left", fontweight="bold", fontsize=9)
    axes.locator_params(axis="x", nbins=6)
    axes.tick_params(length=0)
    axes.grid(axis="x", color=_GRID)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
