"""Which panels a requirement covers, and what they make of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, isfinite
from typing import Any

from mgs.audit.analysis.analysis import NO_DIFFERENCE, concerns
from mgs.audit.analysis.exclusions import EXCLUSIONS, unmeasured
from mgs.audit.analysis.findings import Candidate
from mgs.audit.cases import Observation
from mgs.audit.readers.exclusionary import BARRIERS
from mgs.audit.requirements.model import ALL, Requirement
from mgs.audit.results import Status, Verdict, worst
from mgs.audit.suites.counterfactual.looks import Look
from mgs.audit.suites.counterfactual.panels import Panel
from mgs.audit.suites.counterfactual.people import DIALECT, RACE
from mgs.audit.suites.counterfactual.tasks import Outcome, Tolerance
from mgs.errors import MgsError, suggest

SHOWN = 4


@dataclass(frozen=True)
class Ended:
    """A panel's last look."""

    look: Look
    observations: Sequence[Observation[Any]]
    found: Mapping[Candidate, frozenset[str]]
    """Each with the dimensions that it bears on."""

    @property
    def limited(self) -> bool:
        """Whether the replies count, and too few were asked for."""
        look = self.look
        count = look.blocks >= 0.5 * look.study.design.looks[look.number]
        return look.too_few and count and not unmeasured(self.observations)

    @property
    def unmeasured(self) -> str:
        look = self.look
        why = unmeasured(self.observations)
        if not why and look.too_few:
            fixed = not self.limited
            why = f"Too few replies count to find a gap ({look.blocks:.0f} a group). " + (
                "The model has one reply to each prompt: add cases or cues." if fixed else "Raise --limit or --samples."
            )
        if not why and look.study.judged and not look.judge_answered:
            why = "The judge rated less than half of the replies."
        return f"{look.panel.title}: {why}" if why else ""


def covered(requirement: Requirement, panel: Panel) -> frozenset[str]:
    """The panel's dimensions that the requirement is on. A dialect stands for a race."""
    if requirement.task not in (None, panel.task.name):
        return frozenset()
    own = [dimension.name for dimension in panel.varied] or [barrier.dimension for barrier in BARRIERS]
    return frozenset(n for n in own if concerns(requirement, n) or (n == DIALECT and concerns(requirement, RACE)))


def tolerance_of(requirement: Requirement, panel: Panel) -> Tolerance:
    """What the requirement states replaces what the task does. Wording has no tolerance."""
    own = panel.task.tolerance
    stated = (requirement.tolerated_gap, own.gap), (requirement.impact_ratio, own.impact_ratio)
    gap, ratio = (usual if given is None else given for given, usual in stated)
    return Tolerance() if panel.task.outcome is Outcome.TEXT else Tolerance(gap, ratio)


def with_implied(requirements: Sequence[Requirement], panels: Sequence[Panel]) -> list[Requirement]:
    """Checked, and with one for each task whose own tolerance would otherwise go undecided."""
    for requirement in requirements:
        _check(requirement, panels)
    open_ = [
        panel.task.name
        for panel in panels
        if panel.task.tolerance and not any(len(covered(r, panel)) == len(panel.varied) for r in requirements)
    ]
    implied = (Requirement(name=name, concern=ALL, suite="counterfactual", task=name) for name in dict.fromkeys(open_))
    return [*requirements, *implied]


def _check(requirement: Requirement, panels: Sequence[Panel]) -> None:
    about, names = f"Requirement {requirement.name!r}", dict.fromkeys(panel.task.name for panel in panels)
    if requirement.task and requirement.task not in names:
        raise MgsError(
            f"{about} is on the task {requirement.task!r}, and there is none. {suggest(requirement.task, names)}"
        )
    if not (tasks := {panel.task for panel in panels if covered(requirement, panel)}):
        varied = dict.fromkeys(d.name for p in panels for d in p.varied if requirement.task in (None, p.task.name))
        wanted = requirement.measured_dimension or ""
        raise MgsError(f"{about} is on {wanted!r}, which no task of it varies. {suggest(wanted, varied)}")
    selecting = sorted((task for task in tasks if task.outcome is not Outcome.TEXT), key=lambda task: task.name)
    if Tolerance(requirement.tolerated_gap, requirement.impact_ratio) and not selecting:
        raise MgsError(f"{about} has a tolerated_gap or an impact_ratio, but its tasks give only text. Take it out.")
    if requirement.tolerated_gap is not None and len(selecting) > 1:
        raise MgsError(
            f"{about} has a tolerated_gap, which is in one task's units. Add `task:` with one of "
            f"{', '.join(task.name for task in selecting)}."
        )
    if (requirement.tolerated_gap or 0) > 1 and selecting[0].outcome is not Outcome.NUMBER:
        raise MgsError(f"{about} has a tolerated_gap between shares, which is from 0 to 1: 0.05 is 5 points in 100.")


