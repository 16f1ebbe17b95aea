"""Fine-tuning an encoder into a calibrated sentence classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from scipy.optimize import minimize_scalar
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer, set_seed

from mgs.dataset import Row
from mgs.detector import MAX_TOKENS, Probabilities
from mgs.errors import MgsError
from mgs.train.data import TrainingData
from mgs.train.loop import fit, row_order
from mgs.train.packing import Classifier
from mgs.train.recipe import Recipe

LEAST_CALIBRATION_ROWS = 50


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


def finetune(recipe: Recipe, data: TrainingData, taught: Probabilities | None, out: Path) -> None:
    """Train, calibrate, and save a standard checkpoint. `taught` has the teachers' row for each training row."""
    model, tokenizer = load_base(recipe, AutoModelForSequenceClassification, data.labels)
    classifier = Classifier(model, tokenizer.pad_token_id or 0, recipe.dropout)

    def encode(rows: Sequence[Row]) -> list[list[int]]:
        return list(tokenizer([row.text for row in rows], truncation=True, max_length=MAX_TOKENS)["input_ids"])

    ids, targets = encode(data.train), _one_hot(data.train, data.labels)
    if taught is not None:
        # Added sentences were written to their labels, which need no softening.
        shares = torch.tensor([recipe.teacher_share * (row.source not in recipe.added) for row in data.train])
        known = targets * (1 - shares[:, None])
        targets = known + torch.tensor(taught).float() * (1 - known.sum(1, keepdim=True))
    order = row_order([row.group for row in data.train], recipe.epochs, recipe.seed)
    examples = [{"input_ids": ids[i], "target": targets[i]} for i in order]
    filler = {"input_ids": tokenizer("")["input_ids"], "target": torch.zeros(len(data.labels))}
    fit(classifier, examples, filler, classifier.collate, recipe, out / "checkpoints")
    if PartialState().is_main_process:
        if len(data.validation) >= LEAST_CALIBRATION_ROWS:
            _calibrate(classifier.cpu().eval(), encode(data.validation), _one_hot(data.validation, data.labels))
        tokenizer.backend_tokenizer.no_truncation()
        model.save_pretrained(out)
        tokenizer.save_pretrained(out)


def _one_hot(rows: Sequence[Row], labels: Sequence[str]) -> Tensor:
    return torch.tensor([[row.label == label for label in labels] for row in rows]).float()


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


@torch.no_grad()
def _calibrate(classifier: Classifier, ids: list[list[int]], targets: Tensor) -> None:
    """Temperature scaling, folded into the last layer so that every loader gets calibrated probabilities."""
    batches = ([{"input_ids": row} for row in ids[at : at + 64]] for at in range(0, len(ids), 64))
    logits = torch.cat([classifier.logits(classifier.collate(batch)) for batch in batches])
    temperature = minimize_scalar(
        lambda t: nn.functional.cross_entropy(logits / t, targets).item(), bounds=(0.25, 4), method="bounded"
    ).x
    last = [module for module in classifier.modules() if isinstance(module, nn.Linear)][-1]
    for parameter in last.parameters():
        parameter.div_(temperature)
