"""What the figures of a struct share."""

from typing import NamedTuple

from bench_report import words
from bench_report.figures import looks
from bench_report.figures.model import LinePlot, Look, Panel, Reading, RowPlot, Scale, Series
from bench_report.figures.plots import cache_levels, curve
from bench_report.figures.readings import by_machine, read_ratio
from bench_report.figures.titles import in_level
from bench_report.result import Point, Run, distinct, group

AXES = ("type", "pattern", "count", "variant")
EDGES = "Cache edges are where the declared layout's working set fills each cache."

SPEED_UP = Scale("Speed-up over declared", "ratio", log=True)
# Points that differ in one of these never share a figure.
FLAVOURS = ("loop", "storage", "pages")

_COUNT = Scale("Elements", "count", log=True)
_WHOLE_CURVE = 16  # points


class Struct(NamedTuple):
    """What the figures of one type have in common."""

    name: str
    comparing: bool
    looks: dict[str, Look]  # of its variants, in the figures' order
    not_advised: set[str]

    def rank(self, reading: Reading) -> int:
        return list(self.looks).index(variant_of(reading))

    def row(self, reading: Reading) -> str:
        return self.label(variant_of(reading))

    def label(self, variant: str) -> str:
        return variant + " (not advised)" * (variant in self.not_advised)

    def coloured(self, plot: RowPlot) -> RowPlot:
        """Rows keep their variant's colour, which leaves the markers to tell machines apart."""
        colours = {self.label(variant): look.colour for variant, look in self.looks.items()}
        plot.colours = {
            row: colours[label] for row, label in enumerate(plot.rows) if label in colours
        }
        plot.legend = [(label, look._replace(colour="")) for label, look in plot.legend]
        return plot


def variant_of(reading: Reading) -> str:
    return str(reading.point.axes["variant"])


def count_of(reading: Reading) -> int:
    return reading.point.number("count")


def setting_of(point: Point) -> str:
    others = words.axis_values(point.other_axes(*AXES, *FLAVOURS, "shift"))
    return words.joined(str(point.axes["pattern"]), others)


def workload_of(reading: Reading) -> str:
    return setting_of(reading.point)


def elements_of(reading: Reading) -> str:
    return f"{words.count(count_of(reading))} element{'s' * (count_of(reading) != 1)}"


def at_elements(reading: Reading) -> str:
    return f"at {words.counted(count_of(reading), 'element')}"


def level_of(reading: Reading) -> str:
    return reading.point.level or elements_of(reading)


def level_and_count(reading: Reading) -> str:
    return words.joined(reading.point.level, f"n = {words.count(count_of(reading))}")


def declared_of(readings: list[Reading]) -> list[Reading]:
    return [reading for reading in readings if variant_of(reading) == "declared"]


def is_sweep(readings: list[Reading]) -> bool:
    """One count per level makes no curve."""
    levels = group(readings, lambda r: (r.run, workload_of(r), r.point.level)).values()
    finer = any(len(set(map(count_of, own))) > 1 for own in levels)
    return finer and len(set(map(count_of, readings))) > 2


def as_speed_up(ratio: Reading) -> Reading:
    return ratio._replace(metric="speed_up", estimate=ratio.estimate.mapped(lambda v: 1 / v))


def _case(reading: Reading) -> tuple[Run, str, int]:
    """What a variant shares with the declared layout that it is compared with."""
    return reading.run, workload_of(reading), count_of(reading)


def speed_ups_of(costs: list[Reading]) -> list[Reading]:
    declared = {_case(r): r for r in declared_of(costs)}
    speed_ups = []
    for cost in costs:
        base = declared.get(_case(cost))
        if base and base is not cost and (ratio := read_ratio(cost.run, cost.point, base.point)):
            speed_ups.append(as_speed_up(ratio))
    return speed_ups


def in_declared_levels(costs: list[Reading]) -> list[Reading]:
    """Variants differ in size, so a count belongs to the level that holds the declared one."""
    levels = {_case(r): r.point.level for r in declared_of(costs)}
    return [r.in_level(levels.get(_case(r), r.point.level)) for r in costs]


def one_count_per_level(readings: list[Reading]) -> list[Reading]:
    """Of the counts at which the most variants were measured: the findings', or the middle."""
    quoted = {(run, name) for run in by_machine(readings) for name in run.quoted}
    chosen = []
    for own in group(readings, lambda r: (r.run, workload_of(r), level_of(r))).values():
        counts = group(sorted(own, key=count_of), count_of)
        most = max(map(len, counts.values()))
        full = [at for at in counts.values() if len(at) == most]
        usual = full[-1 if own[0].point.level == "DRAM" else len(full) // 2]
        chosen += max(
            [usual, *full], key=lambda at: sum((r.run, r.point.name) in quoted for r in at)
        )
    return chosen


def strongest(speed_ups: list[Reading]) -> Reading:
    """The one whose whole interval lies furthest from 1, on either side."""
    return max(speed_ups, key=lambda r: max(r.estimate.ends[0], 1 / r.estimate.ends[1]))


def curves_of(readings: list[Reading]) -> list[Reading]:
    """Beside whole curves, a series with a point or two per level would be mere clutter."""
    series = group(readings, lambda r: (r.run, workload_of(r), variant_of(r)))
    whole = {key[1:] for key, own in series.items() if len(own) >= _WHOLE_CURVE}
    return [r for r in readings if (workload_of(r), variant_of(r)) in whole] or readings


def count_panel(
    struct: Struct, title: str, readings: list[Reading], declared: list[Reading], y: Scale
) -> Panel:
    panel = Panel(title, [], y)
    largest = {r.run: r for r in declared if workload_of(r) == workload_of(readings[0])}
    for run in sorted(largest, key=lambda run: run.index):
        each = largest[run].point.working_set_bytes / max(count_of(largest[run]), 1)
        if "threads" not in largest[run].point.axes:
            panel.levels += cache_levels(run, struct.comparing, each)
    for (run, variant), line in group(readings, lambda r: (r.run, variant_of(r))).items():
        look = looks.of_machine(run) if struct.comparing else struct.looks[variant]
        label = run.label if struct.comparing else variant
        panel.series.append(Series(label, look, curve(line, _COUNT, count_of)))
    return panel


def count_plot(
    struct: Struct, panels: list[Panel], readings: list[Reading], label: str
) -> LinePlot:
    if struct.comparing:
        legend = looks.legend_of(by_machine(readings))
    else:
        shown = set(map(variant_of, readings))
        legend = [
            (struct.label(name), look) for name, look in struct.looks.items() if name in shown
        ]
    return LinePlot(_COUNT, label, panels, legend, share_y=struct.comparing)


def workload_plot(
    struct: Struct, readings: list[Reading], declared: list[Reading], y: Scale
) -> LinePlot:
    """A panel for each workload. A comparison has one for each variant, with a line per machine."""
    parts = group(readings, struct.row if struct.comparing else workload_of)
    panels = [count_panel(struct, title, own, declared, y) for title, own in parts.items()]
    return count_plot(struct, panels, readings, y.label)


def at_largest(readings: list[Reading]) -> list[Reading]:
    """The first workload, at each machine's largest count."""
    first = [r for r in readings if workload_of(r) == workload_of(readings[0])]
    largest = {run: max(map(count_of, own)) for run, own in by_machine(first).items()}
    return [r for r in first if count_of(r) == largest[r.run]]


def place_of(readings: list[Reading]) -> str:
    levels = distinct(r.point.level for r in readings)
    if len(levels) == 1 and levels[0]:
        return in_level(levels[0])
    return f"at {words.span(map(count_of, readings), words.count)} elements"
