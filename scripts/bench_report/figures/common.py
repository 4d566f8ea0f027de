"""What the figures of all experiments share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from bench_report import words
from bench_report.figures import looks
from bench_report.figures.model import Levels, LinePlot, Panel, Reading, Scale, Series
from bench_report.result import Estimate, Point, Run, distinct, group

# The points of one experiment, for each run that has any.
Points = dict[Run, list[Point]]

# Ratios this close to 1 count as no difference, as in the stored verdicts.
INDIFFERENCE = 0.02

METRIC_NAMES = {
    "ns": "time",
    "bytes_per_second": "bandwidth",
    "gb_per_second": "bandwidth",
    "l1d_miss": "L1 misses",
    "l2_miss": "L2 misses",
    "llc_miss": "last-level misses",
    "dtlb_miss": "TLB misses",
    "split_load": "split loads",
    "split_store": "split stores",
    "ratio": "ratios",
    "speed_up": "speed-ups",
}


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, words.spaced(metric))


def read(run: Run, point: Point, metric: str) -> Reading:
    return Reading(run, point, metric, point.metrics[metric], point.state)


def read_all(points: Points, metric: str) -> list[Reading]:
    return [read(run, p, metric) for run, own in points.items() for p in own if metric in p.metrics]


def read_ratio(run: Run, point: Point, baseline: Point | None) -> Reading | None:
    """Cost over the baseline's: the stored paired ratio, else a quotient with no interval."""
    if baseline is None:
        return None
    unit = point.unit if point.unit == baseline.unit else "ns"
    cost, base = point.metrics[unit], baseline.metrics[unit]
    if point.versus and point.versus.baseline == baseline.name:
        ratio = point.versus.ratio
    elif cost.value > 0 and base.value > 0:
        ratio = Estimate(cost.value / base.value)
    else:
        return None
    state = baseline.state if "disturbed" in baseline.state or point.state == "stable" else ""
    return Reading(run, point, "ratio", ratio._replace(source=cost.source), state or point.state)


def split_by(points: Points, key: Callable[[Point], str]) -> dict[str, Points]:
    parts: dict[str, Points] = {}
    for run, own in points.items():
        for name, part in group(own, key).items():
            parts.setdefault(name, {})[run] = part
    return parts


def where(points: Points, wanted: Callable[[Point], bool]) -> Points:
    chosen = {run: [point for point in own if wanted(point)] for run, own in points.items()}
    return {run: own for run, own in chosen.items() if own}


def flat(points: Points) -> list[Point]:
    return [point for own in points.values() for point in own]


def shared_unit(points: Points, comparing: bool) -> str:
    """Nanoseconds only where they are the points' own unit, and one machine's."""
    return "cycles" if comparing or all(p.unit == "cycles" for p in flat(points)) else "ns"


def unit_name(unit: str) -> str:
    return "Nanoseconds" if unit == "ns" else "Cycles"


def cache_levels(run: Run, comparing: bool, bytes_per_x: float = 1) -> list[Levels]:
    if not run.caches or bytes_per_x <= 0:
        return []
    look = looks.of_machine(run)
    ends = [(cache.name, cache.size / bytes_per_x) for cache in run.caches]
    return [Levels(look if comparing else look._replace(colour="", marker=""), ends)]


class Typical(NamedTuple):
    """A figure for a title."""

    value: float
    stable: bool = True

    def text(self, write: Callable[[float], str] = words.times) -> str:
        return write(self.value) + ("" if self.stable else " (unstable)")


def steady(readings: Iterable[Reading]) -> list[Reading]:
    """The stable readings, or all where none is."""
    everything = list(readings)
    return [reading for reading in everything if reading.state == "stable"] or everything


def typical(readings: Iterable[Reading]) -> Typical:
    chosen = steady(readings)
    return Typical(median(r.estimate.value for r in chosen), chosen[0].state == "stable")


def across(
    values: Mapping[Run, Typical], comparing: bool, write: Callable[[float], str] = words.times
) -> str:
    """One figure, each machine's, or the extremes of many machines."""
    if not comparing:
        return next(iter(values.values())).text(write)
    named = {run: f"{v.text(write)} on {words.shortened(run.label)}" for run, v in values.items()}
    if len(values) <= 2:
        return words.listing(named.values())
    ordered = sorted(values, key=lambda run: values[run].value)
    return f"from {named[ordered[0]]} to {named[ordered[-1]]}"


def typical_by_run(readings: Iterable[Reading]) -> dict[Run, Typical]:
    return {run: typical(own) for run, own in group(readings, lambda r: r.run).items()}


def line_plot(
    readings: Sequence[Reading],
    comparing: bool,
    x: Scale,
    y: Scale,
    x_axis: str,
    panel: Callable[[Reading], str],
    series: Callable[[Reading], str],
) -> LinePlot:
    """Readings against one axis. In a comparison machines take the colours, series the dashes."""
    names = distinct(map(series, readings))
    panels = []
    for title, in_panel in group(readings, panel).items():
        lines = []
        for (run, name), own in group(in_panel, lambda r: (r.run, series(r))).items():
            look = looks.nth(names.index(name))
            if comparing:
                dashes = look.dashes if len(names) > 1 else looks.of_machine(run).dashes
                look = looks.of_machine(run)._replace(dashes=dashes)
            marks = [r.at(r.point.number(x_axis), x_text(x, r.point.number(x_axis))) for r in own]
            marks.sort(key=lambda mark: mark.x)
            lines.append(Series(words.joined(run.label if comparing else "", name), look, marks))
        panels.append(Panel(title, lines, y))
    legend = [(name, looks.nth(index)) for index, name in enumerate(names) if name]
    if comparing:
        runs = distinct(reading.run for reading in readings)
        machines = [(run.label, looks.of_machine(run)) for run in runs]
        if len(names) > 1:
            legend = [(name, look._replace(colour="", marker="")) for name, look in legend]
            legend[:0] = [(label, look._replace(dashes=())) for label, look in machines]
        else:
            legend = machines
    return LinePlot(x, y.label, panels, legend, share_y=True)


def x_text(scale: Scale, value: int) -> str:
    return words.size(value) if scale.kind == "bytes" and value % 512 == 0 else f"{value:,}"
