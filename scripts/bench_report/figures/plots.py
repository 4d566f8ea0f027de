"""Arranges readings as curves or as rows."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from bench_report import words
from bench_report.figures import looks
from bench_report.figures.model import (
    Levels,
    LinePlot,
    Look,
    Mark,
    Panel,
    Reading,
    RowPlot,
    Scale,
    Series,
    marks_in,
)
from bench_report.figures.readings import by_machine
from bench_report.result import Run, distinct, group


def cache_levels(run: Run, comparing: bool, bytes_per_x: float = 1) -> list[Levels]:
    if not run.caches or bytes_per_x <= 0:
        return []
    look = looks.of_machine(run)
    ends = [(cache.name, cache.size / bytes_per_x) for cache in run.caches]
    return [Levels(look if comparing else look._replace(colour="", marker=""), ends)]


def curve(line: Iterable[Reading], x: Scale, place: Callable[[Reading], int]) -> list[Mark]:
    """Anything can happen between sizes far apart in different levels, so no line joins them."""
    ordered = sorted(line, key=place)
    gaps = {
        place(high)
        for low, high in pairwise(ordered)
        if x.log and place(high) > 2 * place(low) and high.point.level != low.point.level
    }
    return [
        r.at(place(r), _x_text(x, place(r)))._replace(after_gap=place(r) in gaps) for r in ordered
    ]


def line_plot(
    readings: Sequence[Reading],
    comparing: bool,
    x: Scale,
    y: Scale,
    place: Callable[[Reading], int],
    panel: Callable[[Reading], str],
    series: Callable[[Reading], str],
) -> LinePlot:
    """Readings against one axis. In a comparison machines take the colours."""
    curves = {
        title: {
            key: curve(own, x, place)
            for key, own in group(in_panel, lambda r: (r.run, series(r))).items()
        }
        for title, in_panel in group(readings, panel).items()
    }
    of_series = {name: looks.nth(i) for i, name in enumerate(distinct(map(series, readings)))}
    broken = any(m.after_gap for own in curves.values() for marks in own.values() for m in marks)

    def look(machine: Look, name: Look) -> Look:
        if not comparing:
            return name
        if len(of_series) == 1:
            return machine
        # A point alone between gaps has no dashes to tell its series by.
        return (
            machine._replace(marker=name.marker) if broken else machine._replace(dashes=name.dashes)
        )

    panels = [
        Panel(
            title,
            [
                Series(
                    words.joined(run.label * comparing, name),
                    look(looks.of_machine(run), of_series[name]),
                    marks,
                )
                for (run, name), marks in own.items()
            ],
            y,
        )
        for title, own in curves.items()
    ]
    bare = Look("", "")
    machines = looks.legend_of(by_machine(readings)) if comparing else []
    legend = [(label, look(own, bare)) for label, own in machines]
    if len(of_series) > 1 or not comparing:
        legend += [(name, look(bare, own)) for name, own in of_series.items() if name]
    return LinePlot(x, y.label, panels, legend, share_y=True)


def along(axis: str) -> Callable[[Reading], int]:
    return lambda reading: reading.point.number(axis)


def mark_multiples(plot: LinePlot) -> LinePlot:
    """Puts the ticks of an axis of bytes where alignment changes: the roundest in binary first."""
    xs = [int(mark.x) for mark in marks_in(*plot.panels)]
    low, high = min(xs), max(xs)
    step = 1 << max((high - low).bit_length() - 2, 0)
    values = sorted(range(low + -low % step, high + 1, step), key=lambda x: -(x & -x or 2 * high))
    for panel in plot.panels:
        panel.ticks = [(float(x), str(x)) for x in values]
    return plot


def _x_text(scale: Scale, value: int) -> str:
    return words.exact_size(value) if scale.kind == "bytes" else f"{value:,}"


def row_plot(
    readings: list[Reading],
    comparing: bool,
    scale: Scale,
    row: Callable[[Reading], str],
    column: Callable[[Reading], str] = lambda _: "",
    heading: Callable[[Reading], str] = lambda _: "",
) -> RowPlot:
    """A row for each `row` under its `heading`, in a panel for each `column`."""
    labels: list[str] = []
    headings = set()
    places = {}
    for title, under in group(readings, heading).items():
        if title:
            headings.add(len(labels))
            labels.append(title)
        for label in distinct(map(row, under)):
            places[title, label] = len(labels)
            labels.append(label)
    panels = []
    for title, in_panel in group(readings, column).items():
        series = [
            Series(
                run.label if comparing else "",
                looks.of_machine(run),
                [r.at(places[heading(r), row(r)], words.joined(heading(r), row(r))) for r in own],
            )
            for run, own in by_machine(in_panel).items()
        ]
        panels.append(Panel(title, series, scale))
    legend = looks.legend_of(by_machine(readings)) if comparing else []
    return RowPlot(labels, headings, panels, scale.label, legend)
