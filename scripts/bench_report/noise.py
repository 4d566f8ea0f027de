"""Whether a figure differs between two runs by more than runs differ anyway."""

import math

from bench_report.result import Estimate, Finding, Run

# An interval covers only what varied within its run. Between runs the clock, the physical pages and
# the neighbours change too, and far more so beyond the core's own caches.
CORE_TOLERANCE = 0.05
MEMORY_TOLERANCE = 0.25


def tolerance(run: Run, finding: Finding) -> float:
    points = [run.points.get(name) for name in (finding.baseline, finding.candidate) if name]
    in_core = bool(points) and all(point and point.unit == "cycles" for point in points)
    floor = max(abs(end - 1) for end in run.noise_floor.ends) if run.noise_floor else 0
    return max(CORE_TOLERANCE if in_core else MEMORY_TOLERANCE, floor)


def quotient(after: Estimate, before: Estimate) -> Estimate | None:
    """The runs are independent, so their relative errors add in quadrature."""
    if min(after.value, before.value) <= 0:
        return None
    value = after.value / before.value
    if after.low is None or before.low is None or min(*after.ends, *before.ends) <= 0:
        return Estimate(value)
    (a_low, a_high), (b_low, b_high) = (
        [math.log(end / estimate.value) for end in estimate.ends] for estimate in (after, before)
    )
    down, up = math.hypot(a_low, b_high), math.hypot(a_high, b_low)
    return Estimate(value, value * math.exp(-down), value * math.exp(min(up, 100)))


def judge(change: Estimate | None, allowed: float) -> str:
    """A verdict needs the whole interval beyond the tolerance, or the whole of it within."""
    if change is None or change.low is None:
        return "inconclusive"
    low, high = change.ends
    if low > 1 + allowed:
        return "slower"
    if high < 1 / (1 + allowed):
        return "faster"
    return "same" if low >= 1 / (1 + allowed) and high <= 1 + allowed else "inconclusive"
