"""LIME's text explainer over words."""

import numpy as np
from lime.lime_text import LimeTextExplainer

from mgs.detector import Probabilities
from mgs.explain.occlusion import Deletions

SAMPLES, FEWEST_SAMPLES = 5000, 1000
WORD_BUDGET = 300_000
"""Samples times words. Beyond 60 words, this holds the samples below LIME's default."""


def lime_weights(deletions: Deletions, seed: int = 0) -> tuple[float, list[float]]:
    """How well LIME's linear model fits (weighted R²), and its weight for each word."""
    count = len(deletions.spans)
    if not count:
        return 1.0, []

    def score(variants: list[str]) -> Probabilities:
        kept = np.zeros((len(variants), count), bool)
        for row, variant in zip(kept, variants, strict=True):
            row[list(map(int, variant.split()))] = True
        return deletions(kept)[:, None]

    # LIME is given the words' numbers, so that it splits the text exactly as the other methods do.
    explainer = LimeTextExplainer(bow=False, mask_string="", feature_selection="none", random_state=seed)
    samples = min(SAMPLES, max(FEWEST_SAMPLES, WORD_BUDGET // count))
    result = explainer.explain_instance(" ".join(map(str, range(count))), score, [0], num_samples=samples)
    return float(result.score), [float(weight) for _, weight in sorted(result.local_exp[0])]
