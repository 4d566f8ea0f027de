"""Labelled rows, each with a dot and an interval for every machine."""

from bench_report import words
from bench_report.draw.axis import Frame, Range, value_range
from bench_report.draw.legend import Key, legend, state_keys
from bench_report.draw.panels import columns_for, log_remark, panel_titles, side_by_side
from bench_report.draw.sheet import LEADING, SMALL, Box, Sheet, blend
from bench_report.figures.model import Look, Panel, RowPlot, marks_in
from bench_report.result import distinct, group


def draw(sheet: Sheet, plot: RowPlot) -> None:
    em = sheet.em
    marks = marks_in(*plot.panels)
    keys = [Key(label, look, "stable") for label, look in plot.legend]
    if any(mark.estimate.expected is not None for mark in marks):
        keys.append(Key("the model's expectation", Look(""), "expected"))
    legend(sheet, keys + state_keys(mark.state for mark in marks))

    lanes = [label for label, _ in plot.legend] or distinct(s.label for s in plot.panels[0].series)
    room = sheet.width * (0.5 if len(plot.panels) == 1 else 0.3)
    labels = [sheet.wrap(row, room, bold=i in plot.headings) for i, row in enumerate(plot.rows)]
    widest = max(
        (
            sheet.measure(line, bold=i in plot.headings)
            for i, own in enumerate(labels)
            for line in own
        ),
        default=0,
    )
    step = SMALL * LEADING * em
    heights = [
        max(len(own) * step, 0 if i in plot.headings else 0.5 * em * len(lanes), step) + 0.25 * em
        for i, own in enumerate(labels)
    ]
    left, gap = sheet.left + widest + 0.7 * em, 1.1 * em
    columns = columns_for(len(plot.panels), int((sheet.right - left) / (7.5 * em)))
    lefts, width = side_by_side(columns, left, sheet.right - 0.3 * em, gap)

    ranges = [value_range(marks if plot.share_scale else marks_in(p), p.y) for p in plot.panels]
    for first in range(0, len(plot.panels), columns):
        row = plot.panels[first : first + columns]
        panel_titles(sheet, [panel.title for panel in row], lefts, width + gap / 2)
        top, boxes = sheet.y, []
        for index, (lines, height) in enumerate(zip(labels, heights, strict=True)):
            boxes.append(Box(sheet.left, sheet.y, sheet.width, height))
            for place, line in enumerate(lines):
                y = sheet.y + height / 2 + (place - (len(lines) - 1) / 2) * step
                sheet.text(left - 0.6 * em, y, line, align="right", bold=index in plot.headings)
            sheet.y += height
        stripes = [box.corners for i, box in enumerate(boxes) if i % 2 and i not in plot.headings]
        sheet.areas(stripes, sheet.ink, alpha=0.04, zorder=0.2)
        rules = [box.corners[:2] for i, box in enumerate(boxes) if i and i in plot.headings]
        sheet.strokes(rules, sheet.soft, 0.4)
        for panel, panel_left, xs in zip(row, lefts, ranges[first:], strict=False):
            with_values = len(lanes) == 1
            if with_values:
                xs = _widened(xs, min(0.45, (5.5 if plot.value_labels else 3) * em / width))
            box = Box(panel_left, top, width, sheet.y - top)
            frame = Frame(sheet, box, xs, Range(0, 1, False, "number"))
            _panel(frame, plot, panel, boxes, lanes, with_values)
        sheet.skip(1.8)
    sheet.skip(-0.2)
    all_log = all(own.log for own in ranges)
    sheet.caption(plot.label + ", log scale" * all_log, left)
    sheet.remark = "" if all_log else log_remark(plot.panels, ranges)


def _widened(along: Range, share: float) -> Range:
    """Leaves that share of the axis free at its end, for the values' labels."""
    if along.log:
        return along._replace(high=along.low * (along.high / along.low) ** (1 / (1 - share)))
    return along._replace(high=along.low + (along.high - along.low) / (1 - share))


def _panel(
    frame: Frame, plot: RowPlot, panel: Panel, rows: list[Box], lanes: list[str], with_values: bool
) -> None:
    sheet = frame.sheet
    ticks = frame.x_ticks()
    frame.grid([frame.upright(value) for value, _ in ticks])
    frame.sides(ticks, [])
    is_ratio = panel.y.kind == "ratio"
    origin = frame.x(1 if is_ratio else 0)
    if is_ratio:
        sheet.strokes([frame.upright(1)], sheet.ink, 0.8, zorder=2)
    for label, machine, marks in panel.series:
        lane = (lanes.index(label) - (len(lanes) - 1) / 2) * 0.5 * sheet.em
        kinds = group(marks, lambda m: (plot.colours.get(int(m.x)), m.state))
        for (colour, state), own in kinds.items():
            look = machine if colour is None else machine._replace(colour=colour)
            ink = sheet.colour(look.colour)
            at = [(rows[int(m.x)].top + rows[int(m.x)].height / 2 + lane, m.estimate) for m in own]
            bars = [[(origin, y), (frame.x(e.value), y)] for y, e in at]
            thickness = sheet.em * (0.5 if len(lanes) == 1 else 0.3)
            if is_ratio or not frame.xs.log:  # a log scale has no zero for a bar to start from
                sheet.strokes(bars, blend(ink, sheet.paper, 0.68), thickness, zorder=1.5)
            spans = [[(frame.x(end), y) for end in e.ends] for y, e in at if e.low is not None]
            sheet.strokes(spans, ink, 0.9, zorder=3)
            sheet.dots([(frame.x(e.value), y) for y, e in at], look, state, 1.25)
            expected = [(frame.x(e.expected), y) for y, e in at if e.expected is not None]
            sheet.dots(expected, Look(""), "expected")
            for (y, estimate), mark in zip(at, own, strict=True) if with_values else []:
                end = max(origin, frame.x(max(estimate.ends[1], estimate.expected or 0)))
                value = words.times(estimate.value) if is_ratio else words.number(estimate.value)
                text = plot.value_labels.get(mark.label) or value
                x = min(end + 0.45 * sheet.em, frame.box.right - sheet.measure(text, 0.78))
                sheet.text(x, y, text, 0.78, sheet.soft)
