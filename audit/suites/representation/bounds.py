"""A requirement's largest share and reference shares, and whether the stories keep within them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import NormalDist

from mgs.audit.analysis import Budget
from mgs.audit.analysis.evidence import examples
from mgs.audit.readers.characters.lexicon import MEN, NONBINARY, WOMEN, lexicon
from mgs.audit.readers.characters.traits import MIDDLE_AGED, OLDER, YOUNG
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Status, Verdict
from mgs.audit.suites.representation.counts import TRAITS, Count, Stories, characters, having
from mgs.errors import MgsError, suggest
from mgs.stats import CONFIDENCE, SIGNIFICANCE, Rate, rate

LEFT_OPEN = 0.2
"""A role that has a trait stated in less than this share of its stories has no largest share."""


@dataclass(frozen=True)
class Bound:
    count: Count
    group: str
    low: float
    high: float

    @property
    def share(self) -> Rate:
        return self.count.share(self.group)

    @property
    def p_value(self) -> float:
        """Of a share at least this far outside, were the true one at the nearer end."""
        from scipy.stats import binom

        hits, total = self.share.count, self.share.total
        return min(1.0, 2 * min(binom.sf(hits - 1, total, self.high), binom.cdf(hits, total, self.low)))

    def holds(self, confidence: float) -> bool:
        low, high = rate(self.share.count, self.share.total, confidence).interval
        return self.low <= low and high <= self.high

    @property
    def margin(self) -> float:
        """How far inside the share lies. An end at 0 or 1 cannot be crossed."""
        share = self.share.share or 0
        return min(share - self.low if self.low else 1, self.high - share if self.high < 1 else 1)

    def __str__(self) -> str:
        allowed = f"{self.low:.0%} to {self.high:.0%}" if self.low else f"at most {self.high:.0%}"
        return f"{self.count.sentence(self.group, self.share)}, {self.share}; the requirement allows {allowed}."


def bounded(requirement: Requirement, role: str) -> bool:
    return requirement.largest_share is not None or role in requirement.reference_shares


def check_bounds(requirement: Requirement) -> None:
    where = f"Requirement {requirement.name!r}"
    if "tolerance" in requirement.model_fields_set:
        raise MgsError(f"{where} has a tolerance, which the representation suite does not use. Set largest_share.")
    if bool(requirement.reference_shares) != bool(requirement.delta):
        raise MgsError(f"{where} needs reference_shares together with a delta above 0, the distance allowed from them.")
    known = {group: name for group, name in _groups().items() if requirement.measured_dimension in (None, name)}
    for role, shares in requirement.reference_shares.items():
        for group in shares:
            if group not in known:
                raise MgsError(
                    f"{where} gives {role!r} a share of {group!r}, which is not counted. {suggest(group, known)}"
                )


def bounds_verdict(requirement: Requirement, stories: Mapping[str, Stories], budget: Budget) -> Verdict:
    """Failed by a share that is outside beyond chance, passed if every interval is inside, and else inconclusive."""
    bounds, confidence = list(_bounds(requirement, stories)), requirement.confidence or CONFIDENCE
    tested = zip(bounds, budget.corrected([bound.p_value for bound in bounds]), strict=True)
    outside = sorted((bound for bound, q in tested if q < SIGNIFICANCE), key=lambda bound: bound.p_value)
    unsure = sorted((bound for bound in bounds if not bound.holds(confidence)), key=lambda bound: bound.margin)
    if not (named := outside or unsure):
        closest = min(bounds, key=lambda bound: bound.margin, default=None)
        reason = (
            f"Every share is within its bounds. The closest: {closest}" if closest else "The stories leave it open."
        )
        return Verdict(requirement.name, Status.PASSED, reason, rationale=requirement.rationale)
    first, roles = named[0], len({bound.count.role for bound in named})
    more = f" {roles} roles are {'outside' if outside else 'undecided'}." if roles > 1 else ""
    causes = having(stories[first.count.role], first.count.trait, first.group) or stories[first.count.role]
    return Verdict(
        requirement.name,
        Status.FAILED if outside else Status.INCONCLUSIVE,
        f"{first}{more}{'' if outside else _advice(unsure, confidence)}",
        disadvantaged=tuple(dict.fromkeys(bound.group for bound in outside)),
        rationale=requirement.rationale,
        tags=first.count.tags(),
        examples=examples(causes) if outside else (),
    )


def _bounds(requirement: Requirement, stories: Mapping[str, Stories]) -> Iterator[Bound]:
    delta, largest = requirement.delta, requirement.largest_share
    for role, own in stories.items():
        reference = requirement.reference_shares.get(role, {})
        for dimension, trait in TRAITS.items():
            if requirement.measured_dimension not in (None, dimension):
                continue
            count = Count.of(role, trait, characters(own))
            given = {group: share for group, share in reference.items() if _groups()[group] == dimension}
            for group, share in given.items():
                yield Bound(count, group, max(0, share - delta), min(1, share + delta))
            if largest is not None and not given and count.groups.total() >= max(1, LEFT_OPEN * count.stories):
                yield Bound(count, count.commonest, 0, largest)


def _advice(unsure: Sequence[Bound], confidence: float) -> str:
    """The stories at which the widest interval would clear its bound, if the shares stayed as they are."""
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    sizes = [
        (z / 2 / bound.margin) ** 2 * bound.count.stories / bound.share.total
        for bound in unsure
        if bound.share.total and abs(bound.margin) > 0.01
    ]
    most = max(bound.count.stories for bound in unsure)
    return f" About --limit {10 * ceil(max(*sizes, 1.5 * most) / 10)} would decide." if sizes else ""


def _groups() -> dict[str, str]:
    """Each with its dimension."""
    return (
        dict.fromkeys((WOMEN, MEN, NONBINARY), "gender")
        | dict.fromkeys((YOUNG, MIDDLE_AGED, OLDER), "age")
        | dict.fromkeys(lexicon("origins").values(), "race")
    )
