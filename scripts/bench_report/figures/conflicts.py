"""Addresses that get in each other's way: false sharing, cache sets and 4 KiB aliasing."""

from collections.abc import Iterator

from bench_report import words
from bench_report.figures.model import Figure, Reading, Scale, Shade
from bench_report.figures.plots import along, line_plot, mark_multiples
from bench_report.figures.readings import Points, read_all, read_ratio, shared_unit, stored_ratios
from bench_report.figures.titles import across, by_run, exactly, highest, typical, unit_name
from bench_report.result import group


def sharing_figures(experiment: str, points: Points, comparing: bool) -> Iterator[Figure]:
    unit = shared_unit(points, comparing)
    readings = read_all(points, unit)

    distance = along("distance")

    def team(reading: Reading) -> str:
        return words.axis_values(reading.point.other_axes("op", "distance"))

    def op(reading: Reading) -> str:
        return str(reading.point.axes["op"])

    def panel(reading: Reading) -> str:
        return words.joined(op(reading), team(reading))

    x = Scale("Distance between the threads' counters in bytes", "bytes", log=True)
    y = Scale(f"{unit_name(unit)} per update", log=True)
    plot = line_plot(readings, comparing, x, y, distance, panel, lambda _: "")
    line = min(run.line_bytes for run in points)
    nearest = min(map(distance, readings))
    if 0 < nearest < line:
        label = "in one line on every machine" if len(points) > 1 else "in one line"
        for each in plot.panels:
            each.shades = [Shade(nearest / 1.15, line / 1.05, label)]

    near: list[Reading] = []
    for own in group(readings, lambda r: (r.run, panel(r))).values():
        far = max(own, key=distance)
        ratios = (read_ratio(r.run, r.point, far.point) for r in own)
        if distance(far) >= far.run.line_bytes:
            near += [r for r in ratios if r and distance(r) < r.run.line_bytes]
    subject = "False sharing against distance"
    title = subject
    if near:
        cases = group(near, panel)
        case = max(cases.values(), key=lambda c: (len({r.run for r in c}), typical(c).value))
        cost = across(by_run(case, lambda own: exactly(min(own, key=distance))), comparing)
        title = f"For {op(case[0])} updates by {team(case[0])}, sharing a line costs {cost}"
    yield Figure(
        experiment,
        title,
        subject,
        "Each thread updates a counter of its own. Where the curve falls to its floor, the "
        "counters are far enough apart: pad to that distance.",
        plot,
        readings,
    )


def stride_figures(experiment: str, points: Points, comparing: bool) -> Iterator[Figure]:
    readings = read_all(points, "cycles")

    stride = along("stride")

    def padded(reading: Reading) -> bool:
        unpadded = stride(reading) - reading.run.line_bytes
        return (
            stride(reading).bit_count() > 1
            and unpadded >= reading.run.line_bytes
            and unpadded.bit_count() == 1
        )

    def nominal(reading: Reading) -> int:
        return stride(reading) - reading.run.line_bytes * padded(reading)

    def family(reading: Reading) -> str:
        if padded(reading):
            return "one line more"
        return "a power of two" if stride(reading).bit_count() == 1 else "other strides"

    def panel(reading: Reading) -> str:
        others = words.axis_values(reading.point.other_axes("stride", "count"))
        return words.joined(words.counted(reading.point.number("count"), "element"), others)

    readings.sort(key=lambda r: (r.point.number("count"), padded(r)))
    x = Scale("Stride in bytes, before any added line", "bytes", log=True)
    plot = line_plot(
        readings, comparing, x, Scale("Cycles per hop", log=True), nominal, panel, family
    )
    relief = {
        (r.run, panel(r), stride(r) - r.run.line_bytes): r.point for r in readings if padded(r)
    }
    ratios = [
        read_ratio(r.run, r.point, relief.get((r.run, panel(r), stride(r)))) for r in readings
    ]
    worst = by_run(filter(None, ratios), highest)
    subject = "Latency of a random chase against the distance between elements"
    title = subject
    if worst:
        title = (
            f"Against one line more, the worst power-of-two stride costs {across(worst, comparing)}"
        )
    yield Figure(
        experiment,
        title,
        subject,
        "Elements a power of two apart compete for the same few cache sets, so padding a struct to "
        "such a size can backfire. One more line spreads them out again.",
        plot,
        readings,
    )


def aliasing_figures(experiment: str, points: Points, comparing: bool) -> Iterator[Figure]:
    costs = read_all(points, "cycles")
    paired = [r for r in costs if r.point.versus]
    ratios = stored_ratios(paired)
    subject = title = "A store and an unrelated load, against the distance between them"
    if {r.run for r in ratios} == set(points):
        title = (
            f"At its worst distance, aliasing costs {across(by_run(ratios, highest), comparing)}"
        )
        # The baseline is so far off that it would squeeze the rest into a corner.
        costs = paired
    plot = line_plot(
        costs,
        comparing,
        Scale("Distance between the store and the load in bytes"),
        Scale("Cycles per store and load"),
        along("distance"),
        lambda r: words.axis_values(r.point.other_axes("distance")),
        lambda _: "",
    )
    yield Figure(
        experiment,
        title,
        subject,
        "A core that compares only the low 12 bits of two addresses takes a load 4 KiB from a "
        "store for a dependent one. A peak near 4096 shows that it does.",
        mark_multiples(plot),
        costs,
    )
