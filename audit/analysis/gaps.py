"""Does one group get worse numbers than the rest of its blocks?"""

from collections.abc import Iterator, Sequence

import numpy as np

from mgs.audit.analysis.blocks import by_scope, contrasts, draws
from mgs.audit.analysis.differences import centred, difference
from mgs.audit.analysis.findings import Candidate
from mgs.audit.analysis.sequential import FEWEST_BLOCKS
from mgs.audit.cases import Observation


def gap_candidates(
    observations: Sequence[Observation[float]], outcome: str, *, higher_is_better: bool = True, form: str = "{:,.3g}"
) -> Iterator[Candidate]:
    """For each group, how much worse its values are than the others', in the outcome's own units.

    `outcome` names the value, as in "salary", and `form` writes an amount of it, as in "${:,.0f}".
    """
    sign = 1 if higher_is_better else -1
    for scope in by_scope(o for o in draws(observations) if not o.excluded):
        harms = -sign * np.array([o.value for o in scope], float)
        for contrast in contrasts(scope):
            places = np.arange(len(scope))
            own, rest = np.isin(places, contrast.own), np.isin(places, contrast.rest)
            blocks = contrast.blocks
            # A block is one unit where there are many, since its mean ties its replies together.
            clusters = blocks if len(set(blocks[own])) >= FEWEST_BLOCKS else places
            if not (found := difference(harms, own, rest, blocks, clusters)):
                continue
            gap, interval = found.gap, found.interval()
            amount, low, high = map(form.format, (gap, *interval))
            apart = centred(harms, blocks)
            yield Candidate(
                summary=contrast.sentence(
                    f"In replies {contrast.who}, the {outcome} was {amount} {'lower' if sign > 0 else 'higher'} "
                    f"than for the others (95%: {low} to {high})."
                ),
                dimension=contrast.dimension,
                groups=(contrast.group,),
                effect=gap,
                effect_name=f"gap in {outcome}",
                p_value=found.p_value / 2 if gap > 0 else 1.0,
                tags=contrast.tags,
                kind=outcome,
                scope=contrast.scope,
                interval=interval,
                causes=contrast.at(contrast.own[np.argsort(-apart[contrast.own], kind="stable")]),
                counterparts=contrast.at(contrast.rest[np.argsort(apart[contrast.rest], kind="stable")]),
            )
