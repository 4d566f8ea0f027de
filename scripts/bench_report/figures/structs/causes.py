"""Why a variant is faster or slower: its cycles, misses and split loads beside its speed-up."""

from collections.abc import Iterator

from bench_report import words
from bench_report.figures import data
from bench_report.figures.model import Figure, Reading, Scale
from bench_report.figures.plots import row_plot
from bench_report.figures.readings import highest_by_interval, read
from bench_report.figures.structs.shared import (
    EDGES,
    SPEED_UP,
    Struct,
    at_elements,
    count_of,
    count_panel,
    count_plot,
    curves_of,
    declared_of,
    elements_of,
    is_sweep,
    level_and_count,
    level_of,
    one_count_per_level,
    speed_ups_of,
    strongest,
    variant_of,
    workload_of,
)
from bench_report.figures.titles import exactly, metric_title, pairing_remark, without_noisy
from bench_report.result import group, level_order
from bench_report.table import Cell, Table

_MISSES = ("l1d_miss", "l2_miss", "llc_miss")
# The misses that bring a line from each level.
_FILLS = {"L3": "l2_miss", "L4": "l2_miss", "DRAM": "llc_miss"}
_GAIN = 1.1  # worth a title
_PER_ELEMENT = Scale("Per element")


def cause_figures(struct: Struct, costs: list[Reading]) -> Iterator[Figure]:
    curves = curves_of(costs)
    curves = [r for r in curves if workload_of(r) == workload_of(curves[0])]
    if not any(metric in curves[0].point.metrics for metric in ("lines_touched", *_MISSES)):
        return
    by_level = one_count_per_level(costs)
    shown = {(workload_of(r), variant_of(r)) for r in curves}
    rows = [r for r in by_level if (workload_of(r), variant_of(r)) in shown]
    if rows:
        yield _by_level(struct, rows, _tables(struct, by_level))
    if is_sweep(curves) and not struct.comparing:
        yield _by_count(struct, curves)


def _of_metric(costs: list[Reading], metric: str) -> list[Reading]:
    return [read(r.run, r.point, metric) for r in costs if metric in r.point.metrics]


def _by_level(struct: Struct, costs: list[Reading], tables: list[Table]) -> Figure:
    costs = sorted(costs, key=lambda r: (level_order(r.point.level), struct.rank(r)))
    fills = [m for r in costs for m in _of_metric([r], _FILLS.get(r.point.level, "l1d_miss"))]
    columns = {
        "cycles": _of_metric(costs, "cycles"),
        "speed-up": speed_ups_of(costs),
        "misses": fills,
        "split_load": _of_metric(costs, "split_load"),
    }
    titles = {r.metric: metric_title(name, own) for name, own in columns.items() for r in own}
    readings = [reading for own in columns.values() for reading in own]

    place = level_of if struct.comparing else level_and_count
    plot = row_plot(
        readings, struct.comparing, _PER_ELEMENT, struct.row, lambda r: titles[r.metric], place
    )
    for panel in plot.panels:
        if panel.title == titles.get("speed_up"):
            panel.y = SPEED_UP
    return Figure(
        "causes",
        _title(struct, costs),
        f"{struct.name}: {workload_of(costs[0])} in each level"
        + ", over n elements" * (not struct.comparing),
        "Where cycles follow the misses, memory traffic is the cause; where they follow the split "
        "loads, alignment is. The table of data has every variant and pattern.",
        struct.coloured(plot),
        readings,
        "Misses are those of the cache above the row's level, and in L1 its own. "
        + pairing_remark(columns["cycles"]),
        tables,
    )


def _by_count(struct: Struct, costs: list[Reading]) -> Figure:
    declared = declared_of(costs)
    parts = {"speed-up": speed_ups_of(costs)}
    parts |= {name: _of_metric(costs, name) for name in ("cycles", *_MISSES, "split_load")}
    scales = {"speed-up": SPEED_UP, "cycles": _PER_ELEMENT._replace(log=True)}
    panels = [
        count_panel(struct, metric_title(name, own), own, declared, scales.get(name, _PER_ELEMENT))
        for name, own in parts.items()
        if own
    ]
    return Figure(
        "causes_by_count",
        _title(struct, costs),
        f"{struct.name}: speed-up and its causes against the element count, for "
        f"{workload_of(costs[0])}",
        "A speed-up peaks where one variant's misses have risen and another's have not yet.",
        count_plot(struct, panels, costs, _PER_ELEMENT.label),
        [reading for own in parts.values() for reading in own],
        EDGES,
    )


def _title(struct: Struct, costs: list[Reading]) -> str:
    """The largest sound gain, or else the largest difference, beside the declared layout."""
    run = min((r.run for r in costs), key=lambda run: run.index)
    own = [r for r in costs if r.run is run]
    pair = own[-1:]
    if speed_ups := speed_ups_of(own):
        # A title is read as advice, so the gain of a variant that is refused does not count.
        allowed = (r for r in speed_ups if variant_of(r) not in struct.not_advised)
        gains = without_noisy(r for r in allowed if r.estimate.ends[0] > _GAIN)
        peak = highest_by_interval(gains) if gains else strongest(speed_ups)
        at_peak = {variant_of(r): r for r in own if count_of(r) == count_of(peak)}
        pair = [at_peak[variant_of(peak)], at_peak["declared"]]
    cycles = (
        f"{exactly(read(run, r.point, 'cycles')).text(words.number)} as {variant_of(r)}"
        for r in pair
    )
    machine = f" on {run.brief}" * struct.comparing
    return (
        f"{struct.name}{machine}, {at_elements(pair[0])}: cycles per element are "
        + words.listing(cycles)
    )


def _tables(struct: Struct, costs: list[Reading]) -> list[Table]:
    gains = {(r.run, r.point.name): r for r in speed_ups_of(costs)}
    tables = []
    for (run, workload), own in group(costs, lambda r: (r.run, workload_of(r))).items():
        columns = {m: _of_metric(own, m) for m in ("cycles", *_MISSES, "dtlb_miss", "split_load")}
        metrics = [metric for metric, readings in columns.items() if readings]
        rows = []
        for r in sorted(own, key=lambda r: (count_of(r), struct.rank(r))):
            cells = [gains.get((run, r.point.name))]
            cells += [next(iter(_of_metric([r], metric)), None) for metric in metrics]
            place = Cell(r.point.level, elements_of(r))
            rows.append([place, Cell(struct.row(r)), *map(data.cell, cells)])
        header = ["Level", "Variant", "Speed-up", *(metric_title(m, columns[m]) for m in metrics)]
        title = words.joined(run.label * struct.comparing, f"{workload}, per element")
        tables.append(Table(title, header, rows))
    return tables
