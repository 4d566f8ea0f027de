"""The legend over a figure's panels."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from bench_report import words
from bench_report.draw.fonts import font_for
from bench_report.draw.sheet import HATCH, SMALL, Sheet
from bench_report.figures.model import Look

# In the legend's ems.
_TEXT_PAD = 0.5
_COLUMN_GAP = 1.2


class Key(NamedTuple):
    label: str
    look: Look
    kind: str = "line"  # line, patch, hatch, or a point's state


def state_keys(states: Iterable[str]) -> list[Key]:
    seen = set(states)
    return [
        Key(words.noise(state), Look(""), state)
        for state in ("unstable", "disturbed")
        if state in seen
    ]


def _handle(sheet: Sheet, key: Key) -> Any:
    look = key.look._replace(size=min(key.look.size, 1.4))
    if key.kind in ("patch", "hatch"):
        hatch = HATCH if key.kind == "hatch" else None
        fill = sheet.paper if hatch else look.colour or sheet.ink
        return Patch(facecolor=fill, edgecolor=sheet.soft, linewidth=0.4, hatch=hatch)
    dot = sheet.dot_style(look, "stable" if key.kind == "line" else key.kind, 1.2)
    line = sheet.line_style(look) if key.kind == "line" and not look.pinned else {"linestyle": ""}
    return Line2D([], [], **line, **dot)


def _columns(widths: list[float], room: float) -> int:
    """The most that fit, as matplotlib fills them."""
    counts = range(len(widths), 1, -1)
    return next((n for n in counts if sum(map(max, np.array_split(widths, n))) <= room), 1)


def legend(sheet: Sheet, keys: list[Key]) -> None:
    if not keys:
        return
    em = SMALL * sheet.em
    handle = 2.6 if any(key.kind == "line" for key in keys) else 1.2
    beside = (handle + _TEXT_PAD + _COLUMN_GAP) * em
    labels = [sheet.fit(words.shortened(key.label, 72), sheet.width - beside) for key in keys]
    widths = [sheet.measure(label) + beside for label in labels]
    box = sheet.figure.legend(
        [_handle(sheet, key) for key in keys],
        [""] * len(keys),
        ncols=_columns(widths, sheet.width + _COLUMN_GAP * em),
        loc="upper left",
        bbox_to_anchor=(sheet.left, sheet.y),
        bbox_transform=sheet.points,
        prop=font_for("".join(labels), em, False),
        frameon=False,
        borderpad=0.1,
        borderaxespad=0,
        handlelength=handle,
        handletextpad=_TEXT_PAD,
        columnspacing=_COLUMN_GAP,
    )
    # Given at the start, a label with a leading underscore would be dropped.
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set_text(label)
    pixels = box.get_window_extent(FigureCanvasAgg(sheet.figure).get_renderer()).height
    sheet.y += pixels * 72 / sheet.figure.dpi + 0.5 * sheet.em
