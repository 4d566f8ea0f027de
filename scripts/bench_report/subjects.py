"""What each finding is about, in words that hold on every machine."""

import re

from bench_report import words
from bench_report.result import Finding, Run
from bench_report.rule_experiments import FORMS, worded

_LEVEL = r"(L\d|DRAM)"
_ACCESSES = {"load": "load", "store": "store", "latency": "load's latency"}
_PLACES = {
    "inside_line": "misaligned inside a line",
    "inner_boundary": "at its slow offsets in a line",
    "line_split": "across a line",
    "page_split": "across a page",
}
_ADDED_FIELD = {
    "added_field_scan": "reading an old field",
    "added_field_write": "writing all fields",
}

# From a finding's id. Any other id stands for itself.
_SUBJECTS = {
    **{
        f"{access}_{place}{suffix}": f"{width} {noun} {where}"
        for access, noun in _ACCESSES.items()
        for place, where in _PLACES.items()
        for suffix, width in (("", "8-byte"), ("_vector", "widest vector"))
    },
    "forward_straddle": "load that straddles a store",
    "forward_narrow_store": "wide load after a narrow store",
    "forward_line_split": "forwarding across a line",
    r"forward_matrix_(\d+)_(\d+)": r"\2-byte loads over \1-byte stores",
    "aliasing_4k": "4 KiB aliasing at its worst",
    f"chase_line_split_{_LEVEL}": r"pointer hop across a line, \1",
    "chase_huge_pages": "pointer hop on huge pages, DRAM",
    "chase_remote_node": "pointer hop to another NUMA node",
    f"cache_{_LEVEL}": r"hop in \1",
    f"(read|write|copy)_misaligned_{_LEVEL}": r"misaligned vector \1, \2",
    "(write|copy)_non_temporal": r"non-temporal \1, DRAM",
    "(read|write|copy)_remote_node": r"\1 on another NUMA node",
    r"stride_conflict_(\d+)": r"stride of \1 bytes, against a line more",
    r"false_sharing_([a-z]+)_(\d+)": r"false sharing, \1 by \2 threads",
    r"false_sharing_([a-z]+)_(\d+)_(\w+)": r"false sharing, \1 by \2 threads, \3",
}


def subject(run: Run, finding: Finding) -> str:
    for pattern, template in _SUBJECTS.items():
        if match := re.fullmatch(pattern, finding.id):
            return words.spaced(match.expand(template))
    point = run.points.get(finding.candidate or finding.baseline)
    if point and point.experiment in FORMS:
        area = _ADDED_FIELD.get(point.experiment, "model of Go")
        axes = sorted(point.axes.items(), key=lambda axis: axis[0] != "form")
        text = f"{area}: {words.axis_values(worded(point.experiment, axes))}"
        base = run.points.get(finding.baseline)
        if base and base.axes.get("form") == point.axes.get("form"):
            text += f" against {words.axis_values(base.other_axes('form'))}"
        return text
    if point and {"type", "pattern", "variant"} <= point.axes.keys():
        kind, pattern = str(point.axes["type"]), str(point.axes["pattern"])
        for variant, name in ((point.axes["variant"],) * 2, ("best", "at its best")):
            rest = finding.id.removeprefix(f"struct_{kind}_{pattern}_{variant}")
            if rest != finding.id:
                level = words.spaced(rest).strip()
                return words.joined(f"{words.shortened(kind)} {name}", pattern, level)
    return words.spaced(finding.id)
