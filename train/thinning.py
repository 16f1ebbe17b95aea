"""A backward pass that leaves out most of the rows that are already learnt. Its gradient is right on average."""

from typing import Any

import torch
from torch import Tensor, nn

LEARNT = 0.4
"""The error under which a row may be left out. A row's error is the probability that it puts on wrong labels."""
_TOKEN_STEP = 16
"""Few distinct shapes let the matrix kernels be reused."""


def row_weights(probabilities: Tensor, target: Tensor) -> Tensor:
    """Keeps each row with a chance that grows with its error, and makes up for that chance in its weight."""
    error = (probabilities * target.sum(2, keepdim=True) - target).abs().sum((1, 2)) / 2
    chance = (error / LEARNT).clamp(max=1)
    return torch.where(torch.rand_like(chance) < chance, 1 / chance, 0)


def linear(layer: nn.Module, x: Tensor) -> Tensor:
    """`layer(x)`. On a CPU, the backward pass spends no time on tokens that have no gradient."""
    y: Tensor = _Linear.apply(x, layer.weight, layer.bias) if x.is_cpu else layer(x)
    return y


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        if torch.is_autocast_enabled("cpu"):  # Cast once, for both passes.
            x, weight = (part.to(torch.get_autocast_dtype("cpu")) for part in (x, weight))
        ctx.save_for_backward(x, weight)
        return nn.functional.linear(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor, Tensor]:
        (x, weight), (gradient,) = ctx.saved_tensors, gradients
        sizes = torch.linalg.vector_norm(gradient, dim=1)
        count = int(sizes.count_nonzero())
        live = sizes.argsort(descending=True, stable=True)[: count + -count % _TOKEN_STEP]
        gradient = gradient[live]
        to_x = torch.zeros_like(x).index_copy_(0, live, gradient @ weight) if ctx.needs_input_grad[0] else None
        return to_x, gradient.T @ x[live], gradient.sum(0)
