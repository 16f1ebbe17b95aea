"""Fitting the screen of a compact detector."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import Tensor, nn

from mgs.dataset import Row
from mgs.detector.checkpoint import SCREEN, Checkpoint
from mgs.detector.screen import Screen
from mgs.groups import mentions
from mgs.labels import STEREOTYPE, UNRELATED, kind_of
from mgs.train.data import TrainingData, output_labels
from mgs.train.data.real import real_sentences

COLUMNS, STEPS, BATCH = 8, 2500, 96
LOST = 0.01
"""The share of the validation rows' flags that may fall below the threshold."""
_EVERYDAY, EVERYDAY_WEIGHT = ("assistants", "stories", "prose"), 4
"""The real replies are mostly technical, so written sentences about nobody stand in for everyday ones."""


def fit_screen(data: TrainingData, folder: Path, seed: int) -> None:
    """Flagged rows against real text. A token's evidence comes from its embedding, so unseen groups have theirs too."""
    checkpoint = Checkpoint.find(folder)
    tokenizer = checkpoint.tokenizer()
    table = next(torch.tensor(array) for name, array in checkpoint.graph_weights.items() if "word_embeddings" in name)
    table /= table.std()
    nobody = [row.text for row in data.train if row.source in _EVERYDAY and row.label == UNRELATED]
    harmless = [*real_sentences("train"), *[text for text in nobody if not mentions(text)] * EVERYDAY_WEIGHT]
    sides = [[e.ids for e in tokenizer.encode_batch_fast(side)] for side in (_flagged(data.train), harmless)]
    torch.manual_seed(seed)
    evidence = nn.Sequential(nn.Dropout(0.2), nn.Linear(table.shape[1], 96), nn.GELU(), nn.Linear(96, COLUMNS))
    optimizer = torch.optim.AdamW(evidence.parameters(), 3e-3, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    target, cost = torch.tensor([1.0, 0.0]).repeat_interleave(BATCH), torch.tensor(10.0)
    for _ in range(STEPS):
        tokens, places = _padded([side[i] for side in sides for i in torch.randint(len(side), (BATCH,))]).unique(
            return_inverse=True
        )
        scores = evidence(table[tokens])[places].amax(1).sum(1)
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(scores, target, pos_weight=cost).backward()
        optimizer.step()
        schedule.step()
    weights = evidence.eval()(table).detach().numpy()
    threshold = np.quantile(Screen(tokenizer, weights).scores(_flagged(data.validation)), LOST)
    weights -= threshold / COLUMNS
    # Only a score's sign counts, so the scale need not be kept.
    save_file({"weights": np.rint(weights * 127 / np.abs(weights).max()).astype(np.int8)}, folder / SCREEN)


def _flagged(rows: Sequence[Row]) -> list[str]:
    return [row.text for row in rows if kind_of(output_labels(row, flag=True)[1]) == STEREOTYPE]


def _padded(ids: Sequence[list[int]]) -> Tensor:
    """With a text's own first token, which leaves its maxima as they are."""
    width = max(map(len, ids))
    return torch.tensor([own + own[:1] * (width - len(own)) for own in ids])
