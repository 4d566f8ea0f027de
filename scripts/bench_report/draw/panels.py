"""Arranges a figure's panels in rows and columns."""

import math

from bench_report import words
from bench_report.draw.axis import Range
from bench_report.draw.sheet import LEADING, SMALL, Sheet
from bench_report.figures.model import Panel


def columns_for(panels: int, most: int) -> int:
    """As few columns as keep the number of rows, so that the last row is nearly full."""
    return math.ceil(panels / math.ceil(panels / max(1, most)))


def side_by_side(columns: int, left: float, right: float, gap: float) -> tuple[list[float], float]:
    """Each column's left edge, and their width."""
    width = (right - left - gap * (columns - 1)) / columns
    return [left + column * (width + gap) for column in range(columns)], width


def log_remark(panels: list[Panel], ranges: list[Range]) -> str:
    """For an axis label that cannot say so itself."""
    titles = [panel.title for panel, own in zip(panels, ranges, strict=True) if own.log]
    if len(titles) == len(panels):
        return "Values are on a log scale."
    listed = words.listing(f"“{title}”" for title in titles)
    return f"The scale is logarithmic for {listed}." * bool(titles)


def panel_titles(sheet: Sheet, titles: list[str], lefts: list[float], width: float) -> None:
    """Writes the titles over one row of panels, and moves below them."""
    wrapped = [sheet.wrap(title, width, SMALL, bold=True) for title in titles]
    step = SMALL * LEADING * sheet.em
    most = max(map(len, wrapped))
    for lines, left in zip(wrapped, lefts, strict=False):
        for row, line in enumerate(lines, most - len(lines)):
            sheet.text(left, sheet.y + (row + 0.5) * step, line, bold=True)
    sheet.y += most * step + 0.25 * sheet.em
