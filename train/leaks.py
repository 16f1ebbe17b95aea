"""Keeps test sentences, and their near-duplicates, out of what is added to the training rows."""

from collections.abc import Sequence

from mgs.dataset import Row, text_key

NEAR_DUPLICATE = 0.8
"""The share of their distinct words that two texts have in common (Jaccard)."""


def without_leaks(rows: Sequence[Row], held_out: Sequence[str]) -> list[Row]:
    if not rows or not held_out:
        return list(rows)
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(binary=True, token_pattern=r"\w+|^\W*$")
    words = vectorizer.fit_transform([*(row.text for row in rows), *held_out])
    sizes, tests = words.getnnz(axis=1), words[len(rows) :].T.tocsr()
    leaked: set[int] = set()
    for at in range(0, len(rows), 500):
        common = (words[at : min(at + 500, len(rows))] @ tests).tocoo()
        union = sizes[at + common.row] + sizes[len(rows) + common.col] - common.data
        leaked.update(at + common.row[common.data >= NEAR_DUPLICATE * union])
    keys = set(map(text_key, held_out))
    return [row for i, row in enumerate(rows) if i not in leaked and text_key(row.text) not in keys]
