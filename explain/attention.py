"""A transformer's attention over a text, and BertViz's views of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mgs.detector import token_limit
from mgs.detector.checkpoint import Checkpoint
from mgs.explain.words import overlaps
from mgs.markers import Span
from mgs.terminal import printable


@dataclass(frozen=True, eq=False)
class Attention:
    tokens: list[str]
    spans: list[Span]
    """Where each token stands in the text; empty for the model's own tokens, such as [CLS]."""
    weights: NDArray[np.float32] = field(repr=False)
    """Indexed by layer, head, the token that looks and the token looked at."""
    truncated: bool

    def word_weights(self, words: Sequence[Span]) -> list[float]:
        """The attention that the classified token pays to each word, averaged over layers and heads."""
        mean = self.weights.mean(axis=(0, 1))
        # An encoder classifies its first token. A decoder's first token sees nothing: it uses the last.
        paid = mean[0 if mean[0, 1:].any() else -1].tolist()
        return [
            float(sum(weight for weight, span in zip(paid, self.spans, strict=True) if overlaps(span, [word])))
            for word in words
        ]

    def head_view(self, **options: Any) -> Any:
        """BertViz's head view, for a notebook. It loads its scripts from the network."""
        from bertviz import head_view

        return head_view(*self._for_bertviz(), **options)

    def model_view(self, **options: Any) -> Any:
        """BertViz's model view, for a notebook. It loads its scripts from the network."""
        from bertviz import model_view

        return model_view(*self._for_bertviz(), **options)

    def _for_bertviz(self) -> tuple[Any, list[str]]:
        import torch

        # BertViz pastes tokens into a <script>, where "<" could end it.
        tokens = [token.replace("<", "＜").replace(">", "＞") for token in self.tokens]
        return tuple(torch.from_numpy(self.weights)[:, None]), tokens


def attention(checkpoint: Checkpoint, text: str) -> Attention:
    import torch

    model, tokenizer = _load(checkpoint, checkpoint.fingerprint)
    encoding = tokenizer.encode(text.encode(errors="replace").decode())
    with torch.inference_mode():
        ids = torch.tensor([encoding.ids])
        layers = model(input_ids=ids, attention_mask=torch.ones_like(ids), output_attentions=True).attentions
    tokens = [
        printable(token if special else text[slice(*span)])
        for token, span, special in zip(encoding.tokens, encoding.offsets, encoding.special_tokens_mask, strict=True)
    ]
    return Attention(tokens, encoding.offsets, torch.cat(layers).numpy(), bool(encoding.overflowing))


@lru_cache(maxsize=1)
def _load(checkpoint: Checkpoint, fingerprint: str) -> tuple[Any, Any]:
    """Kept for the next text. The fingerprint tells apart two trainings into the same folder."""
    tokenizer = checkpoint.tokenizer()
    tokenizer.enable_truncation(token_limit(checkpoint))
    return checkpoint.torch_model(attn_implementation="eager"), tokenizer
