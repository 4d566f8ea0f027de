"""A figure for any experiment, from its axes alone."""

from collections.abc import Callable, Iterator

from bench_report import words
from bench_report.figures import looks
from bench_report.figures.common import (
    Points,
    along,
    exactly,
    flat,
    line_plot,
    read_all,
    shared_unit,
    split_by,
    unit_name,
)
from bench_report.figures.model import Figure, LinePlot, Panel, Reading, RowPlot, Scale, Series
from bench_report.result import distinct, group

_MOST_SERIES = 6


def figures(experiment: str, points: Points, comparing: bool) -> Iterator[Figure]:
    def shape(axes: dict[str, int | str]) -> str:
        return " ".join(name for name, value in axes.items() if isinstance(value, int))

    for own in split_by(points, lambda point: shape(point.axes)).values():
        unit = shared_unit(own, comparing)
        readings = read_all(own, unit)
        names = distinct(name for point in flat(own) for name in point.axes)
        values = {name: distinct(p.axes.get(name, "") for p in flat(own)) for name in names}
        x = max(shape(readings[0].point.axes).split(), key=lambda n: len(values[n]), default="")
        costs = [r.estimate.value for r in readings]
        y = Scale(f"{unit_name(unit)} per operation", log=max(costs) > 20 * min(costs))
        subject = words.sentence(words.spaced(experiment))
        plot: LinePlot | RowPlot
        if x and len(values[x]) > 2:
            subject += f" against {words.spaced(x)}"
            plot = _lines(readings, comparing, x, y, values)
        else:
            plot = row_plot(
                readings, comparing, y, lambda r: words.axis_values(r.point.axes.items())
            )
        yield Figure(
            experiment,
            _title(experiment, readings, unit, comparing),
            subject,
            "The cost of one operation at each setting; lower is better.",
            plot,
            readings,
        )


def _title(experiment: str, readings: list[Reading], unit: str, comparing: bool) -> str:
    ordered = sorted(readings, key=lambda r: r.estimate.value)

    def case(reading: Reading) -> str:
        machine = words.shortened(reading.run.label) if comparing else ""
        doubt = exactly(reading).doubt
        setting = words.joined(words.axis_values(reading.point.axes.items()), machine, doubt)
        cost = f"{words.number(reading.estimate.value)} {unit}"
        return f"{cost} ({setting})" if setting else cost

    extremes = distinct([case(ordered[0]), case(ordered[-1])])
    start = "from " if len(extremes) > 1 else ""
    return f"{words.sentence(words.spaced(experiment))}: {start}{' to '.join(extremes)}"


def _lines(
    readings: list[Reading], comparing: bool, x: str, y: Scale, values: dict[str, list[int | str]]
) -> LinePlot:
    choices = [name for name in values if name != x and 1 < len(values[name]) <= _MOST_SERIES]
    by = max(choices, key=lambda n: (isinstance(values[n][0], str), len(values[n])), default="")
    numbers = sorted(map(int, values[x]))
    log = numbers[0] > 0 and numbers[-1] >= 3 * numbers[len(numbers) // 2]
    in_bytes = words.is_in_bytes(x)
    label = words.sentence(words.spaced(x)) + (" in bytes" if in_bytes and x != "bytes" else "")
    return line_plot(
        readings,
        comparing,
        Scale(label, "number" if not log else "bytes" if in_bytes else "count", log),
        y,
        along(x),
        lambda r: words.axis_values(r.point.other_axes(x, by)),
        lambda r: words.axis_value(by, r.point.axes.get(by, "default")) if by else "",
    )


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
            for run, own in group(in_panel, lambda r: r.run).items()
        ]
        panels.append(Panel(title, series, scale))
    runs = sorted(distinct(r.run for r in readings), key=lambda run: run.index)
    legend = [(run.label, looks.of_machine(run)) for run in runs if comparing]
    return RowPlot(labels, headings, panels, scale.label, legend)
