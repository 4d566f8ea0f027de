"""What the names in the figures of structs mean, for a reader who has only the page."""

from bench_report.result import Run
from bench_report.table import Cell, Table

_MEANINGS = {
    "variant": {
        "declared": "The fields in the order written",
        "reordered": "The fields in the order that takes the least room",
        "packed": "The declared order with no padding",
        "pack2": "The declared order, aligned to at most 2 bytes",
        "pack4": "The declared order, aligned to at most 4 bytes",
        "line_padded": "Each element aligned and padded to whole cache lines",
        "misaligned": "The declared array, shifted so that a hot field splits lines",
        "hot_cold": "Two arrays: the hot fields, and the rest",
        "soa": "A struct of arrays: one array for each field",
        "hot_first": "One struct that starts with the hot fields",
        "separated": "Each thread's fields on a cache line of their own",
    },
    "pattern": {
        "scan_hot": "Sum the hot fields of each element, in order",
        "scan_all": "Sum all fields of each element, in order",
        "update": "Add one to each hot number, in order",
        "gather": "Sum the hot fields of elements chosen at random, independently",
        "chase": "Read elements at random, each waiting for the one before",
        "copy": "Copy each element to a second array",
        "writers": "Several threads write their own fields of one element",
    },
}


def struct_terms(runs: list[Run]) -> list[Table]:
    """The layouts and the loops that the runs measured."""
    points = [point for run in runs for point in run.experiments.get("struct_array", [])]
    tables = []
    for axis, header in (("variant", "Layout"), ("pattern", "Loop")):
        used = {point.axes.get(axis) for point in points}
        rows = [[Cell(name), Cell(text)] for name, text in _MEANINGS[axis].items() if name in used]
        tables.append(Table("", [header, "Meaning"], rows))
    return tables
