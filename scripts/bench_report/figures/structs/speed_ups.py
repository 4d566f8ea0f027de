"""Each variant over the declared order."""

from collections.abc import Iterator

from bench_report import words
from bench_report.figures.model import Figure, Reading, Scale
from bench_report.figures.plots import row_plot
from bench_report.figures.readings import (
    Points,
    by_machine,
    highest_by_interval,
    read_all,
    shared_unit,
    stored_ratios,
)
from bench_report.figures.structs.shared import (
    AXES,
    EDGES,
    FLAVOURS,
    SPEED_UP,
    Struct,
    as_speed_up,
    at_elements,
    at_largest,
    count_of,
    curves_of,
    declared_of,
    is_sweep,
    level_and_count,
    level_of,
    one_count_per_level,
    place_of,
    speed_ups_of,
    strongest,
    variant_of,
    workload_of,
    workload_plot,
)
from bench_report.figures.titles import across, exactly, on_each, unit_name
from bench_report.result import distinct, group, level_order


def speed_up_figures(
    struct: Struct, costs: list[Reading], leading_workloads: list[str]
) -> Iterator[Figure]:
    speed_ups = speed_ups_of(costs)
    sweeps = is_sweep(costs)
    if sweeps and (curves := curves_of(speed_ups)):
        scope = ""
        if struct.comparing:
            curves = [r for r in curves if workload_of(r) == workload_of(curves[0])]
            scope = f", for {workload_of(curves[0])}"
        yield Figure(
            "speed_up_by_count",
            _peak_title(struct, curves),
            f"{struct.name}: speed-up over the declared order against the element count{scope}",
            "A peak marks counts at which a variant fits a cache that the declared order has left.",
            workload_plot(struct, curves, declared_of(costs), SPEED_UP),
            curves,
            EDGES,
        )
    for workload, part in group(speed_ups, workload_of).items():
        if workload in leading_workloads or not sweeps:
            yield _level_figure(struct, part, by_level=struct.comparing or sweeps)


def _level_figure(struct: Struct, speed_ups: list[Reading], by_level: bool) -> Figure:
    if by_level:
        speed_ups = one_count_per_level(speed_ups)

    def column(reading: Reading) -> str:
        return level_of(reading) if struct.comparing else level_and_count(reading)

    rows = sorted(speed_ups, key=struct.rank)
    plot = struct.coloured(row_plot(rows, struct.comparing, SPEED_UP, struct.row, column))
    order = {column(r): (level_order(r.point.level), count_of(r)) for r in speed_ups}
    plot.panels.sort(key=lambda panel: order[panel.title])
    plot.share_scale = True
    remark = "A level is the one that holds the declared layout" + (
        "." if struct.comparing else ", and n counts elements."
    )
    if struct.comparing:
        counts = {
            run: words.listing(map(words.count, sorted(distinct(map(count_of, own)))))
            for run, own in by_machine(speed_ups).items()
        }
        remark += f" Elements: {on_each(counts)}."
    return Figure(
        f"speed_up {workload_of(speed_ups[0])}",
        _best_title(struct, speed_ups),
        f"{struct.name}: speed-up over the declared order, for {workload_of(speed_ups[0])}",
        "Each variant against the declared order at the same element count, measured in pairs. "
        "Over 1× is faster.",
        plot,
        speed_ups,
        remark,
    )


def _faster(struct: Struct, speed_ups: list[Reading]) -> list[Reading]:
    """By the stored verdicts. A title is read as advice, so it names no variant that is refused."""
    allowed = (r for r in speed_ups if variant_of(r) not in struct.not_advised)
    return [r for r in allowed if r.point.versus and r.point.versus.verdict == "faster"]


def _as_gain(speed_up: float) -> str:
    return words.gain(1 / speed_up)


def _none_wins(struct: Struct) -> str:
    return f"no {'advisable ' * bool(struct.not_advised)}variant is shown to"


def _peak_title(struct: Struct, speed_ups: list[Reading]) -> str:
    """Speaks only of the variants that have curves, since the others may well be faster."""
    faster = _faster(struct, speed_ups)
    reordered = [r for r in faster if variant_of(r) == "reordered"]
    peak = highest_by_interval(reordered or faster) if faster else strongest(speed_ups)
    gain = exactly(peak).text(_as_gain)
    case = f"for {workload_of(peak)} {at_elements(peak)}"
    case += f" on {peak.run.brief}" * struct.comparing
    extreme = "worst" if peak.estimate.value < 1 else "peak"
    return f"{struct.name}: at its {extreme} {variant_of(peak)} is {gain}, {case}"


def _best(struct: Struct, speed_ups: list[Reading]) -> str:
    """The variant that gains most on any machine; empty if none gains."""
    if not (faster := _faster(struct, speed_ups)):
        return ""
    best = variant_of(max(faster, key=lambda r: r.estimate.value))
    gains = {r.run: exactly(r) for r in speed_ups if variant_of(r) == best}
    return f"{best} is {across(gains, struct.comparing, _as_gain)}"


def _best_title(struct: Struct, speed_ups: list[Reading]) -> str:
    largest = at_largest(speed_ups)
    best = _best(struct, largest) or f"{_none_wins(struct)} beat the declared order"
    return f"{struct.name}: for {workload_of(largest[0])} {place_of(largest)}, {best}"


def writers_figure(struct: Struct, points: Points) -> Figure:
    unit = shared_unit(points, struct.comparing)
    costs = sorted(read_all(points, unit), key=struct.rank)
    gains = list(map(as_speed_up, stored_ratios(costs)))
    title = f"{struct.name}: {_none_wins(struct)} help threads that write one element"
    if best := _best(struct, gains):
        title = f"{struct.name}: for threads that write one element, {best}"

    def setting(reading: Reading) -> str:
        return words.axis_values(reading.point.other_axes(*AXES, *FLAVOURS))

    scale = Scale(f"{unit_name(unit)} per update")
    return Figure(
        "writers",
        title,
        f"{struct.name}: each thread updates its own fields; lower is better",
        "Threads whose fields share a cache line take it from each other at every write.",
        struct.coloured(row_plot(costs, struct.comparing, scale, struct.row, setting)),
        costs,
    )
