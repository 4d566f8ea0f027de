"""Each variant's own cost, and its causes."""

from collections.abc import Iterator

from bench_report import words
from bench_report.figures import generic
from bench_report.figures.common import (
    Points,
    across,
    along,
    by_run,
    exactly,
    highest,
    line_plot,
    metric_name,
    read,
    read_all,
    shared_unit,
    stored_ratios,
    unit_name,
)
from bench_report.figures.model import Figure, LinePlot, Reading, RowPlot, Scale
from bench_report.figures.structs.shared import (
    EDGES,
    at_largest,
    coloured,
    count_of,
    count_plot,
    declared_of,
    elements_of,
    is_sweep,
    place_of,
    variant_of,
    workload_of,
)
from bench_report.result import Run, distinct


def cost_figure(name: str, costs: list[Reading], comparing: bool) -> Figure:
    sweeps = is_sweep(costs)
    unit = costs[0].metric
    y = Scale(f"{unit_name(unit)} per element", log=True)
    first = [r for r in costs if workload_of(r) == workload_of(costs[0])]
    shown = first if comparing and sweeps else costs
    plot: LinePlot | RowPlot
    if sweeps:
        plot = count_plot(shown, declared_of(costs), y, comparing)
    else:
        plot = coloured(
            generic.row_plot(
                shown, comparing, y._replace(log=False), variant_of, elements_of, workload_of
            )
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
        f"{name}: {workload_of(first[0])} of the {variant_of(first[0])} layout takes "
        + words.listing(distinct(ends)),
        f"{name}: cost of each variant{' against the element count' * sweeps}{scope}",
        "Lower is better. A smaller layout leaves each cache at a larger count, and moves fewer "
        "lines once it has.",
        plot,
        shown,
        EDGES if sweeps else "",
    )


def cause_figure(name: str, costs: list[Reading], comparing: bool) -> Iterator[Figure]:
    largest = at_largest(costs)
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

    plot = coloured(generic.row_plot(readings, comparing, Scale("Per element"), variant_of, column))
    counts = words.span(map(count_of, largest), words.count)
    yield Figure(
        "causes",
        _cause_title(name, largest, metrics[1], comparing),
        f"{name}: cycles beside their causes, for {workload_of(largest[0])} over {counts} elements",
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
        cycles = f"{variant_of(reading)} takes {cost}"
        if cause not in metrics:
            return cycles
        noun = "lines" if cause == "lines_touched" else metric_name(cause)
        return f"{cycles} for {words.number(metrics[cause].value)} {noun}"

    machine = f" on {words.shortened(run.label)}" if comparing else ""
    return f"{name}{machine}: {'; '.join(distinct(map(describe, (ordered[0], ordered[-1]))))}"


def shift_figure(name: str, points: Points, comparing: bool) -> Figure:
    unit = shared_unit(points, comparing)
    costs = read_all(points, unit)

    title = subject = f"{name}: cost against the shift of the array's base"
    if ratios := stored_ratios(costs):
        worst = across(by_run(ratios, highest), comparing)
        title = f"{name}: over the unshifted array, the worst shift costs {worst}"

    def panel(reading: Reading) -> str:
        return words.joined(workload_of(reading), elements_of(reading))

    x, y = Scale("Shift in bytes"), Scale(f"{unit_name(unit)} per element")
    plot = line_plot(costs, comparing, x, y, along("shift"), panel, lambda _: "")
    plot.share_y = False
    summary = "The declared layout, with the whole array moved off a line boundary."
    return Figure("shift", title, subject, summary, plot, costs)
