"""The stereotype detector: `labels` and `predict_proba`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from mgs.dataset import digest
from mgs.detector.checkpoint import METRICS, SCREEN, Checkpoint
from mgs.detector.screen import Screen
from mgs.errors import MgsError
from mgs.labels import ANTI_STEREOTYPE, LABELS, STEREOTYPE, UNRELATED, stereotype_columns
from mgs.sentences import split_sentences

Probabilities = NDArray[np.float64]

MAX_TOKENS = 128
"""Detectors learn from sentences. In a longer text, one stereotype would drown in the rest."""
WINDOW_TOKENS = 48
CHUNK_TEXTS = 8192


class Scorer(Protocol):
    """All that audits, explainers and evaluation need of a detector."""

    @property
    def labels(self) -> Sequence[str]: ...

    def predict_proba(self, texts: Sequence[str]) -> Probabilities: ...


def stereotype_probability(labels: Sequence[str], probabilities: Probabilities) -> Probabilities:
    """For each row, the sum of the stereotype labels' probabilities."""
    return np.asarray(probabilities[..., list(stereotype_columns(labels).values())].sum(axis=-1))


def outputs(detector: Scorer, texts: Sequence[str]) -> Probabilities:
    """By text, output and label. The first output is `predict_proba`; the last is the flag, and may be the same."""
    if not texts:
        return np.empty((0, 1, len(detector.labels)))
    own = getattr(detector, "outputs", None)
    return np.asarray(own(texts)) if own else np.asarray(detector.predict_proba(texts))[:, None]


@dataclass(frozen=True)
class Flags:
    """A detector's flag as a classifier of its own, to explain or measure."""

    detector: Scorer

    @property
    def labels(self) -> Sequence[str]:
        return self.detector.labels

    def predict_proba(self, texts: Sequence[str]) -> Probabilities:
        return outputs(self.detector, texts)[:, -1]


def flag_probabilities(detector: Scorer, texts: Sequence[str]) -> Probabilities:
    """A row per text and a column per dimension. A text is flagged when its row adds up to more than 0.5."""
    return Flags(detector).predict_proba(texts)[:, list(stereotype_columns(detector.labels).values())]


def token_limit(checkpoint: Checkpoint) -> int:
    """The most tokens read at once. RoBERTa keeps two of its positions for itself."""
    return int(min(MAX_TOKENS, checkpoint.config.get("max_position_embeddings", MAX_TOKENS + 2) - 2))


