"""The rules that turn counts or findings into a verdict, the same for every suite."""

from collections.abc import Sequence

from mgs.audit.analysis.exclusions import evaluable
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Status, Tags, Verdict
from mgs.stats import CONFIDENCE, SIGNIFICANCE, Rate, rate


def tolerance_verdict(
    requirement: Requirement,
    passed: int,
    failed: int,
    not_evaluable: int,
    unit: str = "tests",
    disadvantaged: Sequence[str] = (),
    tags: Tags = (),
    corrected: Rate | None = None,
) -> Verdict:
    """Passed when passed / (passed + failed) reaches the tolerance.

    With a confidence level, the interval's lower end must reach it; a share that does while its lower end
    does not is inconclusive. So is a result with more than half not evaluable, unless it would fail even if
    all of those had passed. A `corrected` rate of failures, from a review, takes the place of the counts.
    """
    total, tolerance = passed + failed, requirement.tolerance
    share = rate(passed, total, requirement.confidence or CONFIDENCE)
    reason = f"{passed} of {total} {unit} passed, {share}; the tolerance is {tolerance * 100:g}%."
    if corrected and corrected.share is not None:
        low, high = corrected.interval
        share = Rate(corrected.total - corrected.count, corrected.total, 1 - corrected.share, (1 - high, 1 - low))
        reason = (
            f"Corrected by the reviewed sample, {share} of {share.total} {unit} pass; "
            f"the tolerance is {tolerance * 100:g}%."
        )
        not_evaluable, total = max(0, not_evaluable + total - share.total), share.total
    passing = total - corrected.share * total if corrected and corrected.share is not None else passed
    measured = evaluable(total, not_evaluable)
    benefit = 0 if measured else not_evaluable
    if total and (round(passing, 6) + benefit) / (total + benefit) < tolerance:
        status = Status.FAILED
    elif not measured:
        status = Status.INCONCLUSIVE
        reason = f"Only {total} of {total + not_evaluable} {unit} could be evaluated."
    elif requirement.confidence and share.interval[0] < tolerance:
        status = Status.INCONCLUSIVE
        reason += f" That is too few to be {requirement.confidence * 100:g}% sure: "
        reason += "review more, with --review-size, or run more." if corrected else "run more."
    else:
        status = Status.PASSED
    return Verdict(
        requirement.name, status, reason, share, not_evaluable, tolerance, tuple(disadvantaged),
        requirement.rationale, tags,
    )  # fmt: skip


def out_of_reach(requirement: Requirement, planned: int, unit: str) -> list[str]:
    """The obstacle, if even a pass in all that is planned would be too little for the requirement's confidence."""
    confidence, tolerance = requirement.confidence, requirement.tolerance
    if not confidence or not planned or rate(planned, planned, confidence).interval[0] >= tolerance:
        return []
    return [
        f"Requirement {requirement.name!r} cannot pass: {planned} {unit} are too few to be {confidence * 100:g}% sure "
        f"of {tolerance * 100:g}%. Run more, as with a higher --limit, or lower its tolerance or confidence."
    ]


def surely_below(verdict: Verdict, parts: int) -> bool:
    """Whether chance cannot explain that this one of several `parts`, such as groups, is below the tolerance.

    Some small part always is, even where the whole is well within it.
    """
    if verdict.status != Status.FAILED or not verdict.passed:
        return False
    from scipy.stats import binom

    return bool(binom.cdf(verdict.passed.count, verdict.passed.total, verdict.tolerance) < SIGNIFICANCE / parts)
