"""Texts as vectors, from the word embeddings of the bundled detector."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mgs.detector.checkpoint import Checkpoint


def embedding(texts: Sequence[str]) -> NDArray[np.float64]:
    """The mean of the tokens' vectors, at unit length."""
    tokenizer, vectors = word_vectors()
    clean = [text.encode(errors="replace").decode() for text in texts]
    rows = np.zeros((len(texts), vectors.shape[1]))
    for row, encoding in zip(rows, tokenizer.encode_batch_fast(clean, add_special_tokens=False), strict=True):
        row += vectors[encoding.ids].sum(axis=0)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 0, lengths, np.nan))


@cache
def word_vectors() -> tuple[Any, NDArray[np.float32]]:
    """The bundled detector's tokenizer and word embeddings, which are all-MiniLM-L6-v2's own."""
    checkpoint = Checkpoint.find(None)
    return checkpoint.tokenizer(), checkpoint.graph_weights["bert.embeddings.word_embeddings.weight"]
