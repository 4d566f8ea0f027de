"""The spread of speeds over one struct's field orders."""

import math
from collections.abc import Iterator
from functools import partial

from bench_report import words
from bench_report.figures import looks
from bench_report.figures.model import Figure, LinePlot, Look, Panel, Reading, Scale, Series
from bench_report.figures.readings import Points, by_machine, read_all, read_ratio, split_by
from bench_report.figures.structs.shared import (
    SPEED_UP,
    as_speed_up,
    count_of,
    level_and_count,
    place_of,
)
from bench_report.figures.titles import Typical
from bench_report.result import Estimate, distinct, group, level_order
from bench_report.table import Cell, Table

AXES = ("type", "pattern", "count", "order")

_MARKED = {
    "declared": Look("", "o", size=1.5),
    "largest_first": Look("#D55E00", "^", size=1.7),
    "smallest": Look("#0072B2", "s", size=1.5),
    "hot_first": Look("#009E73", "D", size=1.5),
    "model_best": Look("#AA3377", "*", size=1.5),
    "model_worst": Look("#E69F00", "v", size=1.5),
}
_LABELS = {"model_best": "fewest lines (model_best)", "model_worst": "most lines (model_worst)"}
_ALL = Look("#8C959F", "")
_RANK = Scale("Percentile of the orders, from slowest to fastest")


def _order(reading: Reading) -> str:
    return str(reading.point.axes["order"])


def _case(reading: Reading) -> tuple[object, ...]:
    return reading.run, reading.point.other_axes("order")


def _speed_ups(costs: list[Reading]) -> list[Reading]:
    """Each at the level of the declared order, which is among them at exactly 1."""
    speed_ups = []
    for own in group(costs, _case).values():
        for base in (r for r in own if _order(r) == "declared"):
            one = Estimate(1, source=base.point.cost.source)
            speed_ups.append(base._replace(metric="speed_up", estimate=one))
            ratios = (read_ratio(r.run, r.point, base.point) for r in own if r is not base)
            speed_ups += [as_speed_up(r).in_level(base.point.level) for r in ratios if r]
    return speed_ups


def _ranked(own: list[Reading], comparing: bool) -> list[Series]:
    run = own[0].run
    ordered = sorted(own, key=lambda r: r.estimate.value)
    marks = [r.at(100 * i / max(len(own) - 1, 1), _order(r)) for i, r in enumerate(ordered)]
    look = looks.of_machine(run)._replace(marker="") if comparing else _ALL
    series = [Series(run.label if comparing else "", look, marks)]
    for mark in marks:
        if marked := _MARKED.get(mark.label):
            series.append(
                Series(
                    mark.label, marked._replace(colour=look.colour) if comparing else marked, [mark]
                )
            )
    return series


def _title(speed_ups: list[Reading], comparing: bool) -> str:
    """From the findings, which compare two orders that were named before the timing."""
    drawn = {(r.run, r.point.name): r for r in speed_ups}
    spreads = [
        (finding, finding.ratio, best)
        for run in by_machine(speed_ups)
        for finding in run.findings.values()
        if finding.ratio
        and (best := drawn.get((run, finding.candidate)))
        and _order(best) == "model_best"
    ]
    faster = [spread for spread in spreads if spread[0].verdict == "faster"]
    if not faster:
        return "the order with the fewest cache lines is not shown to be faster" * bool(spreads)
    finding, ratio, best = min(faster, key=lambda spread: spread[1].ends[1])
    noisy = best.run.state_of(finding) != "stable"
    gain = Typical(ratio.value, "noisy" * noisy).text(words.gain)
    return (
        f"the order with the fewest cache lines is {gain} than the one with the most, for "
        f"{best.point.axes['pattern']} {place_of([best])}" + f" on {best.run.brief}" * comparing
    )


def _table(title: str, own: list[Reading]) -> Table:
    ordered = sorted(own, key=lambda r: -r.estimate.value)
    rows = [
        [
            Cell(f"{place} of {len(own)}"),
            Cell(_order(r)),
            Cell(words.times(r.estimate.value), words.interval(r.estimate)),
            Cell(r.point.tags.get("bytes", "")),
            Cell(r.point.tags.get("fields", "")),
        ]
        for place, r in enumerate(ordered, 1)
        if _order(r) in _MARKED or place in (1, len(own))
    ]
    return Table(title, ["Rank", "Order", "Speed-up", "Bytes", "Fields"], rows)


def figures(experiment: str, points: Points, comparing: bool) -> Iterator[Figure]:
    def panel(reading: Reading, by_level: bool) -> str:
        level, pattern = reading.point.level, str(reading.point.axes["pattern"])
        place = level if level and (comparing or by_level) else level_and_count(reading)
        return words.joined(pattern, place, words.axis_values(reading.point.other_axes(*AXES)))

    for name, of_type in split_by(points, lambda point: str(point.axes["type"])).items():
        readings = _speed_ups(read_all(of_type, "ns"))
        if not readings:
            continue
        readings.sort(key=lambda r: (level_order(r.point.level), count_of(r)))
        readings.sort(key=lambda r: str(r.point.axes["pattern"]), reverse=True)
        panels, tables = [], []
        counts = distinct((r.point.level, count_of(r)) for r in readings)
        by_level = len(dict(counts)) == len(counts)
        for title, in_panel in group(readings, partial(panel, by_level=by_level)).items():
            cases = group(in_panel, _case).values()
            panels.append(
                Panel(title, [s for own in cases for s in _ranked(own, comparing)], SPEED_UP)
            )
            tables += [
                _table(words.joined(own[0].run.label * comparing, title), own) for own in cases
            ]
        legend = [
            (run.label, looks.of_machine(run)._replace(marker="")) for run in by_machine(readings)
        ]
        legend = legend if comparing else [("all measured", _ALL)]
        seen = set(map(_order, readings))
        legend += [
            (_LABELS.get(order, order), look._replace(colour="") if comparing else look)
            for order, look in _MARKED.items()
            if order in seen
        ]
        short = words.shortened(name)
        orders = words.counted(len(seen), "field order")
        subject = f"{short}: speed-up of {orders} over the declared one"
        title = _title(readings, comparing)
        columns = math.ceil(len(panels) / len({r.point.axes["pattern"] for r in readings}))
        yield Figure(
            f"{experiment} {name[:48]}",
            f"{short}: {title}" if title else subject,
            subject,
            "Every order runs the same instructions, so only the addresses differ. A flat curve "
            "means that the order does not matter there. That loop is not the plain or the tuned "
            "one, so a struct's other figures may give one order another speed-up.",
            LinePlot(_RANK, SPEED_UP.label, panels, legend, share_y=True, columns=columns),
            readings,
            "Dotted lines lead from the named orders to their points."
            + f" Elements: {words.listing(words.count(n) for _, n in counts)}." * (not comparing),
            tables,
        )
