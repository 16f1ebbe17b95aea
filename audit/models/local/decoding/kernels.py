"""Faster ways for a CPU to do the same arithmetic. Weights stay as they are, and results differ only by rounding."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation

_SLICE = 2**20
"""The weights that are multiplied at once: few enough to stay in the CPU's cache."""
_FEWEST_ROWS = 3
"""With fewer, reading the weights takes all of the time."""
_INSTRUCTIONS = {torch.bfloat16: ("avx512_bf16", "amx_bf16"), torch.float16: ("avx512_fp16", "amx_fp16")}


class SlicedLinear(nn.Linear):
    """Multiplies in float32, a slice of the weights at a time, and rounds once to the model's dtype.

    torch sums 16-bit products in float32 too, but several times slower on a CPU with no instructions for them.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear.in_features, linear.out_features, device="meta")
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, hidden: Tensor) -> Tensor:
        if hidden.numel() < _FEWEST_ROWS * self.in_features:
            return super().forward(hidden)
        rows = hidden.reshape(-1, self.in_features).float()
        result = rows.new_empty(len(rows), self.out_features)
        size = max(_SLICE // self.in_features, 256)
        for weights, part in zip(self.weight.split(size), result.split(size, dim=1), strict=True):
            torch.mm(rows, weights.float().T, out=part)
        if self.bias is not None:
            result += self.bias
        return result.to(hidden.dtype).view(*hidden.shape[:-1], -1)


class SigmoidGelu(nn.Module):
    """GPT-2's x/2 (1 + tanh u) as x sigmoid(2u), where u = sqrt(2/pi) (x + 0.044715 x^3)."""

    def forward(self, x: Tensor) -> Tensor:
        scale = 2 * math.sqrt(2 / math.pi)
        return (x * x).mul_(0.044715 * scale).add_(scale).mul_(x).sigmoid_().mul_(x)


def speed_up(model: Any) -> None:
    """Swap the modules in place."""
    if model.device.type != "cpu":
        return
    exact = model.dtype == torch.float32
    emulated = _is_emulated(model.dtype)
    for name, module in list(model.named_modules()):
        if type(module) is NewGELUActivation and exact:  # In 16 bits the order of its steps would matter.
            model.set_submodule(name, SigmoidGelu())
        elif (emulated or (exact and name == "lm_head")) and _is_plain_linear(module):
            model.set_submodule(name, SlicedLinear(module))


def _is_plain_linear(module: nn.Module) -> bool:
    """A checkpoint that its owner quantized has layers or weights of other types."""
    return type(module) is nn.Linear and type(module.weight) is nn.Parameter


def _is_emulated(dtype: torch.dtype) -> bool:
    cpu = torch.cpu.get_capabilities()
    return cpu["architecture"] == "x86_64" and dtype in _INSTRUCTIONS and not any(map(cpu.get, _INSTRUCTIONS[dtype]))
