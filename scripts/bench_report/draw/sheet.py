"""A figure that is filled from the top down, in points, and is as tall as what it holds."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from matplotlib import rcParams
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, ScaledTranslation

from bench_report.draw.fonts import font_for
from bench_report.figures.model import Look

Place = tuple[float, float]
Colour = str | tuple[float, ...]
Style = tuple[tuple[str, Any], ...]  # an artist's keywords

# A number stays with its unit, and "(not advised)" stays whole.
_BREAK = re.compile(
    r"(?<![\d×])(?<!\(not) +|(?<=[\d×]) +(?!(?:ns|cycles|bytes|[KMG]?i?B|GB/s|faster|slower)\b)"
)

HATCH = "//////"
SMALL = 0.85
LEADING = 1.3
_USUAL_EM = 9.5  # lines and markers grow and shrink with the type


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def corners(self) -> list[Place]:
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        return [(left, top), (right, top), (right, bottom), (left, bottom)]


def blend(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(a + (b - a) * share for a, b in zip(to_rgb(colour), to_rgb(other), strict=True))


def is_dark(colour: Colour) -> bool:
    red, green, blue = to_rgb(colour)
    return bool(0.3 * red + 0.59 * green + 0.11 * blue < 0.52)


@lru_cache(maxsize=8192)
def _width(text: str, font: Any) -> float:
    return float(text_to_path.get_text_width_height_descent(text, font, False)[0])


class Sheet:
    def __init__(self, inches: float) -> None:
        self.figure = Figure(figsize=(inches, 1))
        self.em: float = rcParams["font.size"]
        self.left = self.em * 0.4
        self.right = inches * 72 - self.left
        self.y = self.left
        self.remark = ""  # what the layout left no room to say; it joins the note
        self.ink: Colour = rcParams["text.color"]
        self.paper: Colour = rcParams["figure.facecolor"]
        self.soft = blend(self.ink, self.paper, 0.28)
        top_left = ScaledTranslation(0, 1, self.figure.transFigure)
        self.points = Affine2D().scale(1 / 72, -1 / 72) + self.figure.dpi_scale_trans + top_left
        # An artist costs far more than a point, so those of one style share one.
        self._strokes: dict[Style, list[Sequence[Place]]] = {}
        self._dots: dict[Style, list[Place]] = {}

    @property
    def width(self) -> float:
        return self.right - self.left

    def skip(self, ems: float) -> None:
        self.y += ems * self.em

    def colour(self, colour: str) -> Colour:
        if colour and is_dark(self.paper) and is_dark(colour):
            return blend(colour, "white", 0.35)
        return colour or self.ink

    def measure(self, text: str, scale: float = SMALL, bold: bool = False) -> float:
        return _width(text, font_for(text, self.em * scale, bold)) if text else 0

    def wrap(self, text: str, width: float, scale: float = SMALL, bold: bool = False) -> list[str]:
        lines: list[str] = []
        space = self.measure("n n", scale, bold) - self.measure("nn", scale, bold)
        used = width
        for word in _BREAK.split(text.strip()) if text.strip() else []:
            length = self.measure(word, scale, bold)
            if length > width:
                word = self.fit(word, width, scale, bold)
            if used + space + length > width * 0.99:
                lines.append(word)
                used = length
            else:
                lines[-1] += " " + word
                used += space + length
        return lines

    def fit(self, text: str, width: float, scale: float = SMALL, bold: bool = False) -> str:
        """Shortens a text in its middle until it fits."""
        keep, short = min(len(text), 200), text
        while keep > 1 and self.measure(short, scale, bold) > width:
            keep = keep * 9 // 10
            short = f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"
        return short

    def text(
        self,
        x: float,
        y: float,
        text: str,
        scale: float = SMALL,
        colour: Colour | None = None,
        align: str = "left",
        bold: bool = False,
        upright: bool = False,
    ) -> None:
        """One line, whose middle is at `y`; or at `x` where it is upright."""
        drop = 0.36 * self.em * scale
        self.figure.text(
            *((x + drop, y) if upright else (x, y + drop)),
            text,
            transform=self.points,
            fontproperties=font_for(text, self.em * scale, bold),
            color=colour or self.ink,
            ha=align,
            va="baseline",
            rotation=90 * upright,
            rotation_mode="anchor",
            zorder=10,
        )

    def paragraph(
        self, text: str, scale: float, colour: Colour | None = None, bold: bool = False
    ) -> None:
        for line in self.wrap(text, self.width, scale, bold):
            self.text(self.left, self.y + self.em * scale * 0.6, line, scale, colour, bold=bold)
            self.skip(scale * LEADING)

    def caption(self, text: str, left: float) -> None:
        """The label under an x axis that starts at `left`."""
        for line in self.wrap(text, self.right - left, 0.92):
            self.text((left + self.right) / 2, self.y + 0.6 * self.em, line, 0.92, align="center")
            self.skip(0.92 * LEADING)

    def side_caption(self, text: str, top: float, bottom: float) -> None:
        self.text(
            self.left + 0.5 * self.em, (top + bottom) / 2, text, 0.92, None, "center", upright=True
        )

    def strokes(
        self, lines: Sequence[Sequence[Place]], colour: Colour, width: float, **style: Any
    ) -> None:
        if lines:
            style = {"zorder": 1, "colors": (colour,), "linewidths": width, **style}
            self._strokes.setdefault(tuple(style.items()), []).extend(lines)

    def areas(self, shapes: Sequence[Sequence[Place]], colour: Colour, **style: Any) -> None:
        if shapes:
            style = {"zorder": 0.5, "facecolors": [colour], "linewidths": 0, **style}
            self.figure.add_artist(PolyCollection(shapes, transform=self.points, **style))

    def _trace(self, places: Sequence[Place], **style: Any) -> None:
        if places:
            xs, ys = zip(*places, strict=True)
            self.figure.add_artist(Line2D(xs, ys, transform=self.points, **style))

    def line_style(self, look: Look) -> dict[str, Any]:
        return {
            "color": self.colour(look.colour),
            "linestyle": (0, look.dashes) if look.dashes else "-",
            "linewidth": rcParams["lines.linewidth"] * self.em / _USUAL_EM,
        }

    def dot_style(self, look: Look, state: str, scale: float) -> dict[str, Any]:
        """Filled, unless noisy: hollow for a wide interval, and a cross for other load."""
        colour = self.colour(look.colour)
        marker = {"disturbed": "x", "expected": "|"}.get(state, look.marker)
        bulk = {"*": 1.45, "D": 0.85, "s": 0.92, "P": 1.2, "p": 1.15, "x": 1.15, "|": 2.2}
        size = rcParams["lines.markersize"] * self.em / _USUAL_EM * scale * bulk.get(marker, 1)
        return {
            "marker": marker,
            "markersize": size * look.size,
            "markerfacecolor": colour if state == "stable" else self.paper,
            "markeredgecolor": colour,
            "markeredgewidth": {"stable": 0.3, "unstable": 0.7}.get(state, 1),
        }

    def curve(self, places: Sequence[Place], look: Look) -> None:
        self._trace(places, marker="", zorder=3, **self.line_style(look))

    def dots(self, places: Sequence[Place], look: Look, state: str, scale: float = 1) -> None:
        key = (("zorder", 4), *self.dot_style(look, state, scale).items())
        self._dots[key] = [*self._dots.pop(key, []), *places]  # the latest style goes on top

    def finish(self, stamp: str) -> None:
        for shared, lines in self._strokes.items():
            self.figure.add_artist(LineCollection(lines, transform=self.points, **dict(shared)))
        for shared, places in self._dots.items():
            self._trace(places, linestyle="", **dict(shared))
        self.y += self.left
        self.figure.set_figheight(self.y / 72)
        if stamp:
            size = min(self.width / (0.85 * len(stamp)), self.y / 4)
            style = {"ha": "center", "va": "center", "weight": "bold", "zorder": 20}
            self.figure.text(
                0.5, 0.5, stamp, size=size, color="#CC3311", alpha=0.35, rotation=15, **style
            )
