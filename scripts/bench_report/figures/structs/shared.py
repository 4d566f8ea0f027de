"""What the figures of a struct share."""

from bench_report import words
from bench_report.figures import looks
from bench_report.figures.common import (
    by_machine,
    cache_levels,
    in_level,
)
from bench_report.figures.model import LinePlot, Panel, Reading, RowPlot, Scale, Series
from bench_report.result import Point, distinct, group

AXES = ("type", "pattern", "count", "variant")
EDGES = "Cache edges are where the declared layout's working set fills each cache."

_COUNT = Scale("Elements", "count", log=True)


def variant_of(reading: Reading) -> str:
    return str(reading.point.axes["variant"])


def count_of(reading: Reading) -> int:
    return reading.point.number("count")


def setting_of(point: Point) -> str:
    others = words.axis_values(point.other_axes(*AXES, "shift"))
    return words.joined(str(point.axes["pattern"]), others)


def workload_of(reading: Reading) -> str:
    return setting_of(reading.point)


def elements_of(reading: Reading) -> str:
    return f"{words.count(count_of(reading))} element{'s' * (count_of(reading) != 1)}"


def level_of(reading: Reading) -> str:
    return reading.point.level or elements_of(reading)


def declared_of(readings: list[Reading]) -> list[Reading]:
    return [reading for reading in readings if variant_of(reading) == "declared"]


def is_sweep(readings: list[Reading]) -> bool:
    return len(set(map(count_of, readings))) > 2


def count_plot(
    readings: list[Reading], declared: list[Reading], y: Scale, comparing: bool
) -> LinePlot:
    """A panel for each workload. A comparison has one for each variant, with a line a machine."""
    panels = []
    for title, own in group(readings, variant_of if comparing else workload_of).items():
        series = []
        for (run, variant), line in group(own, lambda r: (r.run, variant_of(r))).items():
            look = looks.of_variant(variant)
            if comparing:
                look = looks.of_machine(run)._replace(colour=look.colour)
            marks = [r.at(count_of(r), f"{count_of(r):,}") for r in line]
            series.append(Series(run.label if comparing else variant, look, marks))
        panel = Panel(title, series, y)
        largest = {r.run: r for r in declared if workload_of(r) == workload_of(own[0])}
        for run in sorted(largest, key=lambda run: run.index):
            each = largest[run].point.working_set_bytes / max(count_of(largest[run]), 1)
            if "threads" not in largest[run].point.axes:
                panel.levels += cache_levels(run, comparing, each)
        panels.append(panel)
    if comparing:
        runs = by_machine(readings)
        legend = [(run.label, looks.of_machine(run)._replace(colour="")) for run in runs]
    else:
        variants = sorted(distinct(map(variant_of, readings)), key=looks.variant_order)
        legend = [(variant, looks.of_variant(variant)) for variant in variants]
    return LinePlot(_COUNT, y.label, panels, legend, share_y=comparing)


def coloured(plot: RowPlot) -> RowPlot:
    """Rows keep their variant's colour, which leaves the markers to tell machines apart."""
    plot.colours = {row: looks.of_variant(label).colour for row, label in enumerate(plot.rows)}
    plot.legend = [(label, look._replace(colour="")) for label, look in plot.legend]
    return plot


def at_largest(readings: list[Reading]) -> list[Reading]:
    """The first workload, at each machine's largest count."""
    first = [r for r in readings if workload_of(r) == workload_of(readings[0])]
    largest = {run: max(map(count_of, own)) for run, own in by_machine(first).items()}
    return [r for r in first if count_of(r) == largest[r.run]]


def place_of(readings: list[Reading]) -> str:
    levels = distinct(r.point.level for r in readings)
    if len(levels) == 1 and levels[0]:
        return in_level(levels[0])
    return f"at {words.span(map(count_of, readings), words.count)} elements"
