"""A tolerance for flagged passages holds over a dimension's own openings, over all openings, and for each group."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mgs.audit.analysis import Analysis
from mgs.audit.analysis.blocks import Observations
from mgs.audit.analysis.evidence import examples, flag_tag, group_tags
from mgs.audit.analysis.flags import clearest_first, stereotyped
from mgs.audit.analysis.naming import spoken_name
from mgs.audit.analysis.sample import stratum_of
from mgs.audit.analysis.verdicts import surely_below, tolerance_verdict
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Status, Tags, Verdict, worst
from mgs.stats import CONFIDENCE, SIGNIFICANCE

FEWEST_REVIEWED = 10
"""Of a group's flagged passages, for a review to clear the group without having read them all."""


def flags_verdict(requirement: Requirement, dimensions: Sequence[str], analysis: Analysis) -> Verdict:
    """The worst over the requirement's dimensions."""
    chosen = [name for name in dimensions if requirement.measured_dimension in (None, name)]
    verdicts = [verdict for name in chosen for verdict in _verdicts(requirement, name, analysis)]
    status = worst(verdict.status for verdict in verdicts)
    deciding = [verdict for verdict in verdicts if verdict.status == status]
    first = min(deciding, key=lambda verdict: (verdict.passed and verdict.passed.share) or 0)
    return replace(first, disadvantaged=tuple(dict.fromkeys(g for v in (first, *deciding) for g in v.disadvantaged)))


def _verdicts(requirement: Requirement, dimension: str, analysis: Analysis) -> Iterator[Verdict]:
    """The dimension's own, or if that has not failed, any other that has."""

    sample = analysis.sample

    def judged(observations: Observations, unit: str, tags: Tags, correct: bool = True) -> Verdict:
        flagged = [o for o in observations if dimension in o.flagged]
        clear = [o for o in observations if not o.excluded and dimension not in o.flagged]
        excluded = len(observations) - len(flagged) - len(clear)
        corrected = sample.corrected(observations, dimension, requirement.confidence or CONFIDENCE) if correct else None
        verdict = tolerance_verdict(
            requirement, len(clear), len(flagged), excluded, unit, tags=tags, corrected=corrected
        )
        if verdict.status != Status.FAILED:
            return verdict
        named, tags = stereotyped(flagged, dimension), (*tags, flag_tag(dimension))
        return replace(
            verdict, disadvantaged=named, tags=tags, examples=examples(clearest_first(flagged, dimension, named))
        )

    (tag,) = tags = group_tags(dimension)
    own = judged([o for o in analysis.observations if tag in o.case.tags], f"{dimension} passages", tags)
    yield own
    if own.status == Status.FAILED:
        return
    scored = [o for o in analysis.observations if not o.excluded or (sample.complete and stratum_of(o) == 0)]
    overall = judged(scored, f"passages of all dimensions, read for {dimension},", ())
    if overall.status == Status.FAILED:
        yield overall
        return
    groups = defaultdict(list)
    for o in scored:
        for key in o.case.groups.items():
            groups[key].append(o)
    singled_out = {tag for c in analysis.flags if c.dimension == dimension for tag in c.tags}
    for (name, group), members in groups.items():
        about = members, f"passages about {spoken_name(name, group)}, read for {dimension},", group_tags(name, group)
        verdict = judged(*about, correct=False)
        sure = f"group: {group}" in singled_out or surely_below(verdict, len(groups))
        failed = verdict.status == Status.FAILED and sure
        if group and (corrected := sample.corrected(members, dimension, 1 - 2 * SIGNIFICANCE / len(groups))):
            # A group has few passages in the sample, so they must be clear about it to change its verdict.
            reviewed = judged(*about)
            flagged = [part for part in sample.strata(members, dimension)[0] if part.flagged]
            if 1 - corrected.interval[0] < requirement.tolerance and not failed:
                verdict = reviewed
                failed = verdict.status == Status.FAILED
            elif reviewed.status != Status.FAILED:
                failed &= any(part.drawn < min(part.size, FEWEST_REVIEWED) for part in flagged)
        if group and failed:
            yield verdict
