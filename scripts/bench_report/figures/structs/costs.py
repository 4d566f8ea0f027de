"""Each variant's own cost."""

from bench_report import words
from bench_report.figures.model import Figure, LinePlot, Reading, RowPlot, Scale
from bench_report.figures.plots import along, line_plot, mark_multiples, row_plot
from bench_report.figures.readings import Points, highest_by_interval, read_all, stored_ratios
from bench_report.figures.structs.shared import (
    EDGES,
    Struct,
    at_largest,
    curves_of,
    declared_of,
    elements_of,
    is_sweep,
    place_of,
    variant_of,
    workload_of,
    workload_plot,
)
from bench_report.figures.titles import across, by_run, exactly, unit_name
from bench_report.result import distinct


def cost_figure(struct: Struct, costs: list[Reading]) -> Figure:
    name, comparing = struct.name, struct.comparing
    sweeps = is_sweep(costs)
    unit = costs[0].metric
    y = Scale(f"{unit_name(unit)} per element", log=True)
    shown = curves_of(costs)
    first = [r for r in shown if workload_of(r) == workload_of(shown[0])]
    plot: LinePlot | RowPlot
    if sweeps:
        plot = workload_plot(struct, first if comparing else shown, declared_of(costs), y)
    else:
        linear = y._replace(log=False)
        plot = struct.coloured(
            row_plot(shown, comparing, linear, struct.row, elements_of, workload_of)
        )
    line = [r for r in first if variant_of(r) == variant_of(first[0])]

    def at(readings: list[Reading]) -> str:
        values = {r.run: exactly(r) for r in readings}
        cost = across(values, comparing, lambda value: f"{words.number(value)} {unit}")
        return f"{cost} {place_of(readings)}"

    ends = [at(at_largest(line))] if comparing else [at(line[:1]), at(at_largest(line))]
    scope = f" for {workload_of(first[0])}" if comparing and sweeps else ""
    return Figure(
        "cost",
        f"{name}: per element, {workload_of(first[0])} of the {variant_of(first[0])} layout takes "
        + words.listing(distinct(ends)),
        f"{name}: cost of each variant{' against the element count' * sweeps}{scope}",
        "Lower is better. A smaller layout leaves each cache at a larger count, and moves fewer "
        "lines once it has. The CSV has every variant and pattern.",
        plot,
        costs,
        EDGES if sweeps else "",
    )


def shift_figure(struct: Struct, points: Points) -> Figure:
    name, comparing = struct.name, struct.comparing
    readings = read_all(points, "cycles")
    y = Scale("Cycles per element")
    title = subject = f"{name}: cost against the shift of the array's base"
    ratios = stored_ratios(readings)
    if ratios:
        worst = across(by_run(ratios, lambda own: exactly(highest_by_interval(own))), comparing)
        title = f"{name}: the worst shift of the array costs {worst}"
    if len(ratios) == len(readings):
        readings, y = ratios, Scale("Cost over aligned", "ratio", log=True)

    def panel(reading: Reading) -> str:
        size = "" if comparing and reading.point.level else elements_of(reading)
        return words.joined(workload_of(reading), reading.point.level, size)

    plot = line_plot(
        readings, comparing, Scale("Shift in bytes"), y, along("shift"), panel, lambda _: ""
    )
    plot.share_y = y.kind == "ratio"
    summary = (
        "The declared layout, with the whole array moved off a cache line's start. A shift "
        "costs where it makes a hot field cross a line, or on some cores a part of one."
    )
    return Figure("shift", title, subject, summary, mark_multiples(plot), readings)
