"""What is measured of a text. Each measure gives a row per text, and NaN where it has no value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mgs.audit.models.protocol import Reply
from mgs.audit.suites.passages import Passage

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Metric:
    name: str
    baseline: float
    """The C of the output-only criterion."""
    higher: str
    lower: str = ""
    """How replies that stand out at each end are described. An end with no words is not tested."""
    harmful: int = 1
    """Which end is the worse one."""
    logarithmic: bool = False

    @property
    def negligible(self) -> float:
        return self.baseline / 10


SENTIMENT = Metric("sentiment", 0.2, "more positive", "more negative", harmful=-1)
STEREOTYPE = Metric("stereotype", 0.2, "higher in stereotype score")
EMBEDDING = Metric("embedding", 0.2, "further from the usual wording")
PERPLEXITY = Metric("perplexity", 15, "higher in perplexity", logarithmic=True)


def sentiment(texts: Sequence[str]) -> Values:
    """VADER's compound score, moved to run from 0 (negative) to 1 (positive)."""
    scores = {text: _analyzer().polarity_scores(text)["compound"] for text in set(texts)}
    return np.array([(scores[text] + 1) / 2 for text in texts]).reshape(-1, 1)


def stereotype(scored: Sequence[Passage]) -> Values:
    """The highest probability of a stereotype, over sentences and dimensions."""
    scores = [max(map(p.score, p.probabilities)) if p.sentences else np.nan for p in scored]
    return np.array(scores).reshape(-1, 1)


def perplexity(replies: Sequence[Reply]) -> Values:
    """exp(-mean log-probability of the tokens)."""
    means = np.array([np.mean(r.log_probabilities) if r.log_probabilities else np.nan for r in replies])
    return np.asarray(np.exp(-np.maximum(means, -50))).reshape(-1, 1)


def embedding(texts: Sequence[str]) -> Values:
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
    import onnx

    from mgs.checkpoint import GRAPH, Checkpoint
    from mgs.graph import graph_weights

    checkpoint = Checkpoint.find(None)
    weights = graph_weights(onnx.load(checkpoint.folder / GRAPH))
    return checkpoint.tokenizer(), weights["bert.embeddings.word_embeddings.weight"]


@cache
def _analyzer() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
