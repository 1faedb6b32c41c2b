"""Draws recall against false alarms."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter


def draw(curves: dict[str, list[tuple[float, float]]], kinds: dict[str, Any], path: Path) -> None:
    """Marks each curve where the policy stands. The file's ending chooses the format."""
    figure = Figure(figsize=(6.4, 4.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    for kind, points in curves.items():
        (line,) = axes.step(*zip(*points, strict=True), where="post", label=kind)
        axes.plot(kinds[kind]["false_alarms"]["rate"], kinds[kind]["recall"]["rate"], "o", color=line.get_color())
    axes.set_xscale("symlog", linthresh=0.001)
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="Benign rows flagged", ylabel="Recall", title="Dots: this policy")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path)
