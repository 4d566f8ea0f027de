"""Points that are singled out on a curve.

On the curve their markers would hide each other, and moved along y they would read as other
values. So they stand in a strip over the panel, and a dotted line leads to each one's point.
"""

from typing import NamedTuple

from bench_report.draw.axis import Frame, Range
from bench_report.draw.sheet import Box, Sheet, blend
from bench_report.figures.model import Look, Mark, Panel

_SPACING = 2.2  # in plain markers; the widest here is a star of about that size
_MARGIN = 0.1  # over and under the lanes, in lanes


class Pin(NamedTuple):
    look: Look
    mark: Mark
    lane: int  # from the panel upwards


def _pitch(sheet: Sheet) -> float:
    return _SPACING * float(sheet.dot_style(Look(""), "stable", 1)["markersize"])


def arrange(sheet: Sheet, panel: Panel, xs: Range, width: float) -> list[Pin]:
    """Gives each the lowest lane that has room for it."""
    least = _pitch(sheet) / width
    pins: list[Pin] = []
    for series in panel.series:
        for mark in series.marks if series.look.pinned else []:
            taken = {p.lane for p in pins if abs(xs.share(p.mark.x) - xs.share(mark.x)) < least}
            pins.append(Pin(series.look, mark, min(set(range(len(taken) + 1)) - taken)))
    return pins


def strip_height(sheet: Sheet, pins: list[Pin]) -> float:
    return _pitch(sheet) * max((pin.lane + 1 + 2 * _MARGIN for pin in pins), default=0)


def draw(frame: Frame, pins: list[Pin], height: float) -> None:
    sheet, box, pitch = frame.sheet, frame.box, _pitch(frame.sheet)
    if pins:
        spare = 0.3 * pitch  # for the markers at either end
        strip = Box(box.left - spare, box.top - height, box.width + 2 * spare, height)
        sheet.areas([strip.corners], blend(sheet.paper, sheet.ink, 0.07))
    for look, mark, lane in pins:
        point = frame.at(mark.x, mark.estimate.value)
        head = point[0], box.top - (lane + 0.5 + _MARGIN) * pitch
        sheet.strokes([[head, point]], sheet.colour(look.colour), 0.5, linestyles=(0, (1, 2)))
        sheet.dots([point], Look(look.colour), "stable", 0.7)
        sheet.dots([head], look, mark.state)
