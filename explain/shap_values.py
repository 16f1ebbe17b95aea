"""SHAP's partition explainer over words."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import numpy as np
import shap
from numpy.typing import NDArray

from mgs.explain.occlusion import Deletions

EVALUATIONS = 500
"""SHAP's default budget. It goes to the phrases that matter most; a phrase left whole is shared evenly."""

_SHAP_GLOBALS = Lock()


def shap_values(deletions: Deletions, seed: int = 0) -> tuple[float, list[float]]:
    """The probability with every word deleted, and a value per word. Together they sum to the probability."""
    count = len(deletions.spans)
    if count < 2:  # Nothing to share out, and SHAP cannot build a tree.
        base, whole = deletions(np.array([[False] * count, [True] * count], bool)).tolist()
        return base, [whole - base] * count
    masker = _WordMasker(deletions)
    # Where the budget runs out, the batch size decides which phrases are split: there SHAP's own is kept.
    batch_size = EVALUATIONS if _evaluations(masker.clustering) <= EVALUATIONS - 2 else masker.text_batch_size
    with _seeded(seed):
        explainer = shap.PartitionExplainer(deletions, masker, linearize_link=False)
        row = explainer.explain_row(
            deletions.text, max_evals=EVALUATIONS, batch_size=batch_size,
            main_effects=False, error_bounds=False, outputs=None, silent=True,
        )  # fmt: skip
    return float(row["expected_values"]), row["values"].tolist()


class _WordMasker:
    """The phrase tree of SHAP's text masker. The mask itself goes to the model, which deletes the words."""

    immutable_outputs = True

    def __init__(self, deletions: Deletions) -> None:
        tokens = {"input_ids": range(len(deletions.spans)), "offset_mapping": deletions.spans}
        stock = shap.maskers.Text()
        stock.tokenizer = lambda text, **options: tokens
        self.clustering = stock.clustering(deletions.text)
        self.text_batch_size = stock.default_batch_size
        self.shape = (1, len(deletions.spans))

    def __call__(self, mask: NDArray[np.bool_], text: str) -> tuple[NDArray[np.bool_]]:
        return (np.array([mask], bool),)

    def mask_shapes(self, text: str) -> list[tuple[int, ...]]:
        return [self.shape[1:]]


def _evaluations(tree: NDArray[np.float64]) -> int:
    """The whole tree's cost: a split scores both halves, then explains each with and without the other."""
    costs = [0] * (len(tree) + 1)
    for left, right in tree[:, :2].astype(int):
        costs.append(2 + 2 * (costs[left] + costs[right]))
    return costs[-1]


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """SHAP breaks ties with NumPy's global generator, which is seeded here and put back afterwards."""
    with _SHAP_GLOBALS, ExitStack() as stack:
        stack.callback(np.random.set_state, np.random.get_state())
        np.random.seed(seed)
        yield
