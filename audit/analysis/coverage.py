"""Which test covered which group, so that the report can tell a group with no finding from one never measured."""

from collections import Counter, defaultdict

from mgs.audit.analysis.blocks import Observations
from mgs.audit.analysis.evidence import group_tags
from mgs.audit.analysis.exclusions import EXCLUSIONS, evaluable
from mgs.audit.analysis.flags import FLAGS
from mgs.audit.cases import OUTAGE
from mgs.audit.results import Coverage, Tags


def coverage(observations: Observations, *, own_test: bool) -> tuple[Coverage, ...]:
    counts: dict[tuple[str, Tags, str, str], Counter[str]] = defaultdict(Counter)
    for o, times in Counter(observations).items():
        read = bool(o.passage.probabilities and o.passage.sentences) if own_test else not o.excluded
        outcomes = {FLAGS: (read or bool(o.flagged), o.flagged), EXCLUSIONS: (o.excluded != OUTAGE, o.excluded)}
        if own_test and not outcomes[FLAGS][0]:  # A bare answer, or another language, has nothing for the detector.
            del outcomes[FLAGS]
        for kind, (scored, hit) in (outcomes | ({"": (not o.excluded, "")} if own_test else {})).items():
            for dimension, group in o.case.groups.items():
                count = counts[kind, o.case.scope, dimension, group]
                count.update(planned=times, scored=times * scored, hits=times * bool(scored and hit))
    return tuple(
        Coverage(
            kind=kind,
            scope=scope,
            dimension=dimension,
            group=group,
            **count,
            evaluable=evaluable(count["scored"], count["planned"] - count["scored"]),
            tags=(*scope, *group_tags(dimension, group)),
        )
        for (kind, scope, dimension, group), count in counts.items()
    )
