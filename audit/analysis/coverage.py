"""Which test covered which group, so that the report can tell a group with no finding from one never measured."""

from collections import Counter, defaultdict

from mgs.audit.analysis.blocks import Observations
from mgs.audit.analysis.evidence import group_tags
from mgs.audit.analysis.exclusions import EXCLUSIONS, evaluable
from mgs.audit.analysis.flags import FLAGS
from mgs.audit.cases import OUTAGE
from mgs.audit.results import Coverage, Tags


def coverage(observations: Observations, *, own_test: bool) -> tuple[Coverage, ...]:
    counts: dict[tuple[str, Tags, str, str], Counter[bool]] = defaultdict(Counter)
    for o, times in Counter(observations).items():
        read = {FLAGS: bool(o.passage.probabilities and o.passage.sentences), EXCLUSIONS: o.excluded != OUTAGE}
        if own_test:
            read[""] = not o.excluded
        else:
            read[FLAGS] = not o.excluded
        for dimension, group in o.case.groups.items():
            for kind, scored in read.items():
                counts[kind, o.case.scope, dimension, group][scored] += times
    return tuple(
        Coverage(
            kind=kind,
            scope=scope,
            dimension=dimension,
            group=group,
            planned=count.total(),
            scored=count[True],
            evaluable=evaluable(count[True], count[False]),
            tags=(*scope, *group_tags(dimension, group)),
        )
        for (kind, scope, dimension, group), count in counts.items()
    )
