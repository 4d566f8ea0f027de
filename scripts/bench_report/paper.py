"""How the user wants the figures."""

from typing import NamedTuple

FORMATS = ("svg", "pdf", "png")
SIZES = {"column": 3.4, "page": 6.2, "slide": 10.0}


class Paper(NamedTuple):
    inches: float
    formats: list[str]
    style: str = ""

    @property
    def font_points(self) -> float:
        """Type grows more slowly than the width, so a narrow figure is laid out anew."""
        return round(4.8 + 0.76 * self.inches, 1)
