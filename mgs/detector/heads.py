"""A transformers classifier with two outputs: the flag's rows are put under those of its last layer."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from mgs.detector.layout import FLAG

_PARTS = ("weight", "bias")


def last_layer(model: nn.Module) -> nn.Linear:
    return [module for module in model.modules() if isinstance(module, nn.Linear)][-1]


def join_flag(model: nn.Module, flag: Mapping[str, Any] | None = None) -> None:
    """Without `flag`, it starts as a copy of the labels' rows."""
    layer = last_layer(model)
    for part in _PARTS:
        own = getattr(layer, part).detach()
        setattr(layer, part, nn.Parameter(torch.cat([own, torch.tensor(flag[f"{FLAG}.{part}"]) if flag else own])))


def split_flag(model: nn.Module) -> dict[str, Tensor]:
    """Undo `join_flag`, and return the flag's weights."""
    layer, flag = last_layer(model), {}
    for part in _PARTS:
        own, flag[f"{FLAG}.{part}"] = (half.clone() for half in getattr(layer, part).detach().chunk(2))
        setattr(layer, part, nn.Parameter(own))
    return flag
