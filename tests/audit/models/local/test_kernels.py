import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers.activations import NewGELUActivation

from mgs.audit.models.local.decoding.kernels import DnnLinear, SigmoidGelu


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@settings(max_examples=10)
@given(st.integers(100, 9000), st.integers(1, 8), st.booleans())
def test_a_swapped_layer_has_the_same_weights_and_results(dtype, size, rows, bias):
    torch.manual_seed(size)
    linear, hidden = torch.nn.Linear(300, size, bias, dtype=dtype), torch.randn(rows, 2, 300, dtype=dtype)
    swapped = DnnLinear(linear)
    assert swapped.weight is linear.weight
    with torch.inference_mode():
        torch.testing.assert_close(swapped(hidden), linear(hidden))


def test_gelu_is_the_same_function():
    x = torch.cat([torch.linspace(-12, 12, 999), torch.tensor([-1e6, 1e6])])
    torch.testing.assert_close(SigmoidGelu()(x), NewGELUActivation()(x))
