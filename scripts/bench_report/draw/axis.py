"""Ranges, ticks and the frame of a panel.

A default report takes 13 to 16 s of CPU time. With matplotlib's Axes and log locators it took 21 to
23 s, which is 13 s on two cores, and a range of 0.7× to 3× had no tick below 1×. Axes that only
drew the ticks chosen here took 19 to 21 s, and would replace no more than `grid` and `sides`.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from matplotlib import rcParams
from matplotlib.ticker import MaxNLocator

from bench_report import words
from bench_report.draw.sheet import SMALL, Box, Place, Sheet
from bench_report.figures.model import Mark, Scale

Tick = tuple[float, str]

_OVERHANG = 0.35  # of a label beyond its panel, in ems
_BARE_END = 0.18  # of an axis
_ROUND = (1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)


class Range(NamedTuple):
    low: float
    high: float
    log: bool
    kind: str

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        value = min(max(value, self.low), self.high)
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> list[Tick]:
        most = max(most, 2)
        if self.log and self.high > 3 * self.low:
            values = self._log_ticks(most)
        else:
            locator = MaxNLocator(most - 1, steps=[1, 2, 5, 10], min_n_ticks=2)
            values = self._inside(map(float, locator.tick_values(self.low, self.high)))
        return [(value, self._label(value)) for value in values]

    def ticks_to_the_ends(self, most: int) -> list[Tick]:
        """Adds a round value wherever a long end of a log scale would have no tick."""
        ticks = self.ticks(most)
        if not self.log:
            return ticks
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)))
        values = self._inside(m * 10.0**p for p in powers for m in _ROUND)
        least = max(_BARE_END, 1 / max(most, 2))
        below = [v for v in values if self.share(ticks[0][0]) - self.share(v) >= least]
        above = [v for v in values if self.share(v) - self.share(ticks[-1][0]) >= least]
        added = [own[len(own) // 2] for own in (below, above) if own]
        return sorted(ticks + [(value, self._label(value)) for value in added])

    def _inside(self, values: Iterable[float]) -> list[float]:
        return [value for value in values if self.low - 1e-12 <= value <= self.high + 1e-12]

    def _log_ticks(self, most: int) -> list[float]:
        base = 2 if self.kind in ("bytes", "count") else 10
        powers = range(
            math.floor(math.log(self.low, base)), math.ceil(math.log(self.high, base)) + 1
        )
        ladders = [[m * 10.0**p for p in powers for m in ms] for ms in ((1, 2, 5), (1, 3))]
        ladders = ladders if base == 10 else []
        if base == 10 and len(self._inside(ladders[0])) < 3:
            ladders.insert(0, [m * 10.0**p for p in powers for m in (1, 2, 3, 5, 7)])
        elif self.kind == "ratio":
            ladders.insert(1, [4.0**p for p in range(-12, 13)])
        ladders += [[float(base) ** p for p in powers if p % n == 0] for n in (1, 2, 3, 4, 5, 10)]
        choices = [ticks for ticks in map(self._inside, ladders) if len(ticks) >= 2]
        fitting = (ticks for ticks in choices if len(ticks) <= most)
        return next(fitting, choices[-1] if choices else [self.low, self.high])

    def _label(self, value: float) -> str:
        if self.kind in ("bytes", "count"):
            return words.count(value)
        return f"{value:.6f}".rstrip("0").rstrip(".") + ("×" if self.kind == "ratio" else "")


def fitted(values: Iterable[float], scale: Scale, margin: float = 0.04) -> Range:
    known = list(values)
    low, high = min(known), max(known)
    if scale.log and low > 0:
        spare = max((high / low) ** margin, math.sqrt(1.3 * low / high))
        return Range(low / spare, high * spare, True, scale.kind)
    spare = (high - low) * margin or 0.5
    return Range(low - spare, high + spare, False, scale.kind)


def value_range(marks: Iterable[Mark], scale: Scale, margin: float = 0.07) -> Range:
    """Includes 1 for ratios, and 0 on a linear scale. A wild interval runs off the edge."""
    estimates = [mark.estimate for mark in marks]
    values = [e.value for e in estimates] + [
        e.expected for e in estimates if e.expected is not None
    ]
    low, high = min(values), max(values)
    values += [min(max(end, low / 1.3), high * 1.3) for e in estimates for end in e.ends if low > 0]
    if scale.kind == "ratio":
        values.append(1)
    if scale.log and low > 0:
        return fitted(values, scale, margin)
    top = max(values) * (1 + margin) if high > 0 else 1
    return Range(min(0, low) - top * margin / 2, top, False, scale.kind)


class Frame(NamedTuple):
    """A panel's box and the ranges along its sides."""

    sheet: Sheet
    box: Box
    xs: Range
    ys: Range

    def x(self, value: float) -> float:
        return self.box.left + self.box.width * self.xs.share(value)

    def y(self, value: float) -> float:
        return self.box.bottom - self.box.height * self.ys.share(value)

    def at(self, x: float, y: float) -> Place:
        return self.x(x), self.y(y)

    def upright(self, x: float) -> list[Place]:
        return [(self.x(x), self.box.top), (self.x(x), self.box.bottom)]

    def level(self, y: float) -> list[Place]:
        return [(self.box.left, self.y(y)), (self.box.right, self.y(y))]

    def grid(self, lines: list[list[Place]]) -> None:
        if rcParams["axes.facecolor"] != rcParams["figure.facecolor"]:
            self.sheet.areas([self.box.corners], rcParams["axes.facecolor"], zorder=0.1)
        if rcParams["axes.grid"]:
            style = {"linestyles": rcParams["grid.linestyle"], "alpha": rcParams["grid.alpha"]}
            self.sheet.strokes(lines, rcParams["grid.color"], rcParams["grid.linewidth"], **style)

    def _label_middle(self, value: float, label: str) -> float:
        inset = self.sheet.measure(label) / 2 - _OVERHANG * self.sheet.em
        return min(max(self.x(value), self.box.left + inset), self.box.right - inset)

    def _spaced_out(self, ticks: list[Tick]) -> list[Tick]:
        """Drops each tick whose label would touch that of an earlier one."""
        kept: dict[Tick, tuple[float, float]] = {}
        for tick in ticks:
            x, half = self._label_middle(*tick), self.sheet.measure(tick[1]) / 2
            if all(abs(x - at) > half + own + 0.7 * self.sheet.em for at, own in kept.values()):
                kept[tick] = x, half
        return list(kept)

    def x_ticks(self, ticks: list[Tick] | None = None) -> list[Tick]:
        """The given ticks that fit, or the most of the range's own that all fit."""
        if ticks:
            return self._spaced_out(ticks)
        for most in range(min(9, int(self.box.width / (2.2 * self.sheet.em))), 2, -1):
            own = self.xs.ticks(most)
            if self._spaced_out(own) == own:
                return own
        return self._spaced_out(self.xs.ticks(2))

    def sides(self, x_ticks: list[Tick], y_ticks: list[Tick], boxed: bool = False) -> None:
        sheet, box = self.sheet, self.box
        corners = box.corners
        lines = [
            [corners[i], corners[(i + 1) % 4]]
            for i, side in enumerate(("top", "right", "bottom", "left"))
            if boxed or rcParams[f"axes.spines.{side}"]
        ]
        tick = 0.28 * sheet.em
        for value, label in x_ticks:
            x = self.x(value)
            lines.append([(x, box.bottom), (x, box.bottom + tick)])
            middle = self._label_middle(value, label)
            sheet.text(middle, box.bottom + 0.9 * sheet.em, label, SMALL, sheet.soft, "center")
        for value, label in y_ticks:
            y = self.y(value)
            lines.append([(box.left - tick, y), (box.left, y)])
            sheet.text(box.left - 1.6 * tick, y, label, SMALL, sheet.soft, "right")
        sheet.strokes(lines, rcParams["axes.edgecolor"], rcParams["axes.linewidth"], zorder=2.5)