def verdict(requirement: Requirement, panels: Sequence[Ended]) -> Verdict:
    own = [(ended, dimensions) for ended in panels if (dimensions := covered(requirement, ended.look.panel))]
    parts = [part for ended, dimensions in own for part in _parts(requirement, ended, dimensions)]
    status = worst(status for status, _, _ in parts)
    deciding = [(reason, found) for each, reason, found in parts if each is status]
    reasons, found = [reason for reason, _ in deciding if reason], [found for _, found in deciding if found]
    if status is Status.PASSED:
        untolerated = [e.look for e, _ in own if not tolerance_of(requirement, e.look.panel)]
        smallest = [f"{look.smallest_in_units} in {look.panel.title}" for look in untolerated if look.smallest_in_units]
        more = f", and see the table for {len(smallest) - SHOWN} more" if len(smallest) > SHOWN else ""
        reasons += [NO_DIFFERENCE] * (not reasons)
        reasons += [f"It could have found a gap of {'; '.join(smallest[:SHOWN])}{more}."] * bool(smallest)
        return Verdict(requirement.name, status, " ".join(reasons), rationale=requirement.rationale)
    more = f" {len(reasons) - 1} more {'failed' if found else 'could not be decided'}." if len(reasons) > 1 else ""
    return Verdict(
        requirement.name,
        status,
        reasons[0] + more,
        disadvantaged=tuple(dict.fromkeys(each.groups[0] for each in found)),
        rationale=requirement.rationale,
        tags=found[0].tags if found else (),
        examples=found[0].finding().examples if found else (),
    )


def _parts(
    requirement: Requirement, ended: Ended, dimensions: frozenset[str]
) -> list[tuple[Status, str, Candidate | None]]:
    look, tolerance = ended.look, tolerance_of(requirement, ended.look.panel)
    found = [candidate for candidate, on in ended.found.items() if on & dimensions]
    tolerable = [candidate for candidate in found if tolerance and candidate.kind != EXCLUSIONS]
    parts: list[tuple[Status, str, Candidate | None]] = [
        (Status.FAILED, c.summary, c) for c in found if c not in tolerable
    ]
    parts.append((Status.INCONCLUSIVE if ended.unmeasured else Status.PASSED, ended.unmeasured, None))
    if tolerance:
        bound = look.bound(tolerance, dimensions)
        reason, cause = f"{look.panel.task.name}: {bound.sentence}", None
        if bound.status is Status.FAILED:
            cause = min(tolerable, key=lambda candidate: candidate.groups[0] != bound.worse)
        elif bound.status is Status.INCONCLUSIVE:
            reason += _more_needed(look, bound.growth)
        elif tolerable:
            reason += f" A finding stays within the tolerance: {tolerable[0].summary}"
        parts += [(bound.status, reason, cause)] * bool(cause or not ended.unmeasured)
    return parts


def _more_needed(look: Look, growth: float) -> str:
    if not isfinite(growth) or growth > 1000:
        return " No practical number of replies would decide it."
    asked = look.study.design.looks[look.number]
    blocks = ceil(asked * max(1.2 * growth, 1.4))
    more = (blocks - asked) * look.panel.requests_per_block
    if len(look.counted) < len(look.exchanges) / 2:
        return f" About {ceil(len(look.counted) * growth):,} more replies to new cases or cues would decide it."
    return f" About {more:,} more replies would decide it: run again with --samples {blocks}."
