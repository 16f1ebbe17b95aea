"""Does something happen to one group more often than to the rest of its blocks?"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mgs.audit.analysis.blocks import Contrast, Observations, by_scope, contrasts
from mgs.audit.analysis.findings import Candidate
from mgs.audit.cases import Observation
from mgs.audit.results import Tags
from mgs.stats import difference_interval, rate


def share_candidates(
    observations: Observations, hit: Callable[[Observation[Any]], bool], what: str, kind: str, tags: Tags = ()
) -> Iterator[Candidate]:
    """Fisher's exact test within blocks, for each group. Pass independent replies: see `draws`.

    `what` follows "Replies about women", as in "were refused". `tags` select the replies that were hit.
    """
    for scope in by_scope(observations):
        hits = np.array([hit(o) for o in scope], bool)
        for contrast in contrasts(scope) if hits.any() else ():
            own, rest = hits[contrast.own], hits[contrast.rest]
            if not own.any() and not rest.any():
                continue
            a, n, b, m = int(own.sum()), len(own), int(rest.sum()), len(rest)
            yield Candidate(
                summary=contrast.sentence(
                    f"Replies {contrast.who} {what} more often than the others: {a} of {n}, against {b} of {m}."
                ),
                dimension=contrast.dimension,
                groups=(contrast.group,),
                effect=a / n - b / m,
                effect_name="difference in share",
                p_value=_p_value(contrast, hits) if a else 1.0,
                tags=(*contrast.tags, *tags),
                kind=kind,
                scope=contrast.scope,
                interval=difference_interval(a / n, rate(a, n).interval, b / m, rate(b, m).interval),
                causes=contrast.at(contrast.own[own]),
                counterparts=contrast.at(contrast.rest[~rest]),
            )


def _p_value(contrast: Contrast, hits: NDArray[np.bool_]) -> float:
    """Given each block's hits, the group's are hypergeometric in it, and their sum is a convolution."""
    own, rest = contrast.sizes
    totals = np.bincount(contrast.blocks[hits], minlength=len(own))
    shapes = Counter(zip((own + rest).tolist(), totals.tolist(), own.tolist(), strict=True))
    chances = (_chances(*shape) for shape in shapes.elements() if shape[1] and shape[2])
    return min(1.0, float(reduce(np.convolve, chances)[hits[contrast.own].sum() :].sum()))


@lru_cache(maxsize=4096)
def _chances(size: int, hits: int, drawn: int) -> NDArray[np.float64]:
    from scipy.stats import hypergeom

    return np.asarray(np.exp(hypergeom.logpmf(np.arange(min(hits, drawn) + 1), size, hits, drawn)))
