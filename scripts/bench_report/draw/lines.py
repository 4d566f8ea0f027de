"""Panels of curves with error bands."""

from matplotlib.colors import to_hex

from bench_report.draw import pins
from bench_report.draw.axis import Frame, Range, fitted, value_range
from bench_report.draw.legend import Key, legend, state_keys
from bench_report.draw.panels import columns_for, log_remark, panel_titles, side_by_side
from bench_report.draw.sheet import Box, Sheet, blend
from bench_report.figures.model import Levels, LinePlot, Look, Mark, Panel, Series, marks_in
from bench_report.result import distinct, group

_STRIP = 0.92
_SHADE_COLOURS = ("#F0C050", "#7A4090")


def draw(sheet: Sheet, plot: LinePlot) -> None:
    em, marks = sheet.em, marks_in(*plot.panels)
    labels = distinct(shade.label for panel in plot.panels for shade in panel.shades)
    tints = (to_hex(blend(sheet.paper, colour, 0.27)) for colour in _SHADE_COLOURS)
    shades = dict(zip(labels, tints, strict=False))
    keys = [Key(label, look) for label, look in plot.legend]
    keys += [Key(label, Look(colour), "patch") for label, colour in shades.items()]
    if any(mark.estimate.expected is not None for mark in marks):
        keys.append(Key("the model's expectation", Look("", "", (0.6, 2.4))))
    dotted = (s for panel in plot.panels for s in panel.series if s.look.marker)
    legend(sheet, keys + state_keys(mark.state for series in dotted for mark in series.marks))

    crowded = any(len(_curves(panel)) > 4 or panel.gap for panel in plot.panels)
    most = int(sheet.width / ((20 if crowded else 14) * em))
    # One column of many panels would not fit a page, and four look best as a square.
    most = 2 if len(plot.panels) == 4 or (most < 2 < len(plot.panels)) else most
    if plot.columns:
        most = min(plot.columns, max(2, int(sheet.width / (8 * em))))
    columns = columns_for(len(plot.panels), most)
    aspect = 0.36 if any(panel.gap for panel in plot.panels) else 0.55
    if len(plot.panels) == 3 and columns == 2:  # which would leave a quarter blank
        columns, aspect = 1, 0.22
    height = min(max(aspect * sheet.width / columns, (10 if columns > 3 else 7) * em), 16 * em)
    shared = value_range(marks, plot.panels[0].y) if plot.share_y else None
    ranges = [shared or value_range(marks_in(panel), panel.y) for panel in plot.panels]
    ticks = [own.ticks_to_the_ends(int(height / (1.35 * em))) for own in ranges]
    gutter = max(sheet.measure(label) for own in ticks for _, label in own) + 0.6 * em
    left = sheet.left + 1.4 * em + gutter
    gap = 1.3 * em if shared else gutter + 0.9 * em
    lefts, width = side_by_side(columns, left, sheet.right - 0.5 * em, gap)
    xs = [mark.x for mark in marks] + [x for panel in plot.panels for x, _ in panel.ticks]
    xs += [shade.end for panel in plot.panels for shade in panel.shades]
    x_range = fitted(xs, plot.x, 0.025)

    top = sheet.y
    for first in range(0, len(plot.panels), columns):
        row = plot.panels[first : first + columns]
        panel_titles(sheet, [panel.title for panel in row], lefts, width)
        sheet.skip(_STRIP * max(len(_strips(panel)) for panel in row))
        pinned = [pins.arrange(sheet, panel, x_range, width) for panel in row]
        pin_strip = max(pins.strip_height(sheet, own) for own in pinned)
        sheet.y += pin_strip
        for column, panel in enumerate(row):
            box = Box(lefts[column], sheet.y, width, height)
            frame = Frame(sheet, box, x_range, ranges[first + column])
            frame.grid([frame.level(value) for value, _ in ticks[first + column]])
            y_ticks = [] if shared and column else ticks[first + column]
            frame.sides(frame.x_ticks(panel.ticks), y_ticks)
            _fill(frame, panel, shades)
            pins.draw(frame, pinned[column], pin_strip)
        sheet.y += height + 1.8 * em
    label = f"{plot.y_label}, log scale"
    if not all(own.log for own in ranges) or sheet.measure(label, 0.92) >= sheet.y - top:
        label, sheet.remark = plot.y_label, log_remark(plot.panels, ranges)
    sheet.side_caption(label, top, sheet.y)
    sheet.skip(-0.2)
    sheet.caption(plot.x.label, left)


