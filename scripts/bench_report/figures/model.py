"""What a figure shows, apart from how it is drawn."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bench_report.result import Estimate, Point, Run
from bench_report.table import Table


class Look(NamedTuple):
    """Colour never stands alone: the marker or the dashes also tell series apart in grey."""

    colour: str  # empty for the style's text colour
    marker: str = "o"
    dashes: tuple[float, ...] = ()
    size: float = 1  # of the marker

    @property
    def pinned(self) -> bool:
        """A larger marker singles out a point, and has no line."""
        return self.size > 1


class Mark(NamedTuple):
    x: float  # a row's number in a `RowPlot`
    estimate: Estimate
    state: str
    label: str = ""  # names x in the table of data
    after_gap: bool = False  # no line may join it to the mark before


class Series(NamedTuple):
    label: str
    look: Look
    marks: list[Mark]


class Scale(NamedTuple):
    label: str
    kind: str = "number"  # number, ratio, bytes or count
    log: bool = False


class Levels(NamedTuple):
    """Where each of a machine's caches ends along x."""

    look: Look
    ends: list[tuple[str, float]]


class Shade(NamedTuple):
    start: float
    end: float
    label: str


@dataclass
class Panel:
    title: str
    series: list[Series]
    y: Scale
    levels: list[Levels] = field(default_factory=list)
    shades: list[Shade] = field(default_factory=list)
    ticks: list[tuple[float, str]] = field(default_factory=list)  # by importance; empty for any
    gap: float | None = None  # where x breaks


def marks_in(*panels: Panel) -> list[Mark]:
    return [mark for panel in panels for series in panel.series for mark in series.marks]


@dataclass
class LinePlot:
    x: Scale
    y_label: str
    panels: list[Panel]
    legend: list[tuple[str, Look]]
    share_y: bool = False
    columns: int = 0  # as many as this if they can be read at all; 0 for as many as fit well


@dataclass
class RowPlot:
    """Labelled rows, with a column for each panel. A panel's `y` is the scale of its values."""

    rows: list[str]
    headings: set[int]  # rows that only name those below them
    panels: list[Panel]
    label: str
    legend: list[tuple[str, Look]] = field(default_factory=list)
    colours: dict[int, str] = field(default_factory=dict)  # rows that keep a colour of their own
    share_scale: bool = False
    value_labels: dict[str, str] = field(default_factory=dict)  # by row, in place of the number

    def part(self, start: int, end: int) -> "RowPlot":
        def cut(series: Series) -> Series:
            marks = [m._replace(x=m.x - start) for m in series.marks if start <= m.x < end]
            return series._replace(marks=marks)

        panels = [replace(panel, series=list(map(cut, panel.series))) for panel in self.panels]
        return replace(
            self,
            rows=self.rows[start:end],
            headings={row - start for row in self.headings},
            panels=[panel for panel in panels if any(series.marks for series in panel.series)],
            colours={row - start: colour for row, colour in self.colours.items()},
        )


@dataclass
class Grid:
    title: str
    cells: dict[tuple[int, int], Mark]  # by column and row
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    classes: bool = False  # the values are indices into `HeatPlot.classes`


@dataclass
class HeatPlot:
    x_label: str
    y_label: str
    colour: Scale
    grids: list[Grid]
    square: bool
    classes: list[tuple[str, str]] = field(default_factory=list)  # name and colour


class Block(NamedTuple):
    start: int
    size: int
    kind: str  # hot, cold, padding, or next for the elements that follow
    label: str = ""
    heat: float | None = None  # from 0 to 1, for a hot block that a profile has timed


class ByteMap(NamedTuple):
    title: str
    remark: str
    colour: str
    arrays: list[list[Block]]


@dataclass
class BytePlot:
    line_bytes: int
    row_bytes: int
    maps: list[ByteMap]


Plot = LinePlot | RowPlot | HeatPlot | BytePlot


class Reading(NamedTuple):
    """One plotted value, with where it came from."""

    run: Run
    point: Point
    metric: str
    estimate: Estimate
    state: str

    def at(self, x: float, label: str = "") -> Mark:
        return Mark(x, self.estimate, self.state, label)

    def in_level(self, level: str) -> "Reading":
        return self._replace(point=self.point._replace(level=level))


class Drawing(NamedTuple):
    """All that goes on the paper."""

    name: str
    title: str
    subtitle: str
    note: str
    stamp: str
    plot: Plot


@dataclass
class Figure:
    name: str
    title: str  # the finding
    subject: str  # what is plotted
    summary: str  # how to read it, for the page
    plot: Plot
    readings: list[Reading]
    remark: str = ""  # joins the note under the plot
    tables: list[Table] = field(default_factory=list)  # where the plot's own would be too long
    records: list[dict[str, object]] = field(default_factory=list)  # the CSV, if not the readings
    runs: list[Run] = field(default_factory=list)  # if not those of the readings
    section: str = ""
