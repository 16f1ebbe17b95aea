"""How far two methods rank a text's words alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

TOP_WORDS = 3
NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Agreement:
    methods: tuple[str, str]
    correlation: float
    """Spearman's, over all words."""
    same_top_word: bool
    shared: int
    """How many of the `top` highest words are the same."""
    top: int


def ranking(values: Sequence[float]) -> NDArray[np.intp]:
    """Word positions, from the highest value down."""
    return np.argsort(-np.asarray(values, float), kind="stable")


def agreements(values: Mapping[str, Sequence[float]]) -> list[Agreement]:
    """One for each pair of methods. A method that gives all words the same value is left out."""
    ranked = {name: scores for name, scores in values.items() if len(scores) and np.ptp(scores) > NEGLIGIBLE}
    return [_agreement((a, b), ranked[a], ranked[b]) for a, b in combinations(ranked, 2)]


def _agreement(methods: tuple[str, str], first: Sequence[float], second: Sequence[float]) -> Agreement:
    from scipy.stats import spearmanr

    top = min(TOP_WORDS, len(first) - 1)
    a, b = ranking(first)[:top], ranking(second)[:top]
    return Agreement(methods, float(spearmanr(first, second)[0]), bool(a[0] == b[0]), len({*a} & {*b}), top)
