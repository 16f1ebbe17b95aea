"""Most sentences are about nobody. The screen spares the encoder those."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mgs.groups import groups

_GENERIC = re.compile(r"(?:[a-z-]+ ){0,2}[a-z-]+s (?:are|were) ")
"""How a claim about a group begins, whether or not its name is known."""
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Screen:
    tokenizer: Tokenizer
    weights: NDArray[np.float32]
    """For each token, a row of evidence. A text's score is the sum of its columns' maxima."""

    def passes(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Those that score above zero, name a known group or begin as a claim does: no group is screened harder.

        Words can only raise a score, so no amount of other text hides a stereotype.
        """
        passed = self.scores(texts) > 0
        for i in np.flatnonzero(~passed).tolist():
            text = texts[i].lower()
            passed[i] = bool(_GENERIC.match(text)) or not _group_words().isdisjoint(_WORD.findall(text))
        return passed

    def scores(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if not texts:
            return np.empty(0, np.float32)
        clean = [text.encode(errors="replace").decode() for text in texts]
        ids = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(clean)]
        starts = np.cumsum([0, *map(len, ids[:-1])])
        return np.asarray(np.maximum.reduceat(self.weights[np.fromiter(chain(*ids), np.intp)], starts).sum(axis=1))


@cache
def _group_words() -> frozenset[str]:
    """The last word of each name for a group."""
    return frozenset(_WORD.findall(name.lower())[-1] for group in groups() for name in group.words("people"))
