"""Loading a recipe's encoder, ready to fine-tune."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoTokenizer, set_seed

from mgs.errors import MgsError
from mgs.train.recipe import Recipe


def load_base(recipe: Recipe, kind: Any, labels: Sequence[str]) -> tuple[Any, Any]:
    """The recipe's encoder with a new head of the given auto class, and its tokenizer."""
    set_seed(recipe.seed)
    try:
        tokenizer = AutoTokenizer.from_pretrained(recipe.base, trust_remote_code=False, split_special_tokens=True)
        model = kind.from_pretrained(
            recipe.base, id2label=dict(enumerate(labels)), label2id={label: i for i, label in enumerate(labels)},
            dtype=torch.float32, use_safetensors=True, trust_remote_code=False, ignore_mismatched_sizes=True,
        )  # fmt: skip
    except (OSError, ValueError) as error:
        raise MgsError(
            f"The encoder {recipe.base} could not be loaded: {str(error).splitlines()[0]} "
            "Name a folder or a Hub id with safetensors weights."
        ) from error
    _freeze(model, recipe.frozen_layers)
    return model, tokenizer


def _freeze(model: Any, layers: int) -> None:
    """Word embeddings stay fixed, so that a group absent from training keeps its place among the others."""
    model.get_input_embeddings().requires_grad_(False)
    depth = model.config.num_hidden_layers
    if layers >= depth:
        raise MgsError(f"frozen_layers is {layers}, but the encoder has only {depth} layers. Lower it.")
    if layers:
        for name, parameter in model.base_model.named_parameters():
            number = next((int(part) for part in name.split(".") if part.isdigit()), depth)
            parameter.requires_grad &= number >= layers and "embeddings" not in name