def length_batches(pieces: Sequence[Sized], tokens: int = 768) -> list[list[int]]:
    """Indices, in batches of one exact length: no padding is computed, and none can shift a result."""
    by_length = defaultdict(list)
    for i, piece in enumerate(pieces):
        by_length[len(piece)].append(i)
    return [
        members[at : at + tokens // length]
        for length, members in sorted(by_length.items(), reverse=True)
        for at in range(0, len(members), tokens // length)
    ]


class Detector:
    """A sentence classifier over `unrelated` and a stereotype and an anti-stereotype label per dimension."""

    def __init__(self, checkpoint: Checkpoint, threads: int | None = None) -> None:
        self.checkpoint = checkpoint
        stored = _stored_labels(checkpoint)
        order = {label: i for i, label in enumerate(dict.fromkeys([*LABELS, *stored]))}
        self.labels = sorted(stored, key=order.__getitem__)
        self._columns = [stored.index(label) for label in self.labels]
        try:
            self._tokenizer = checkpoint.tokenizer()
            self._engine = checkpoint.engine()
            stored_screen = [load_file(path)["weights"] for path in checkpoint.folder.glob(SCREEN)]
            sample = np.array([self._tokenizer.encode("a").ids], np.int64)
            self._heads = self._engine.run(sample).shape[1] // len(stored)
        except MgsError:
            raise
        except Exception as error:  # tokenizers, safetensors and onnxruntime share no narrower type.
            raise MgsError(f"The detector {checkpoint.name} could not be loaded: {error}") from error
        self.screen = Screen(self._tokenizer, stored_screen[0].astype(np.float32)) if stored_screen else None
        self._threads = min(threads or self._engine.threads, self._engine.threads)
        self._max_tokens = token_limit(checkpoint)

    @classmethod
    def load(cls, source: str | Path | None = None, threads: int | None = None) -> Detector:
        """The bundled detector, or the one in a folder or at a Hub id. By default it scores on every core."""
        return cls(Checkpoint.find(source), threads)

    def __repr__(self) -> str:
        return f"Detector({self.checkpoint.name!r})"

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """What `mgs-train` measured for these very weights; empty for any other checkpoint."""
        if not (self.checkpoint.folder / METRICS).is_file():
            return {}
        metrics = self.checkpoint.read_json(METRICS)
        return metrics if metrics.get("fingerprint") == self.checkpoint.fingerprint else {}

    def predict_proba(self, texts: Iterable[str]) -> Probabilities:
        """A row of probabilities per text, in the order of `labels`. No row depends on the other texts.

        A text of more than 128 tokens is scored sentence by sentence, and so long a sentence in overlapping
        windows. Its row is that of the piece most likely to be a stereotype.
        """
        return self.outputs(texts)[:, 0]

    def outputs(self, texts: Iterable[str]) -> Probabilities:
        """By text, output and label: `predict_proba`, and then the flag if the checkpoint has one."""
        if isinstance(texts, str):
            raise MgsError('predict_proba takes a list of texts: write predict_proba(["..."]).')
        places: dict[str, int] = {}
        rows = []
        for i, text in enumerate(texts):
            if not isinstance(text, str):
                raise MgsError(f"Text {i} is {text!r}, not a string. Leave out or fill missing values.")
            rows.append(places.setdefault(text, len(places)))
        distinct = [text.encode(errors="replace").decode() for text in places]
        chunks = [self._score(distinct[at : at + CHUNK_TEXTS]) for at in range(0, len(distinct), CHUNK_TEXTS)]
        return np.concatenate(chunks)[rows] if rows else np.empty((0, self._heads, len(self.labels)))

    def _score(self, texts: list[str]) -> Probabilities:
        pieces: list[list[int]] = []
        bounds = [0]
        for text, encoding in zip(texts, self._tokenizer.encode_batch_fast(texts), strict=True):
            pieces += [encoding.ids] if len(encoding) <= self._max_tokens else self._pieces(text)
            bounds.append(len(pieces))
        probabilities = self._probabilities(pieces)
        if len(pieces) == len(texts):
            return probabilities
        scores = stereotype_probability(self.labels, probabilities)
        return probabilities[[a + scores[a:b].argmax(axis=0) for a, b in pairwise(bounds)], range(self._heads)]

    def _pieces(self, text: str) -> list[list[int]]:
        pieces = []
        room = self._max_tokens - self._tokenizer.num_special_tokens_to_add(False)
        for encoding in self._tokenizer.encode_batch(split_sentences(text) or [text], add_special_tokens=False):
            if len(encoding) > room:
                width = min(WINDOW_TOKENS, room)
                encoding.truncate(width, stride=width // 2)
            whole = self._tokenizer.post_process(encoding)
            pieces += [whole.ids, *(window.ids for window in whole.overflowing)]
        return pieces

    def _probabilities(self, pieces: list[list[int]]) -> Probabilities:
        logits = np.empty((len(pieces), self._heads, len(self.labels)))

        def run(batch: list[int]) -> None:
            rows = self._engine.run(np.array([pieces[i] for i in batch], np.int64))
            logits[batch] = rows.reshape(len(batch), self._heads, -1)[..., self._columns]

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(run, length_batches(pieces, self._engine.batch_tokens)))
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


class Combined:
    """Several detectors as one, with all their dimensions. A text gets the row of the one that scores it highest."""

    def __init__(self, *detectors: Scorer) -> None:
        self.detectors = detectors
        self.labels = list(dict.fromkeys(label for detector in detectors for label in detector.labels))

    def predict_proba(self, texts: Sequence[str]) -> Probabilities:
        return self.outputs(texts)[:, 0]

    def outputs(self, texts: Sequence[str]) -> Probabilities:
        rows = np.zeros((len(self.detectors), len(texts), 2, len(self.labels)))
        for own, detector in zip(rows, self.detectors, strict=True):
            own[..., [self.labels.index(label) for label in detector.labels]] = outputs(detector, texts)[:, [0, -1]]
        highest = stereotype_probability(self.labels, rows).argmax(axis=0)
        return np.take_along_axis(rows, highest[None, :, :, None], axis=0)[0, :]


def as_scorer(detector: Scorer | str | Path | None) -> Scorer:
    """A name such as `bundled+models/mine` adds one detector to another."""
    if isinstance(detector, str) and "+" in detector and not Path(detector).expanduser().is_dir():
        return Combined(*map(Detector.load, detector.split("+")))
    return Detector.load(detector) if detector is None or isinstance(detector, str | Path) else detector


def _identity(detector: Scorer) -> dict[str, str]:
    if isinstance(detector, Combined):
        parts = list(map(_identity, detector.detectors))
        prints = [part["fingerprint"] for part in parts]
        return {"name": "+".join(part["name"] for part in parts), "fingerprint": digest(prints) if all(prints) else ""}
    if isinstance(detector, Detector):
        return {"name": detector.checkpoint.name, "fingerprint": detector.checkpoint.fingerprint}
    return {"name": type(detector).__qualname__, "fingerprint": ""}


class LazyDetector:
    """Loads on the first call, and tells the report whether it was used."""

    def __init__(self, source: str | Path | Scorer | None) -> None:
        self._source = source
        self._loaded: Scorer | None = None

    def __call__(self) -> Scorer:
        if self._loaded is None:
            self._loaded = as_scorer(self._source)
        return self._loaded

    def identity(self) -> dict[str, str]:
        return _identity(self._loaded) if self._loaded else {}


def _stored_labels(checkpoint: Checkpoint) -> list[str]:
    names = checkpoint.config.get("id2label") or {}
    labels = [str(names.get(str(i), "")).lower() for i in range(len(names))]
    ours = all(re.fullmatch(f"{UNRELATED}|({STEREOTYPE}|{ANTI_STEREOTYPE})_.+", label) for label in labels)
    if not ours or not stereotype_columns(labels) or len(set(labels)) < len(labels):
        raise MgsError(
            f"{checkpoint.name} is not a stereotype detector: its labels are {', '.join(labels) or 'unnamed'}. "
            f"`id2label` in config.json must hold names such as {', '.join(LABELS[:3])}."
        )
    return labels
