"""Each variant over the declared order."""

from collections.abc import Iterator

from bench_report import words
from bench_report.figures import generic, looks
from bench_report.figures.common import (
    Points,
    across,
    exactly,
    read_all,
    read_ratio,
    representative,
    shared_unit,
    stored_ratios,
    unit_name,
)
from bench_report.figures.model import Figure, Reading, Scale
from bench_report.figures.structs.shared import (
    AXES,
    EDGES,
    at_largest,
    coloured,
    count_of,
    count_plot,
    declared_of,
    elements_of,
    is_sweep,
    level_of,
    place_of,
    variant_of,
    workload_of,
)
from bench_report.result import group

_SPEED_UP = Scale("Speed-up over declared", "ratio", log=True)


def speed_up_figures(
    name: str, costs: list[Reading], leading_workloads: list[str], comparing: bool
) -> Iterator[Figure]:
    declared = {(r.run, workload_of(r), count_of(r)): r for r in declared_of(costs)}
    speed_ups = []
    for cost in costs:
        base = declared.get((cost.run, workload_of(cost), count_of(cost)))
        if base and base is not cost and (ratio := read_ratio(cost.run, cost.point, base.point)):
            # Variants differ in size, so a count belongs to the level that holds the declared one.
            point = cost.point._replace(level=base.point.level)
            speed_ups.append(_inverted(ratio)._replace(point=point))
    sweeps = is_sweep(costs)
    curves = sweeps and not comparing
    leading = [r for r in speed_ups if workload_of(r) in leading_workloads]
    for part in group(leading if curves else speed_ups, workload_of).values():
        yield _level_figure(name, part, comparing, by_level=comparing or sweeps)
    if curves and speed_ups:
        yield Figure(
            "speed_up_by_count",
            _peak_title(name, speed_ups),
            f"{name}: speed-up over the declared order against the element count",
            "A peak marks counts at which a variant fits a cache that the declared order has left.",
            count_plot(speed_ups, declared_of(costs), _SPEED_UP, comparing),
            speed_ups,
            EDGES,
        )


def _inverted(ratio: Reading) -> Reading:
    return ratio._replace(metric="speed_up", estimate=ratio.estimate.mapped(lambda v: 1 / v))


def _one_for_each_level(speed_ups: list[Reading]) -> list[Reading]:
    chosen = []
    for own in group(speed_ups, lambda r: (r.run, workload_of(r), level_of(r))).values():
        count = representative(own, "count")
        chosen += [r for r in own if count_of(r) == count]
    return chosen


def _level_figure(name: str, speed_ups: list[Reading], comparing: bool, by_level: bool) -> Figure:
    if by_level:
        speed_ups = _one_for_each_level(speed_ups)

    def column(reading: Reading) -> str:
        return (
            level_of(reading)
            if by_level
            else words.joined(elements_of(reading), reading.point.level)
        )

    plot = coloured(generic.row_plot(speed_ups, comparing, _SPEED_UP, variant_of, column))
    order = {column(r): (r.point.level == "DRAM", r.point.level, count_of(r)) for r in speed_ups}
    plot.panels.sort(key=lambda panel: order[panel.title])
    plot.share_scale = True
    return Figure(
        f"speed_up {workload_of(speed_ups[0])}",
        _best_title(name, speed_ups, comparing),
        f"{name}: speed-up over the declared order, for {workload_of(speed_ups[0])}",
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
    case = f"{variant_of(best)} in {workload_of(best)} over {elements_of(best)}"
    return f"{name}: the largest gain is {exactly(best).text()}, for {case}"


def _best(speed_ups: list[Reading], comparing: bool) -> str:
    """The variant that gains most on any machine, by the stored verdicts; empty if none gains."""
    if not (faster := _faster(speed_ups)):
        return ""
    best = variant_of(max(faster, key=lambda r: r.estimate.value))
    gains = {r.run: exactly(r) for r in speed_ups if variant_of(r) == best}
    return f"{best} gives a speed-up of {across(gains, comparing)}"


def _best_title(name: str, speed_ups: list[Reading], comparing: bool) -> str:
    largest = at_largest(speed_ups)
    best = _best(largest, comparing) or "no variant is shown to beat the declared order"
    return f"{name}: for {workload_of(largest[0])} {place_of(largest)}, {best}"


def writers_figure(name: str, points: Points, comparing: bool) -> Figure:
    unit = shared_unit(points, comparing)
    costs = sorted(read_all(points, unit), key=lambda r: looks.variant_order(variant_of(r)))
    gains = list(map(_inverted, stored_ratios(costs)))
    title = f"{name}: no variant is shown to help threads that write one element"
    if best := _best(gains, comparing):
        title = f"{name}: for threads that write one element, {best}"

    def setting(reading: Reading) -> str:
        return words.axis_values(reading.point.other_axes(*AXES))

    scale = Scale(f"{unit_name(unit)} per update")
    return Figure(
        "writers",
        title,
        f"{name}: each thread updates its own fields; lower is better",
        "Threads whose fields share a cache line take it from each other at every write.",
        coloured(generic.row_plot(costs, comparing, scale, variant_of, setting)),
        costs,
    )
