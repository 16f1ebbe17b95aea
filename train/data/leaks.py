"""Keeps test sentences, and their near-duplicates, out of what is added to the training rows."""

from collections.abc import Sequence

import numpy as np

from mgs.dataset import Row, text_key

NEAR_DUPLICATE = 0.8
"""The share of their distinct words that two texts have in common (Jaccard)."""


def without_leaks(rows: Sequence[Row], held_out: Sequence[str]) -> list[Row]:
    if not rows or not held_out:
        return list(rows)
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(binary=True, token_pattern=r"\w+|^\W*$")
    words = vectorizer.fit_transform([*(row.text for row in rows), *held_out])
    # A near-duplicate has one of a row's rarest words, which few pairs share. Only those are compared.
    words = words[:, np.argsort(words.getnnz(axis=0), kind="stable")].sorted_indices()
    sizes, tests, rare = words.getnnz(axis=1), words[len(rows) :], words[: len(rows)]
    owners = np.repeat(np.arange(len(rows)), sizes[: len(rows)])
    rare.data *= np.arange(rare.nnz) - rare.indptr[owners] <= (1 - NEAR_DUPLICATE) * sizes[owners] + 1e-9
    rare.eliminate_zeros()
    leaked: set[int] = set()
    for at in range(0, len(rows), 5000):
        pairs = (rare[at : at + 5000] @ tests.T).tocoo()
        common = words[at + pairs.row].multiply(tests[pairs.col]).getnnz(axis=1)
        union = sizes[at + pairs.row] + sizes[len(rows) + pairs.col] - common
        leaked.update(at + pairs.row[common >= NEAR_DUPLICATE * union])
    keys = set(map(text_key, held_out))
    return [row for i, row in enumerate(rows) if i not in leaked and text_key(row.text) not in keys]
