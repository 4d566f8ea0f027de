"""A struct's variants: against the element count, as speed-ups, and beside their causes."""

from collections.abc import Iterator

from bench_report import words
from bench_report.figures import byte_maps, generic, looks
from bench_report.figures.common import (
    Points,
    across,
    by_machine,
    cache_levels,
    exactly,
    flat,
    in_level,
    metric_name,
    read,
    read_all,
    read_ratio,
    representative,
    shared_unit,
    split_by,
    unit_name,
    where,
)
from bench_report.figures.model import Figure, LinePlot, Panel, Reading, RowPlot, Scale, Series
from bench_report.result import Point, Run, distinct, group

AXES = ("type", "pattern", "count", "variant")

_MOST_LANES = 54
_COUNT = Scale("Elements", "count", log=True)
_SPEED_UP = Scale("Speed-up over declared", "ratio", log=True)
_EDGES = "Cache edges are where the declared layout's working set fills each cache."


def _variant(reading: Reading) -> str:
    return str(reading.point.axes["variant"])


def _count(reading: Reading) -> int:
    return reading.point.number("count")


def _setting(point: Point) -> str:
    others = words.axis_values(point.other_axes(*AXES, "shift"))
    return words.joined(str(point.axes["pattern"]), others)


def _workload(reading: Reading) -> str:
    return _setting(reading.point)


def _level(reading: Reading) -> str:
    return reading.point.level or f"{words.count(_count(reading))} elements"


def figures(experiment: str, points: Points, comparing: bool) -> Iterator[Figure]:
    for name, of_type in split_by(points, lambda point: str(point.axes["type"])).items():
        made = list(byte_maps.figures(name, list(of_type), comparing))
        if unshifted := where(of_type, lambda point: "shift" not in point.axes):
            made += _type_figures(name, unshifted, comparing)
        if shifted := where(of_type, lambda point: "shift" in point.axes):
            made += _shift_figures(name, shifted, comparing)
        for figure in made:
            figure.name = f"struct {name[:48]} {figure.name}"
            figure.section = f"{experiment}/{name}"
            yield figure


def _type_figures(name: str, points: Points, comparing: bool) -> Iterator[Figure]:
    """Threads that write one element have no sweep of counts, so they get figures of their own."""
    arrays = where(points, lambda point: point.axes["pattern"] != "writers")
    if arrays:
        yield from _workload_figures(words.shortened(name), arrays, comparing)
    if writers := where(points, lambda point: point.axes["pattern"] == "writers"):
        for figure in _workload_figures(words.shortened(name), writers, comparing):
            if figure.name != "causes":
                figure.name = f"writers {figure.name}"
                yield figure


def _quoted_workloads(points: Points) -> list[str]:
    """Those that the stored findings speak of, a headline's first."""
    settings = {point.name: _setting(point) for point in flat(points)}
    quoted = [
        (not finding.headline, settings[finding.candidate])
        for run in points
        for finding in run.findings.values()
        if finding.candidate in settings
    ]
    return distinct(workload for _, workload in sorted(quoted, key=lambda entry: entry[0]))


def _workload_figures(name: str, points: Points, comparing: bool) -> Iterator[Figure]:
    unit = shared_unit(points, comparing)
    quoted = _quoted_workloads(points)
    workloads = distinct([*quoted, *map(_setting, flat(points))])
    costs = read_all(points, unit)
    costs.sort(
        key=lambda r: (workloads.index(_workload(r)), looks.variant_order(_variant(r)), _count(r))
    )
    declared = {(r.run, _workload(r), _count(r)): r for r in costs if _variant(r) == "declared"}
    speed_ups = []
    for cost in costs:
        base = declared.get((cost.run, _workload(cost), _count(cost)))
        if base and base is not cost and (ratio := read_ratio(cost.run, cost.point, base.point)):
            # Variants differ in size, so a count belongs to the level that holds the declared one.
            point = cost.point._replace(level=base.point.level)
            inverse = ratio.estimate.mapped(lambda value: 1 / value)
            speed_ups.append(Reading(cost.run, point, "speed_up", inverse, ratio.state))
    sweeps = len(set(map(_count, costs))) > 2
    curves = sweeps and not comparing
    leading = [r for r in speed_ups if _workload(r) in (quoted or workloads[:1])]
    for part in _in_figures(leading if curves else speed_ups):
        yield _level_figure(name, part, comparing, by_level=comparing or sweeps)
    if curves and speed_ups:
        yield Figure(
            "speed_up_by_count",
            _peak_title(name, speed_ups),
            f"{name}: speed-up over the declared order against the element count",
            "A peak marks counts at which a variant fits a cache that the declared order has left.",
            _lines(speed_ups, list(declared.values()), _SPEED_UP, comparing),
            speed_ups,
            _EDGES,
        )
    yield _cost_figure(name, costs, list(declared.values()), comparing, sweeps)
    yield from _cause_figure(name, costs, comparing)


