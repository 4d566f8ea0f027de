"""Cost against offset, and the width-by-offset heat map."""

from collections.abc import Iterator
from dataclasses import dataclass

from bench_report import words
from bench_report.figures import looks
from bench_report.figures.model import (
    Figure,
    Grid,
    HeatPlot,
    LinePlot,
    Panel,
    Reading,
    Scale,
    Series,
    Shade,
)
from bench_report.figures.readings import Points, by_machine, read_all, read_ratio, split_by
from bench_report.figures.titles import across, by_place, by_run, extent, typical
from bench_report.result import Run, distinct, group
from bench_report.table import Cell, Table

INSIDE, LINE, PAGE = "misaligned inside a line", "splits a line", "splits a page"

_VECTOR_LATENCY = (
    "Over 8 bytes, half of a round trip through a general register is subtracted, which can "
    "leave the figure a few cycles low."
)
_STRETCHED = "After the break come the offsets that split a page, on a scale of their own."
_TIE = 1.05  # noise alone would choose among cases this close


def crossing(run: Run, width: int, offset: int) -> str:
    if offset % run.page_bytes + width > run.page_bytes:
        return PAGE
    if offset % run.line_bytes + width > run.line_bytes:
        return LINE
    return INSIDE if offset % max(width, 1) else "aligned"


def _width(reading: Reading) -> int:
    return reading.point.number("width")


def _offset(reading: Reading) -> int:
    return reading.point.number("offset")


def _crossing(reading: Reading) -> str:
    return crossing(reading.run, _width(reading), _offset(reading))


