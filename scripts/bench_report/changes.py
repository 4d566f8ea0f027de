"""Two runs of one machine: what became slower or faster."""

from typing import NamedTuple

from bench_report import noise
from bench_report.result import Estimate, Finding, Run
from bench_report.subjects import subject

_ORDER = ("slower", "faster", "inconclusive", "same")


class Change(NamedTuple):
    subject: str
    before: Finding
    after: Finding
    verdict: str
    what: str  # the figure that decided the verdict
    factor: Estimate | None  # that figure, after over before


def same_machine(runs: list[Run]) -> bool:
    def identity(run: Run) -> tuple[object, ...]:
        core = run.details.get("cpu_id"), run.details.get("core_kind")
        caches = run.caches if run.details.get("caches_source") == "reported" else None
        return run.arch, run.cpu, run.line_bytes, run.page_bytes, core, caches

    return len(runs) == 2 and identity(runs[0]) == identity(runs[1])


def changes(before: Run, after: Run, tolerance: float | None = None) -> list[Change]:
    """A verdict for each finding that both runs have, regressions first."""
    shared = [key for key in before.findings if key in after.findings]
    rows = [_change(before, after, key, tolerance) for key in shared]
    return sorted(rows, key=lambda row: _ORDER.index(row.verdict))


def _factors(before: Run, after: Run, key: str) -> dict[str, Estimate | None]:
    old, new = before.findings[key], after.findings[key]
    factors = {}
    if old.ratio and new.ratio:
        factors["ratio"] = noise.quotient(new.ratio, old.ratio)
    for what, name in (("cost", old.candidate), ("baseline's cost", old.baseline)):
        if name in before.points and name in after.points:
            point = before.points[name]
            if point.unit in after.points[name].metrics:
                factors[what] = noise.quotient(after.points[name].metrics[point.unit], point.cost)
    times = {q.name: q.estimate for q in old.quantities if q.unit in ("cycles", "ns")}
    units = {q.name: q.unit for q in old.quantities}
    for name, unit, estimate in new.quantities:
        if name in times and unit == units[name] and estimate.low is not None:
            factors[name] = noise.quotient(estimate, times[name])
    return factors


def _change(before: Run, after: Run, key: str, tolerance: float | None) -> Change:
    old, new = before.findings[key], after.findings[key]
    allowed = noise.tolerance((before, old), (after, new))
    if tolerance is not None:
        allowed = noise.Tolerance(tolerance, tolerance)
    factors = _factors(before, after, key)
    verdicts = {what: noise.judge(factor, allowed) for what, factor in factors.items()}
    # A ratio also grows when its baseline gets faster, and that is no regression.
    if verdicts.get("baseline's cost") == "faster":
        verdicts.pop("ratio", None)
    what = min(verdicts, key=lambda what: _ORDER.index(verdicts[what]), default="")
    disturbed = "disturbed" in (before.state_of(old), after.state_of(new))
    verdict = "inconclusive" if disturbed or not what else verdicts[what]
    return Change(subject(before, old), old, new, verdict, what, factors.get(what))