def _fill(frame: Frame, panel: Panel, shades: dict[str, str]) -> None:
    sheet = frame.sheet
    for label, own in group(panel.shades, lambda shade: shade.label).items():
        shapes = [frame.upright(shade.start) + frame.upright(shade.end)[::-1] for shade in own]
        sheet.areas(shapes, shades[label])
    if panel.gap is not None:
        x, y, size = frame.x(panel.gap), frame.box.bottom, 0.3 * sheet.em
        slashes = [
            [(x + d - size / 2, y + size), (x + d + size / 2, y - size)] for d in (-1.2, 1.2)
        ]
        sheet.strokes(slashes, sheet.soft, 0.7, zorder=3)
    if panel.y.kind == "ratio":
        sheet.strokes([frame.level(1)], sheet.ink, 0.8, zorder=2)
    strips = _strips(panel)
    for place, levels in enumerate(reversed(strips), 1):
        _levels(frame, levels, frame.box.top - place * _STRIP * sheet.em, len(strips) <= 2)
    curves = _curves(panel)
    for series in curves:
        _series(frame, series, panel.gap, neighbours=len(curves) - 1)


def _curves(panel: Panel) -> list[Series]:
    return [series for series in panel.series if not series.look.pinned]


def _strips(panel: Panel) -> list[Levels]:
    """One plain strip stands for machines whose caches are all alike."""
    if len(panel.levels) > 1 and all(own.ends == panel.levels[0].ends for own in panel.levels):
        return [Levels(Look("", ""), panel.levels[0].ends)]
    return panel.levels


def _levels(frame: Frame, levels: Levels, top: float, with_edges: bool) -> None:
    """A strip over the panel that names the memory level along x."""
    sheet, box = frame.sheet, frame.box
    colour, height = sheet.colour(levels.look.colour), (_STRIP - 0.08) * sheet.em
    start, cells = box.left, []
    for name, end in [*((name, frame.x(x)) for name, x in levels.ends), ("DRAM", box.right)]:
        if end - start > 1.5:
            cells.append(Box(start + 0.5, top, end - start - 1, height).corners)
            scale = min(0.72, (end - start - 2) / sheet.measure(name, 1))
            if scale > 0.5:
                sheet.text((start + end) / 2, top + height / 2, name, scale, colour, "center")
        start = max(start, end)
    sheet.areas(cells, blend(colour, sheet.paper, 0.88))
    sheet.dots([(box.left - 0.4 * sheet.em, top + height / 2)], levels.look, "stable")
    if with_edges:
        edges = [frame.upright(x) for _, x in levels.ends if _within(frame.xs, x)]
        sheet.strokes(edges, blend(colour, sheet.paper, 0.55), 0.6, linestyles=(0, (2, 2)))


def _within(along: Range, value: float) -> bool:
    return along.low < value < along.high


def _unbroken(marks: list[Mark], gap: float | None) -> list[list[Mark]]:
    parts: list[list[Mark]] = []
    for mark in marks:
        if not parts or mark.after_gap or (gap is not None and parts[-1][-1].x <= gap < mark.x):
            parts.append([])
        parts[-1].append(mark)
    return parts


def _series(frame: Frame, series: Series, gap: float | None, neighbours: int) -> None:
    sheet, look = frame.sheet, series.look
    bands = []
    for part in _unbroken(series.marks, gap):
        sheet.curve([frame.at(mark.x, mark.estimate.value) for mark in part], look)
        if any(mark.estimate.low is not None for mark in part):
            lows, highs = ([frame.at(m.x, m.estimate.ends[i]) for m in part] for i in (0, 1))
            if len(part) == 1:
                sheet.strokes([lows + highs], sheet.colour(look.colour), 0.8)
            bands.append(lows + highs[::-1])
        expected = [
            frame.at(m.x, m.estimate.expected) for m in part if m.estimate.expected is not None
        ]
        sheet.curve(expected, look._replace(dashes=(0.6, 2.4)))
    sheet.areas(bands, sheet.colour(look.colour), alpha=0.2 if neighbours < 4 else 0.1, zorder=2)

    # On a dense curve only some points get their marker; a noisy one always does.
    dense = len(series.marks) > frame.box.width / (0.6 * sheet.em)
    spacing = (2 * sheet.em if neighbours else frame.box.width * 2) if dense else 0
    places: dict[str, list[tuple[float, float]]] = {}
    last = frame.box.left - spacing / 2 if dense and not neighbours else -spacing
    for mark in series.marks:
        place = frame.at(mark.x, mark.estimate.value)
        due = place[0] - last >= spacing
        last = place[0] if due else last
        alone = gap is not None and mark.x > gap >= series.marks[-2:][0].x
        if due or alone or mark.after_gap or mark.state != "stable":
            places.setdefault(mark.state, []).append(place)
    for state, own in places.items():
        sheet.dots(own, look, state, 0.85 if dense else 1)
