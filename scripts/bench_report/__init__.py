"""Draws and compares splitline's results."""

from bench_report.bad_input import BadInput
from bench_report.rows import load_rows

__all__ = ["BadInput", "load_rows"]
__version__ = "0.3.1"
