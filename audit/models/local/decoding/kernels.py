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
_INSTRUCTIONS = {
    torch.float32: (),
    torch.bfloat16: ("avx512_bf16", "amx_bf16"),
    torch.float16: ("avx512_fp16", "amx_fp16"),
}
"""With these, torch's own product is the faster one."""


class DnnLinear(nn.Linear):
    """Multiplies in float32 with oneDNN, which is faster than torch's default for a step's few rows.

    16-bit weights are widened a slice at a time, and the result is rounded once. torch sums their products in
    float32 too, but several times slower on a CPU with no instructions for them.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear.in_features, linear.out_features, device="meta")
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, hidden: Tensor) -> Tensor:
        if hidden.numel() < _FEWEST_ROWS * self.in_features:
            return super().forward(hidden)
        rows = hidden.reshape(-1, self.in_features).float()
        size = self.out_features if hidden.dtype == torch.float32 else max(_SLICE // self.in_features, 256)
        parts = [_product(rows, weights.float()) for weights in self.weight.split(size)]
        result = torch.cat(parts, dim=1) if len(parts) > 1 else parts[0]
        if self.bias is not None:
            result += self.bias
        return result.to(hidden.dtype).view(*hidden.shape[:-1], -1)


def _product(rows: Tensor, weights: Tensor) -> Tensor:
    """The operator that `torch.compile` uses. `to_mkldnn` and back would take most of the gain."""
    result: Tensor = torch.ops.mkldnn._linear_pointwise(rows, weights, None, "none", [], "")
    return result


class SigmoidGelu(nn.Module):
    """GPT-2's x/2 (1 + tanh u) as x sigmoid(2u), where u = sqrt(2/pi) (x + 0.044715 x^3)."""

    def forward(self, x: Tensor) -> Tensor:
        scale = 2 * math.sqrt(2 / math.pi)
        return (x * x).mul_(0.044715 * scale).add_(scale).mul_(x).sigmoid_().mul_(x)


def speed_up(model: Any) -> None:
    """Swap the modules in place."""
    if model.device.type != "cpu":
        return
    exact, gains = model.dtype == torch.float32, _gains_from_dnn(model.dtype)
    for name, module in list(model.named_modules()):
        if type(module) is NewGELUActivation and exact:  # In 16 bits the order of its steps would matter.
            model.set_submodule(name, SigmoidGelu())
        elif gains and _is_plain_linear(module):
            model.set_submodule(name, DnnLinear(module))


def _is_plain_linear(module: nn.Module) -> bool:
    """A checkpoint that its owner quantized has layers or weights of other types."""
    return type(module) is nn.Linear and type(module.weight) is nn.Parameter


def _gains_from_dnn(dtype: torch.dtype) -> bool:
    cpu = torch.cpu.get_capabilities()
    if cpu["architecture"] != "x86_64" or not torch.backends.mkldnn.is_available():
        return False
    return dtype in _INSTRUCTIONS and not any(map(cpu.get, _INSTRUCTIONS[dtype]))
