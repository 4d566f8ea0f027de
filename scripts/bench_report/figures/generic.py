"""A figure for any experiment, from its axes alone."""

from collections.abc import Iterable, Iterator

from bench_report import words
from bench_report.figures.model import Figure, LinePlot, Reading, RowPlot, Scale
from bench_report.figures.plots import along, line_plot, row_plot
from bench_report.figures.readings import (
    Points,
    by_machine,
    flat,
    read_all,
    shared_unit,
    split_by,
    stored_ratios,
)
from bench_report.figures.titles import across, exactly, pairing_remark, unit_name
from bench_report.result import Point, distinct
from bench_report.rule_experiments import UNKNOWN, WORDINGS, Axis, worded

MODELS = "models"  # the section of the experiments that stand in for a part of Go

_MOST_SERIES = 6


def figures(experiment: str, points: Points, comparing: bool) -> Iterator[Figure]:
    wording = WORDINGS.get(experiment, UNKNOWN)
    for own in split_by(points, lambda point: repr(_numeric_axes(point))).values():
        unit = shared_unit(own, comparing)
        readings = read_all(own, unit)
        names = distinct(name for point in flat(own) for name in point.axes)
        values = {name: distinct(p.axes.get(name, "") for p in flat(own)) for name in names}
        first = readings[0].point
        x = max(_numeric_axes(first), key=lambda name: len(values[name]), default="")
        costs = [r.estimate.value for r in readings]
        y = Scale(f"{unit_name(unit)} per {wording.operation}", log=max(costs) > 20 * min(costs))
        model = first.tags.get("model_of")
        subject = f"A C++ model of {model}" if model else words.sentence(words.spaced(experiment))
        plot: LinePlot | RowPlot
        if x and len(values[x]) > 2:
            plot = _lines(readings, comparing, x, y, values)
        else:
            plot = _rows(readings, comparing, y)
        yield Figure(
            experiment,
            _paired_title(readings, wording.operation, comparing)
            or _range_title(readings, unit, comparing),
            wording.subject or subject,
            wording.summary,
            plot,
            readings,
            pairing_remark(readings),
            section=MODELS if model else "",
        )


def _numeric_axes(point: Point) -> list[str]:
    return [name for name, value in point.axes.items() if isinstance(value, int)]


def _setting(point: Point, axes: Iterable[Axis]) -> str:
    return words.axis_values(worded(point.experiment, axes))


def _rows(readings: list[Reading], comparing: bool, scale: Scale) -> RowPlot:
    """Words name the rows, and numbers the groups of rows."""

    def named(reading: Reading) -> str:
        return _setting(reading.point, reading.point.other_axes(*_numeric_axes(reading.point)))

    def numbers(reading: Reading) -> str:
        axes = reading.point.axes
        return words.axis_values((name, axes[name]) for name in _numeric_axes(reading.point))

    if len(set(map(named, readings))) < 2:
        return row_plot(readings, comparing, scale, lambda r: words.joined(named(r), numbers(r)))
    return row_plot(readings, comparing, scale, named, heading=numbers)


def _paired_title(readings: list[Reading], operation: str, comparing: bool) -> str:
    """The pair that a finding quotes, else the one that differs most."""
    ratios = stored_ratios(readings)
    if not ratios:
        return ""
    quoted = {name for run in by_machine(ratios) for name in run.quoted}
    run, point, *_ = max(
        ratios, key=lambda r: (r.point.name in quoted, max(r.estimate.value, 1 / r.estimate.value))
    )
    own, base = point.axes.items(), (run.baseline_of(point) or point).axes.items()
    same_pair = {r.run: exactly(r) for r in ratios if r.point.name == point.name}
    amount = across(same_pair, comparing, words.gain)

    def phrase(axes: Iterable[Axis]) -> str:
        """A word that we have no phrase for stands in quotes."""
        texts = ((_setting(point, [axis]), axis) for axis in axes)
        return ", ".join(
            f"“{text}”" if isinstance(axis[1], str) and text == words.axis_value(*axis) else text
            for text, axis in texts
        )

    setting = phrase(axis for axis in own if axis in base)
    candidate = phrase(axis for axis in own if axis not in base) or point.name
    baseline = phrase(axis for axis in base if axis not in own) or "its baseline"
    if [name for name, value in own if (name, value) in base] == ["form"]:
        return f"Per {operation}, from {baseline} to {candidate}, {setting} gets {amount}"
    opening = words.joined(f"Against {baseline}", setting and f"for {setting}")
    return f"{opening}, {candidate} is {amount}"


def _range_title(readings: list[Reading], unit: str, comparing: bool) -> str:
    ordered = sorted(readings, key=lambda r: r.estimate.value)

    def case(reading: Reading) -> str:
        machine = reading.run.brief if comparing else ""
        caveat = exactly(reading).caveat
        setting = words.joined(_setting(reading.point, reading.point.axes.items()), machine, caveat)
        cost = f"{words.number(reading.estimate.value)} {unit}"
        return f"{cost} ({setting})" if setting else cost

    extremes = distinct([case(ordered[0]), case(ordered[-1])])
    start = "from " if len(extremes) > 1 else ""
    return f"An operation takes {start}{' to '.join(extremes)}"


def _lines(
    readings: list[Reading], comparing: bool, x: str, y: Scale, values: dict[str, list[int | str]]
) -> LinePlot:
    choices = [name for name in values if name != x and 1 < len(values[name]) <= _MOST_SERIES]
    by = max(choices, key=lambda n: (isinstance(values[n][0], str), len(values[n])), default="")
    numbers = sorted(map(int, values[x]))
    log = numbers[0] > 0 and numbers[-1] >= 3 * numbers[len(numbers) // 2]
    in_bytes = words.is_in_bytes(x)
    label = words.sentence(words.spaced(x)) + (
        " in bytes" if in_bytes and not x.endswith("bytes") else ""
    )
    return line_plot(
        readings,
        comparing,
        Scale(label, "number" if not log else "bytes" if in_bytes else "count", log),
        y,
        along(x),
        lambda r: _setting(r.point, r.point.other_axes(x, by)),
        lambda r: _setting(r.point, [(by, r.point.axes.get(by, "default"))]) if by else "",
    )
