"""Faster ways for a CPU to do the same float32 arithmetic. Results differ only by rounding."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import GELUTanh, NewGELUActivation

_SLICE = 2048


class SlicedHead(nn.Module):
    """A language head that takes the vocabulary in slices, each small enough to stay in the CPU's cache."""

    def __init__(self, weight: nn.Parameter) -> None:
        super().__init__()
        self.weight = weight

    def forward(self, hidden: Tensor) -> Tensor:
        rows = hidden.flatten(0, -2)
        logits = rows.new_empty(len(rows), len(self.weight))
        for weights, part in zip(self.weight.split(_SLICE), logits.split(_SLICE, dim=1), strict=True):
            torch.mm(rows, weights.T, out=part)
        return logits.unflatten(0, hidden.shape[:-1])  # type: ignore[no-any-return]


def speed_up(model: Any) -> None:
    """Swap the modules in place. In lower precision the rounding would matter, so nothing changes there."""
    if model.device.type != "cpu" or model.dtype != torch.float32:
        return
    for name, module in list(model.named_modules()):
        if type(module) is NewGELUActivation:  # The same formula, in eight passes over memory.
            model.set_submodule(name, GELUTanh())
        elif name == "lm_head" and type(module) is nn.Linear and module.bias is None:
            model.set_submodule(name, SlicedHead(module.weight))
