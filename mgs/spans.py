"""The token-level detector: which words of a text carry a stereotype."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from tokenizers import Encoding

from mgs.detector import length_batches, token_limit
from mgs.detector.checkpoint import Checkpoint
from mgs.errors import MgsError
from mgs.labels import UNRELATED

_Word = tuple[int, int, str, float]


@dataclass(frozen=True)
class Found:
    """`text[start:end]`, with the mean probability of its label over its words."""

    start: int
    end: int
    label: str
    probability: float


class SpanDetector:
    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import AutoModelForTokenClassification

        if not any("TokenClassification" in name for name in checkpoint.config.get("architectures") or ()):
            raise MgsError(f"{checkpoint.name} does not label tokens. Train one with `mgs-train --recipe tokens`.")
        self._model = checkpoint.torch_model(AutoModelForTokenClassification)
        self._tokenizer = checkpoint.tokenizer()
        width = token_limit(checkpoint)
        self._tokenizer.enable_truncation(width, stride=width // 4)
        self.labels: list[str] = [label for _, label in sorted(self._model.config.id2label.items())]

    @classmethod
    def load(cls, source: str | Path) -> SpanDetector:
        """From a folder or a Hub id."""
        return cls(Checkpoint.find(source))

    def spans(self, texts: Sequence[str]) -> list[list[Found]]:
        """For each text, its runs of words with one label other than `unrelated`. Long texts go in windows."""
        if isinstance(texts, str):
            raise MgsError('spans takes a list of texts: write spans(["..."]).')
        encodings = self._tokenizer.encode_batch(list(texts))
        windows = [(i, window) for i, first in enumerate(encodings) for window in (first, *first.overflowing)]
        words: list[dict[int, _Word]] = [{} for _ in texts]
        for batch in length_batches([window for _, window in windows]):
            self._label([windows[i] for i in batch], words)
        return [_runs([word for _, word in sorted(own.items())], text) for own, text in zip(words, texts, strict=True)]

    def _label(self, batch: Sequence[tuple[int, Encoding]], words: list[dict[int, _Word]]) -> None:
        """A word takes the label of its first token, and the extent of all its tokens."""
        import torch

        with torch.inference_mode():
            ids = torch.tensor([window.ids for _, window in batch])
            best = self._model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits.softmax(-1).max(-1)
        for (i, window), labels, sure in zip(batch, best.indices.tolist(), best.values.tolist(), strict=True):
            for word, (start, end), label, p in zip(window.word_ids, window.offsets, labels, sure, strict=True):
                if word is not None:
                    seen = words[i].get(word, (start, end, self.labels[label], p))
                    first = seen if seen[0] <= start else (start, end, self.labels[label], p)
                    words[i][word] = (first[0], max(end, seen[1]), first[2], first[3])


def _runs(words: Sequence[_Word], text: str) -> list[Found]:
    found = []
    for label, members in groupby(words, lambda word: word[2]):
        if label != UNRELATED:
            run = list(members)
            piece = text[run[0][0] : run[-1][1]]
            found.append(Found(run[-1][1] - len(piece.lstrip()), run[-1][1], label, sum(w[3] for w in run) / len(run)))
    return found
