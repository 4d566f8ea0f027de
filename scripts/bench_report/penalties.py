"""The findings of several machines side by side. A finding's id carries its meaning."""

from itertools import combinations
from typing import NamedTuple

from bench_report import noise, words
from bench_report.result import Finding, Run, distinct

_PLACES = {
    "inside_line": "misaligned inside a line",
    "line_split": "across a line",
    "page_split": "across a page",
}
_ACCESSES = {"load": "{} load", "store": "{} store", "latency": "{} load's latency"}
_SUBJECTS = {
    f"{access}_{place}{suffix}": f"{phrase.format(width)} {where}"
    for access, phrase in _ACCESSES.items()
    for place, where in _PLACES.items()
    for suffix, width in (("", "8-byte"), ("_vector", "widest vector"))
}


class Penalty(NamedTuple):
    subject: str
    findings: dict[Run, Finding]
    spread: float  # the largest ratio over the smallest
    disagreement: bool  # some two machines differ by more than noise
    agreement: bool  # every two are alike within noise

    @property
    def headline(self) -> bool:
        return any(finding.headline for finding in self.findings.values())


def subject(run: Run, finding: Finding) -> str:
    """What a finding is about, in words that hold on every machine."""
    if finding.id in _SUBJECTS:
        return _SUBJECTS[finding.id]
    point = run.points.get(finding.candidate)
    if point and {"type", "pattern", "variant"} <= point.axes.keys():
        kind, pattern, variant = (str(point.axes[axis]) for axis in ("type", "pattern", "variant"))
        level = finding.id.removeprefix(f"struct_{kind}_{pattern}_{variant}_")
        if level != finding.id:
            return f"{words.shortened(kind)} {variant}, {pattern}, {words.spaced(level)}"
    return words.spaced(finding.id)


def _verdict(first: tuple[Run, Finding], second: tuple[Run, Finding]) -> str:
    before, after = first[1].ratio, second[1].ratio
    if not before or not after or any(r.state_of(f) == "disturbed" for r, f in (first, second)):
        return "inconclusive"
    allowed = max(noise.tolerance(*first), noise.tolerance(*second))
    return noise.judge(noise.quotient(after, before), allowed)


def penalties(runs: list[Run]) -> list[Penalty]:
    """Every finding with a ratio. The widest disagreements lead; what one side lacks comes last."""
    rows = []
    for key in distinct(key for run in runs for key in run.findings):
        findings = {run: run.findings[key] for run in runs if key in run.findings}
        ratios = [finding.ratio.value for finding in findings.values() if finding.ratio]
        if ratios:
            verdicts = {_verdict(*pair) for pair in combinations(findings.items(), 2)}
            differ = not verdicts.isdisjoint({"faster", "slower"})
            name = subject(*next(iter(findings.items())))
            rows.append(
                Penalty(name, findings, max(ratios) / min(ratios), differ, verdicts == {"same"})
            )
    return sorted(rows, key=lambda row: (-row.spread * row.disagreement, len(row.findings) == 1))