@dataclass
class _OffsetAxis:
    """The first line, a gap, and the end of the page.

    Both parts count from their boundary, so machines with other line and page sizes line up.
    """

    line: int
    tail: int  # bytes shown before the page's end; 0 for an unbroken axis
    head_end: int
    stretch: float

    @classmethod
    def fitting(cls, readings: list[Reading], line: int, tail_share: float | None) -> "_OffsetAxis":
        tails = [r.run.page_bytes - _offset(r) for r in readings if _offset(r) >= 4 * line]
        if not tails or not all(0 < tail <= 4 * line for tail in tails):
            return cls(line, 0, line, 1)
        heads = [_offset(r) + line - r.run.line_bytes for r in readings if _offset(r) < 4 * line]
        head_end = max(line, max(heads, default=0) + 1)
        stretch = tail_share * head_end / max(tails) if tail_share else 1
        return cls(line, max(tails), head_end, stretch)

    @property
    def gap(self) -> int:
        return max(4, self.head_end // 12)

    def step(self, offset: int) -> float:
        return self.stretch if self.tail and offset >= 4 * self.line else 1

    def x(self, run: Run, offset: int) -> float:
        if self.tail and offset >= 4 * self.line:
            place = self.tail - (run.page_bytes - offset)
            return self.head_end + self.gap + (place + 0.5) * self.stretch - 0.5
        return offset + self.line - run.line_bytes

    def ticks(self, run: Run, relative: bool) -> list[tuple[float, str]]:
        head = [(0.0, 0), (self.line / 2, self.line // 2)]
        head += [(self.line * k / 4, self.line * k // 4) for k in (3, 1)]
        if relative:
            ticks = [(x, f"−{self.line - offset}") for x, offset in head]
            ends = [(self.line - 1.0, "−1"), (self.x(run, run.page_bytes - 1), "−1")]
        else:
            ticks = [(x, str(offset)) for x, offset in head]
            last = run.page_bytes - 1
            ends = [(self.line - 1.0, str(self.line - 1)), (self.x(run, last), str(last))]
        return ends[: 2 if self.tail else 1] + ticks


def figures(experiment: str, points: Points, comparing: bool) -> Iterator[Figure]:
    flavours = split_by(points, lambda p: words.axis_values(p.other_axes("width", "offset")))
    for flavour, own in flavours.items():
        readings = sorted(read_all(own, "cycles"), key=lambda r: (_width(r), _offset(r)))
        aligned = {(r.run, _width(r)): r.point for r in readings if _offset(r) == 0}
        maybe = [read_ratio(r.run, r.point, aligned.get((r.run, _width(r)))) for r in readings]
        ratios = [ratio for ratio in maybe if ratio]
        name = f"{experiment} {flavour}"
        access, _, measure = experiment.partition("_")
        subject = words.joined(f"{access.capitalize()} {measure} against offset", flavour)
        plot = _cost_plot(readings, access, comparing)
        remarks = {
            _STRETCHED: any(panel.gap for panel in plot.panels),
            _VECTOR_LATENCY: measure == "latency" and max(map(_width, readings)) > 8,
        }
        yield Figure(
            name,
            _title(access, measure, ratios, comparing) or subject,
            subject,
            f"Each panel is one width. In the shaded ranges the {access} crosses the end of a "
            "cache line or of a page; a step there is the price of the split.",
            plot,
            readings,
            " ".join(text for text, applies in remarks.items() if applies),
        )
        if len({_width(r) for r in ratios}) > 1:
            yield _heat_map(name, access, words.joined(measure, flavour), ratios, comparing)


def _title(access: str, measure: str, ratios: list[Reading], comparing: bool) -> str:
    widths = group((r for r in ratios if _crossing(r) != "aligned"), _width)
    if not widths:
        return ""
    width = min(widths, key=lambda w: (-len({r.run for r in widths[w]}), abs(w - 8)))
    kinds = group(widths[width], _crossing)
    places = {INSIDE: "inside a line", LINE: "across a line", PAGE: "across a page"}
    costs = {places[k]: by_run(kinds[k], extent) for k in places if k in kinds}
    subject = f"a misaligned {width}-byte {access}"
    if measure == "latency":
        subject += " in a dependent chain"
    if comparing:
        costs = dict(list(costs.items())[-2:])
    return by_place(subject, costs, comparing)


def _cost_plot(readings: list[Reading], access: str, comparing: bool) -> LinePlot:
    runs = by_machine(readings)
    relative = len({(run.line_bytes, run.page_bytes) for run in runs}) > 1
    line = max(run.line_bytes for run in runs)
    costs = [r.estimate.value for r in readings]
    y = Scale(f"Cycles per {access}", log=max(costs) > 5 * min(costs))
    panels = []
    for width, own in group(readings, _width).items():
        axis = _OffsetAxis.fitting(own, line, tail_share=0.35)
        series = [
            Series(
                run.label if comparing else f"{width}-byte",
                looks.of_machine(run),
                [r.at(axis.x(run, _offset(r)), _offset_label(r, relative)) for r in in_run],
            )
            for run, in_run in by_machine(own).items()
        ]
        panel = Panel(words.counted(width, "byte"), series, y, shades=_shades(own, axis))
        if axis.tail or max(map(_offset, own)) < axis.line:
            panel.ticks = axis.ticks(own[0].run, relative)
        if axis.tail:
            panel.gap = axis.head_end + (axis.gap - 1) / 2
        panels.append(panel)
    legend = looks.legend_of(runs) if comparing else []
    return LinePlot(Scale(_x_label(relative)), y.label, panels, legend, share_y=True)


def _x_label(relative: bool) -> str:
    origin = "the end of the line, then of the page" if relative else "the start of a page"
    return f"Offset in bytes from {origin}"


def _offset_label(reading: Reading, relative: bool) -> str:
    run, offset = reading.run, _offset(reading)
    if not relative:
        return str(offset)
    if offset >= run.page_bytes / 2:
        return f"page end {offset - run.page_bytes:+}"
    return f"line end {offset - run.line_bytes:+}"


def _shades(readings: list[Reading], axis: _OffsetAxis) -> list[Shade]:
    shades: list[Shade] = []
    splits = {
        (axis.x(r.run, _offset(r)), axis.step(_offset(r)) / 2, kind)
        for r in readings
        if (kind := _crossing(r)) in (LINE, PAGE)
    }
    for x, half, kind in sorted(splits):
        if shades and shades[-1].label == kind and x - half < shades[-1].end + 0.01:
            shades[-1] = shades[-1]._replace(end=x + half)
        else:
            shades.append(Shade(x - half, x + half, kind))
    return shades


def _heat_map(
    name: str, access: str, measure: str, ratios: list[Reading], comparing: bool
) -> Figure:
    grids, rows, skips = [], [], False
    for run, own in by_machine(ratios).items():
        widths = sorted({_width(r) for r in own})
        axis = _OffsetAxis.fitting(own, run.line_bytes, tail_share=None)
        cells = {(round(axis.x(run, _offset(r))), widths.index(_width(r))): r.at(0) for r in own}
        ticks = axis.ticks(run, relative=False) if axis.tail else []
        if axis.tail:
            skips = True
            first = run.page_bytes - axis.tail
            ticks.append((axis.x(run, first), str(first)))
        y_ticks = [(float(row), str(width)) for row, width in enumerate(widths)]
        grids.append(Grid(run.label if comparing else "", cells, ticks, y_ticks))
        for width, of_width in group(own, _width).items():
            kinds = group(of_width, _crossing)
            medians = [typical(kinds[k]).text() if k in kinds else "" for k in (INSIDE, LINE, PAGE)]
            rows.append([Cell(text) for text in (run.label, str(width), *medians)])
    subject = f"{access.capitalize()} {measure} by width and offset"
    plot = HeatPlot(
        _x_label(False), "Width in bytes", Scale("Cost over aligned", "ratio", True), grids, False
    )
    header = ["Machine", "Width", *map(words.sentence, (INSIDE, LINE, PAGE))]
    return Figure(
        f"{name} map",
        _worst_title(access, ratios, comparing) or subject,
        subject,
        "The same measurements, each over the aligned cost of its width. A stronger colour is "
        "slower.",
        plot,
        ratios,
        "Blank cells were not measured."
        + " The axis skips from the first line to the end of the page." * skips,
        tables=[Table("Median cost over aligned", header, rows)],
    )


def _worst_title(access: str, ratios: list[Reading], comparing: bool) -> str:
    misaligned = (r for r in ratios if _crossing(r) != "aligned")
    cases = group(misaligned, lambda r: (r.run, _width(r), _crossing(r)))
    if not cases:
        return ""
    medians = {case: typical(own) for case, own in cases.items()}
    worst = {
        run: max(own, key=lambda case: medians[case].value)
        for run, own in group(cases, lambda case: case[0]).items()
    }
    amount = across({run: medians[case] for run, case in worst.items()}, comparing)
    if comparing:
        return f"The costliest kind of misaligned {access} typically costs {amount}"
    highest = medians[next(iter(worst.values()))].value
    tied = [case for case in cases if medians[case].value * _TIE >= highest]
    widths = distinct(width for _, width, _ in tied)
    kinds = [kind for kind in (INSIDE, LINE, PAGE) if any(case[2] == kind for case in tied)]
    if highest <= _TIE:
        return f"No kind of misaligned {access} typically costs more than {amount}"
    size = words.sized(widths[0]) if len(widths) == 1 else "a"
    place = " or ".join(f"is {kind}" if kind == INSIDE else kind for kind in kinds)
    place = place.replace(f"{LINE} or {PAGE}", f"{LINE} or a page")
    amount = amount if len(tied) == 1 else f"up to {amount}"
    return f"The costliest case is {size} {access} that {place}, typically {amount}"