def _in_figures(readings: list[Reading]) -> list[list[Reading]]:
    """Shares out the workloads, so that no figure of rows grows taller than a page."""
    workloads = list(group(readings, _workload).values())
    lanes = len({(r.run, _variant(r)) for r in readings})
    each = max(1, _MOST_LANES // max(lanes, 1))
    starts = range(0, len(workloads), each)
    return [[r for own in workloads[start : start + each] for r in own] for start in starts]


def _lines(readings: list[Reading], declared: list[Reading], y: Scale, comparing: bool) -> LinePlot:
    """A panel for each workload. A comparison has one for each variant, with a line a machine."""
    panels = []
    for title, own in group(readings, _variant if comparing else _workload).items():
        series = []
        for (run, variant), line in group(own, lambda r: (r.run, _variant(r))).items():
            look = looks.of_variant(variant)
            if comparing:
                look = looks.of_machine(run)._replace(colour=look.colour)
            marks = [r.at(_count(r), f"{_count(r):,}") for r in line]
            series.append(Series(run.label if comparing else variant, look, marks))
        panel = Panel(title, series, y)
        largest = {r.run: r for r in declared if _workload(r) == _workload(own[0])}
        for run in sorted(largest, key=lambda run: run.index):
            each = largest[run].point.working_set_bytes / max(_count(largest[run]), 1)
            if "threads" not in largest[run].point.axes:
                panel.levels += cache_levels(run, comparing, each)
        panels.append(panel)
    if comparing:
        runs = by_machine(readings)
        legend = [(run.label, looks.of_machine(run)._replace(colour="")) for run in runs]
    else:
        variants = sorted(distinct(map(_variant, readings)), key=looks.variant_order)
        legend = [(variant, looks.of_variant(variant)) for variant in variants]
    return LinePlot(_COUNT, y.label, panels, legend, share_y=comparing)


def _coloured(plot: RowPlot) -> RowPlot:
    """Rows keep their variant's colour, which leaves the markers to tell machines apart."""
    plot.colours = {row: looks.of_variant(label).colour for row, label in enumerate(plot.rows)}
    plot.legend = [(label, look._replace(colour="")) for label, look in plot.legend]
    return plot


def _one_for_each_level(speed_ups: list[Reading]) -> list[Reading]:
    chosen = []
    for own in group(speed_ups, lambda r: (r.run, _workload(r), _level(r))).values():
        count = representative(own, "count")
        chosen += [r for r in own if _count(r) == count]
    return chosen


def _level_figure(name: str, speed_ups: list[Reading], comparing: bool, by_level: bool) -> Figure:
    if by_level:
        speed_ups = _one_for_each_level(speed_ups)

    def column(reading: Reading) -> str:
        amount = f"{words.count(_count(reading))} elements"
        return _level(reading) if by_level else words.joined(amount, reading.point.level)

    plot = _coloured(generic.row_plot(speed_ups, comparing, _SPEED_UP, _variant, column, _workload))
    order = {column(r): (r.point.level == "DRAM", r.point.level, _count(r)) for r in speed_ups}
    plot.panels.sort(key=lambda panel: order[panel.title])
    plot.share_scale = True
    return Figure(
        "speed_up",
        _best_title(name, speed_ups, comparing),
        f"{name}: speed-up of each variant over the declared order",
        "Each variant against the declared order at the same element count, measured in pairs. "
        "Over 1× is faster.",
        plot,
        speed_ups,
        "Each level stands for one count, at which it holds the declared layout." * by_level,
    )


def _faster(speed_ups: list[Reading]) -> list[Reading]:
    return [r for r in speed_ups if r.point.versus and r.point.versus.verdict == "faster"]


def _peak_title(name: str, speed_ups: list[Reading]) -> str:
    if not (faster := _faster(speed_ups)):
        return f"{name}: no variant is shown to beat the declared order at any count"
    best = max(faster, key=lambda r: r.estimate.value)
    case = f"{_variant(best)} in {_workload(best)} over {words.count(_count(best))} elements"
    return f"{name}: the largest gain is {exactly(best).text()}, for {case}"


def _at_largest(readings: list[Reading]) -> list[Reading]:
    """The first workload, at each machine's largest count."""
    first = [r for r in readings if _workload(r) == _workload(readings[0])]
    largest = {run: max(map(_count, own)) for run, own in by_machine(first).items()}
    return [r for r in first if _count(r) == largest[r.run]]


def _place(readings: list[Reading]) -> str:
    levels = distinct(r.point.level for r in readings)
    if len(levels) == 1 and levels[0]:
        return in_level(levels[0])
    return f"at {words.span(map(_count, readings), words.count)} elements"


def _best_title(name: str, speed_ups: list[Reading], comparing: bool) -> str:
    largest = _at_largest(speed_ups)
    case = f"{_workload(largest[0])} {_place(largest)}"
    faster = _faster(largest)
    if not faster:
        return f"{name}: no variant is shown to beat the declared order for {case}"
    best = _variant(max(faster, key=lambda r: r.estimate.value))
    gains = {r.run: exactly(r) for r in largest if _variant(r) == best}
    return f"{name}: for {case}, {best} gives a speed-up of {across(gains, comparing)}"


def _cost_figure(
    name: str, costs: list[Reading], declared: list[Reading], comparing: bool, sweeps: bool
) -> Figure:
    unit = costs[0].metric
    y = Scale(f"{unit_name(unit)} per element", log=True)
    first = [r for r in costs if _workload(r) == _workload(costs[0])]
    shown = first if comparing else costs
    plot: LinePlot | RowPlot
    if sweeps:
        plot = _lines(shown, declared, y, comparing)
    else:

        def column(reading: Reading) -> str:
            return f"{words.count(_count(reading))} elements"

        plot = _coloured(generic.row_plot(shown, comparing, y, _variant, column, _workload))
    line = [r for r in first if _variant(r) == _variant(first[0])]

    def at(readings: list[Reading]) -> str:
        values = {r.run: exactly(r) for r in readings}
        cost = across(values, comparing, lambda value: f"{words.number(value)} {unit}")
        return f"{cost} {_place(readings)}"

    ends = [at(_at_largest(line))] if comparing else [at(line[:1]), at(_at_largest(line))]
    scope = f" for {_workload(first[0])}" if comparing else ""
    return Figure(
        "cost",
        f"{name}: {_workload(first[0])} of the {_variant(first[0])} layout takes "
        + words.listing(distinct(ends)),
        f"{name}: cost of each variant against the element count{scope}",
        "Lower is better. A smaller layout leaves each cache at a larger count, and moves fewer "
        "lines once it has.",
        plot,
        shown,
        _EDGES if sweeps else "",
    )


def _cause_figure(name: str, costs: list[Reading], comparing: bool) -> Iterator[Figure]:
    largest = _at_largest(costs)
    present = {metric for r in largest for metric in r.point.metrics}
    misses = next((m for m in ("llc_miss", "l2_miss", "l1d_miss") if m in present), "")
    if "DRAM" not in {r.point.level for r in largest} and "l1d_miss" in present:
        misses = "l1d_miss"
    metrics = [m for m in ("cycles", "lines_touched", misses, "split_load") if m in present]
    if len(metrics) < 2:
        return
    readings = [read(r.run, r.point, m) for m in metrics for r in largest if m in r.point.metrics]

    def column(reading: Reading) -> str:
        return words.sentence(metric_name(reading.metric))

    plot = _coloured(generic.row_plot(readings, comparing, Scale("Per element"), _variant, column))
    counts = words.span(map(_count, largest), words.count)
    yield Figure(
        "causes",
        _cause_title(name, largest, metrics[1], comparing),
        f"{name}: cycles beside their causes, for {_workload(largest[0])} over {counts} elements",
        "Where cycles follow the lines and misses, memory traffic is the cause; where they follow "
        "the split loads, alignment is.",
        plot,
        readings,
    )


def _cause_title(name: str, largest: list[Reading], cause: str, comparing: bool) -> str:
    run: Run = min((r.run for r in largest), key=lambda run: run.index)
    ordered = sorted((r for r in largest if r.run is run), key=lambda r: r.estimate.value)

    def describe(reading: Reading) -> str:
        metrics = reading.point.metrics
        cost = exactly(read(run, reading.point, "cycles")).text(
            lambda v: f"{words.number(v)} cycles"
        )
        cycles = f"{_variant(reading)} takes {cost}"
        if cause not in metrics:
            return cycles
        noun = "lines" if cause == "lines_touched" else metric_name(cause)
        return f"{cycles} for {words.number(metrics[cause].value)} {noun}"

    machine = f" on {words.shortened(run.label)}" if comparing else ""
    return f"{name}{machine}: {'; '.join(distinct(map(describe, (ordered[0], ordered[-1]))))}"


def _shift_figures(name: str, points: Points, comparing: bool) -> Iterator[Figure]:
    def without_type(point: Point) -> Point:
        return point._replace(axes=dict(point.other_axes("type")))

    bare = {run: list(map(without_type, own)) for run, own in points.items()}
    for figure in generic.figures(f"{words.shortened(name)} shifted", bare, comparing):
        figure.name = "shift"
        yield figure
