"""A classifier's forward pass without padding: sentences are packed end to end into rows."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mgs.detector.layout import Layout, layout_of
from mgs.train.thinning import linear, row_weights

ROW_TOKENS = 64
"""Short rows keep attention cheap; one width keeps the matrix kernels' shapes few."""


def pack(sequences: Sequence[Sequence[int]], pad_id: int) -> dict[str, Tensor]:
    """First-fit packing, longest first. `starts` locates each sequence's first token in the flattened rows."""
    width = max(ROW_TOKENS, *map(len, sequences))
    rows: list[list[tuple[int, int, int]]] = []
    starts = [0] * len(sequences)
    for i in sorted(range(len(sequences)), key=lambda i: -len(sequences[i])):
        at = next((r for r, row in enumerate(rows) if len(row) + len(sequences[i]) <= width), len(rows))
        if at == len(rows):
            rows.append([])
        starts[i] = at * width + len(rows[at])
        rows[at] += [(token, position, i) for position, token in enumerate(sequences[i])]
    grid = torch.tensor([row + [(pad_id, 0, -1)] * (width - len(row)) for row in rows])
    ids, positions, owners = grid.permute(2, 0, 1).contiguous()
    return {"input_ids": ids, "positions": positions, "owners": owners, "starts": torch.tensor(starts)}


def packed_logits(
    model: nn.Module, layout: Layout, input_ids: Tensor, positions: Tensor, owners: Tensor, starts: Tensor,
    dropout: float,
) -> Tensor:  # fmt: skip
    """The logits that the stock forward pass gives, a row per packed sequence."""
    part = model.get_submodule
    rows, width = input_ids.shape
    mask = (owners[:, :, None] == owners[:, None, :])[:, None]
    x = part(layout.embeddings)(input_ids=input_ids, position_ids=positions + layout.first_position)
    x = x.flatten(0, 1)
    for block in layout.blocks:
        query, key, value = (
            linear(part(name), x).view(rows, width, layout.heads, -1).transpose(1, 2)
            for name in (block.query, block.key, block.value)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).reshape(x.shape)
        if block is layout.blocks[-1]:  # The head reads only first tokens.
            x, mixed = x[starts], mixed[starts]
        x = part(block.attention_norm)(x + _drop(linear(part(block.attention_out), mixed), dropout))
        inner = functional.gelu(linear(part(block.up), x))
        x = part(block.out_norm)(x + _drop(linear(part(block.down), inner), dropout))
    pooled = getattr(torch, layout.pooler_activation.lower())(part(layout.pooler)(x))
    logits: Tensor = part(layout.classifier)(_drop(pooled, dropout))
    return logits


def _drop(x: Tensor, share: float) -> Tensor:
    return functional.dropout(x, share) if share else x


class Classifier(nn.Module):
    """A transformers classifier as the Trainer sees it: packed where its layout is known, soft targets."""

    def __init__(self, model: Any, pad_id: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.model, self.pad_id, self.dropout = model, pad_id, dropout
        self.layout = layout_of(model.config.to_dict())

    def collate(self, examples: Sequence[dict[str, Any]]) -> dict[str, Tensor]:
        sequences = [example["input_ids"] for example in examples]
        if self.layout:
            batch = pack(sequences, self.pad_id)
        else:
            ids = nn.utils.rnn.pad_sequence([torch.tensor(s) for s in sequences], True, -1)
            batch = {"input_ids": ids.where(ids >= 0, self.pad_id), "attention_mask": (ids >= 0).long()}
        if "target" in examples[0]:
            batch["target"] = torch.stack([example["target"] for example in examples])
        return batch

    def logits(self, batch: dict[str, Tensor]) -> Tensor:
        if self.layout:
            return packed_logits(self.model, self.layout, **batch, dropout=self.dropout * self.training).float()
        logits: Tensor = self.model(**batch).logits
        return logits.float()

    def forward(self, target: Tensor, **batch: Tensor) -> dict[str, Tensor]:
        """`target` is by row, output and label. The outputs' losses add up."""
        logits = self.logits(batch).view(target.shape)
        if self.training and self.layout and logits.is_cpu:
            weights = row_weights(logits.detach().softmax(2), target)
            logits.register_hook(lambda gradient: gradient * weights[:, None, None])
        return {"loss": -(logits.log_softmax(2) * target).sum() / len(target)}
