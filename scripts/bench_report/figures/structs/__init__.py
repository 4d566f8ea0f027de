"""The figures of each struct, built in or a user's."""

from collections.abc import Iterator

from bench_report import words
from bench_report.figures import looks
from bench_report.figures.common import (
    Points,
    flat,
    read_all,
    shared_unit,
    split_by,
    where,
)
from bench_report.figures.model import Figure
from bench_report.figures.structs import byte_maps
from bench_report.figures.structs.costs import cause_figure, cost_figure, shift_figure
from bench_report.figures.structs.shared import count_of, setting_of, variant_of, workload_of
from bench_report.figures.structs.speed_ups import speed_up_figures, writers_figure
from bench_report.result import distinct


def figures(experiment: str, points: Points, comparing: bool) -> Iterator[Figure]:
    for name, of_type in split_by(points, lambda point: str(point.axes["type"])).items():
        made = list(byte_maps.figures(name, list(of_type), comparing))
        if unshifted := where(of_type, lambda point: "shift" not in point.axes):
            made += _type_figures(words.shortened(name), unshifted, comparing)
        if shifted := where(of_type, lambda point: "shift" in point.axes):
            made.append(shift_figure(words.shortened(name), shifted, comparing))
        for figure in made:
            figure.name = f"struct {name[:48]} {figure.name}"
            figure.section = f"{experiment}/{name}"
            yield figure


def _type_figures(name: str, points: Points, comparing: bool) -> Iterator[Figure]:
    if arrays := where(points, lambda point: point.axes["pattern"] != "writers"):
        yield from _workload_figures(name, arrays, comparing)
    if writers := where(points, lambda point: point.axes["pattern"] == "writers"):
        yield writers_figure(name, writers, comparing)


def _quoted_workloads(points: Points) -> list[str]:
    """Those that the stored findings speak of, a headline's first."""
    settings = {point.name: setting_of(point) for point in flat(points)}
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
    workloads = distinct([*quoted, *map(setting_of, flat(points))])
    costs = read_all(points, unit)
    costs.sort(
        key=lambda r: (
            workloads.index(workload_of(r)),
            looks.variant_order(variant_of(r)),
            count_of(r),
        )
    )
    yield from speed_up_figures(name, costs, quoted or workloads[:1], comparing)
    yield cost_figure(name, costs, comparing)
    yield from cause_figure(name, costs, comparing)
