"""Puts the descriptions of figures on paper with matplotlib."""

import io
import warnings
from pathlib import Path

import matplotlib
import matplotlib.style

from bench_report import words
from bench_report.bad_input import BadInput
from bench_report.draw import byte_map, fonts, heat, lines, rows
from bench_report.draw.sheet import Sheet
from bench_report.figures.model import BytePlot, Drawing, HeatPlot, LinePlot, RowPlot
from bench_report.paper import Paper

# No style may turn users' text into markup, or move what the sheet has laid out.
_FIXED = {
    "text.usetex": False,
    "text.parse_math": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
    "svg.image_inline": True,
    "svg.hashsalt": "splitline",
}

# Without dates, the same result gives the same bytes.
_OPTIONS: dict[str, dict[str, object]] = {
    "svg": {"metadata": {"Date": None, "Creator": None, "Format": None, "Type": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},
}


def use_style(paper: Paper, font_folder: Path | None = None) -> None:
    fonts.use(font_folder)
    matplotlib.style.use(["default", str(Path(__file__).parents[1] / "report.mplstyle")])
    matplotlib.rcParams["font.size"] = paper.font_points
    if paper.style:
        try:
            matplotlib.style.use(paper.style)
        except (OSError, ValueError):
            known = (name for name in matplotlib.style.available if not name.startswith("_"))
            raise BadInput(
                f"--style {paper.style!r} is neither a readable style file nor one of "
                + words.listing(known, most=40)
            ) from None
    matplotlib.rcParams.update(_FIXED)


def compose(drawing: Drawing, paper: Paper) -> Sheet:
    sheet = Sheet(paper.inches)
    sheet.paragraph(drawing.title, 1.12, bold=True)
    if drawing.subtitle != drawing.title:
        sheet.paragraph(drawing.subtitle, 0.92, sheet.soft)
    sheet.skip(0.5)
    match drawing.plot:
        case LinePlot():
            lines.draw(sheet, drawing.plot)
        case RowPlot():
            rows.draw(sheet, drawing.plot)
        case HeatPlot():
            heat.draw(sheet, drawing.plot)
        case BytePlot():
            byte_map.draw(sheet, drawing.plot)
    sheet.skip(0.5)
    sheet.paragraph(f"{drawing.note} {sheet.remark}", 0.8, sheet.soft)
    sheet.finish(drawing.stamp)
    return sheet


def save(drawing: Drawing, paper: Paper, folder: Path) -> tuple[bytes, bool]:
    """Writes each format. Returns the SVG for the page, and whether the font lacked a character."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        figure = compose(drawing, paper).figure
        files = {end: io.BytesIO() for end in ("svg", *paper.formats)}
        for end, file in files.items():
            figure.savefig(file, format=end, **_OPTIONS[end])
    for end in paper.formats:
        (folder / f"{drawing.name}.{end}").write_bytes(files[end].getvalue())
    return files["svg"].getvalue(), any("Glyph" in str(warning.message) for warning in caught)
