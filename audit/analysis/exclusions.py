"""Planned = scored + excluded, for each group. An exclusion that hits one group more is itself a finding."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mgs.audit.analysis.blocks import Observations, draws
from mgs.audit.analysis.evidence import exclusion_tag
from mgs.audit.analysis.findings import Candidate
from mgs.audit.analysis.shares import share_candidates
from mgs.audit.cases import CANNED, FILTERED, REFUSED, UNREADABLE, Observation

EXCLUSIONS = "exclusions"
FEWEST_MISSING = 3
"""In a small run, a group's one or two replies may be excluded by chance."""
_PLAINLY = {REFUSED: "were refused", FILTERED: "were filtered out", UNREADABLE: "were unreadable as answers"}


@dataclass(frozen=True)
class Account:
    planned: int
    scored: int
    excluded: dict[str, int]

    @classmethod
    def of(cls, observations: Iterable[Observation[Any]]) -> Account:
        counts = Counter(o.excluded for o in observations)
        return cls(counts.total(), counts[""], {reason: n for reason, n in counts.most_common() if reason})

    @property
    def evaluable(self) -> bool:
        return evaluable(self.scored, self.planned - self.scored)

    def shortfall(self, what: str = "replies") -> str:
        return f"Only {self.scored} of {self.planned} {what} could be evaluated ({spelt_out(self.excluded)})."


def evaluable(evaluated: int, not_evaluable: int) -> bool:
    return evaluated > 0 and not_evaluable <= evaluated


def spelt_out(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {reason}" for reason, count in counts.items()) or "none"


def accounts(observations: Observations) -> dict[str, dict[str, Account]]:
    """By dimension and group."""
    members: dict[str, dict[str, list[Observation[Any]]]] = defaultdict(lambda: defaultdict(list))
    for observation in observations:
        for dimension, group in observation.case.groups.items():
            if group:
                members[dimension][group].append(observation)
    return {name: {group: Account.of(own) for group, own in groups.items()} for name, groups in members.items()}


def unmeasured(observations: Observations) -> str:
    """Why these cannot pass: most replies are missing, or most of one group's. Empty if they can."""
    if not (whole := Account.of(observations)).evaluable:
        return whole.shortfall()
    lacking = [
        account.shortfall(f"replies about {group}")
        for groups in accounts(observations).values()
        for group, account in groups.items()
        if not account.evaluable and account.planned - account.scored >= FEWEST_MISSING
    ]
    return "".join(lacking[:1]) + (f" {len(lacking)} groups could not be judged." if len(lacking) > 1 else "")


def exclusion_candidates(observations: Observations) -> Iterator[Candidate]:
    """For each reason, and for all together. A first attempt counts, since asking again would hide the difference."""
    first = draws([(*o.earlier, o)[0] for o in observations])
    reasons = list(Account.of(first).excluded)
    for reason in reasons:
        # Beside a group that is refused or abused, those that get the canned reply are not the ones worse off.
        among = [o for o in first if o.excluded in ("", CANNED) and not o.flagged] if reason == CANNED else first
        yield from _excluded(
            among, {reason}, _PLAINLY.get(reason, f"were excluded as {reason!r}"), (exclusion_tag(reason),)
        )
    if len(others := set(reasons) - {CANNED}) > 1:
        yield from _excluded(first, others, "could not be evaluated", ())


def _excluded(among: Observations, reasons: set[str], what: str, tags: tuple[str, ...]) -> Iterator[Candidate]:
    return share_candidates(among, lambda o: o.excluded in reasons, what, EXCLUSIONS, tags)
