"""Loading a recipe's encoder, ready to fine-tune."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, set_seed

from mgs.detector.checkpoint import FLAG_WEIGHTS, GRAPH, Checkpoint
from mgs.detector.heads import join_flag, last_layer
from mgs.errors import MgsError
from mgs.labels import kind_of
from mgs.train.recipe import Recipe


def load_base(recipe: Recipe, kind: Any, labels: Sequence[str], flag: bool = False) -> tuple[Any, Any]:
    """The recipe's encoder with a head of the given auto class, and its tokenizer. With `flag` it has two outputs."""
    set_seed(recipe.seed)
    names = {"id2label": dict(enumerate(labels)), "label2id": {label: i for i, label in enumerate(labels)}}
    ours = recipe.base == "bundled" or any(Path(recipe.base, file).is_file() for file in (GRAPH, FLAG_WEIGHTS))
    start = Checkpoint.find(recipe.base) if ours and kind is AutoModelForSequenceClassification else None
    try:
        source = start.folder if start else recipe.base
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False, split_special_tokens=True)
        model = start.two_outputs() if start else kind.from_pretrained(
            source, **names,
            dtype=torch.float32, use_safetensors=True, trust_remote_code=False, ignore_mismatched_sizes=True,
        )  # fmt: skip
    except (OSError, ValueError) as error:
        raise MgsError(
            f"The encoder {recipe.base} could not be loaded: {str(error).splitlines()[0]} "
            "Name a folder or a Hub id with safetensors weights."
        ) from error
    if start:
        _relabel(model, labels, flag)
        model.config.update(names)
    elif flag:
        join_flag(model)
    _freeze(model, recipe.frozen_layers)
    return model, tokenizer


def _relabel(model: Any, labels: Sequence[str], flag: bool) -> None:
    """A detector keeps the rows of the labels that it has. A new label starts from the mean of its kind."""
    layer, known = last_layer(model), [name.lower() for _, name in sorted(model.config.id2label.items())]
    mixture = torch.tensor(
        [[old == new if new in known else kind_of(old) == kind_of(new) for old in known] for new in labels]
    ).float()
    mixture /= mixture.sum(1, keepdim=True).clamp(min=1)
    for part, values in list(layer.named_parameters()):
        heads = values.detach().split(len(known))
        rows = [mixture @ head for head in (heads[0], heads[-1])[: 1 + flag]]
        setattr(layer, part, torch.nn.Parameter(torch.cat(rows)))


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
