"""The style's fonts, cut down once for the whole report.

matplotlib subsets a font for each PDF. From the whole font that takes longer than all the drawing.
"""

import logging
from functools import cache
from pathlib import Path
from typing import Any

from fontTools import subset
from matplotlib.font_manager import FontProperties, findfont

_COMMON = frozenset(map(chr, range(0x20, 0x7F))) | frozenset("×–−“”…")

_folder: Path | None = None


def _name(bold: bool) -> str:
    return "bold" if bold else "normal"


def cut_down(folder: Path) -> None:
    options = subset.Options(layout_features=[], hinting=False, legacy_kern=True, glyph_names=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH"]
    options.font_number = 0
    for weight in map(_name, (False, True)):
        font = subset.load_font(str(findfont(FontProperties(weight=weight))), options)
        subsetter = subset.Subsetter(options)
        subsetter.populate(text="".join(_COMMON))
        subsetter.subset(font)
        subset.save_font(font, str(folder / f"{weight}.ttf"), options)


def use(folder: Path | None) -> None:
    """Takes the fonts that `cut_down` left in a folder, or with None the whole ones."""
    global _folder
    _folder = folder
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    _font.cache_clear()


@cache
def _font(size: float, bold: bool, common: bool) -> Any:
    file = str(_folder / f"{_name(bold)}.ttf") if _folder and common else None
    return FontProperties(size=size, weight=_name(bold), fname=file)


def font_for(text: str, size: float, bold: bool) -> Any:
    return _font(size, bold, _COMMON.issuperset(text))
