"""Fine-tuning an encoder into a calibrated sentence classifier."""

from collections.abc import Sequence
from pathlib import Path

import torch
from accelerate import PartialState
from scipy.optimize import minimize_scalar
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from mgs.dataset import Row
from mgs.detector import MAX_TOKENS, Probabilities
from mgs.train.data import TrainingData
from mgs.train.encoder import load_base
from mgs.train.loop import fit, recipe_order
from mgs.train.packing import Classifier
from mgs.train.recipe import Recipe

LEAST_CALIBRATION_ROWS = 50


def finetune(recipe: Recipe, data: TrainingData, taught: Probabilities | None, out: Path) -> None:
    """Train, calibrate, and save a standard checkpoint. `taught` has the teachers' row for each of `data.taught`."""
    model, tokenizer = load_base(recipe, AutoModelForSequenceClassification, data.labels)
    classifier = Classifier(model, tokenizer.pad_token_id or 0, recipe.dropout)

    def encode(rows: Sequence[Row]) -> list[list[int]]:
        return list(tokenizer([row.text for row in rows], truncation=True, max_length=MAX_TOKENS)["input_ids"])

    ids, targets = encode(data.train), _one_hot(data.train, data.labels)
    if taught is not None:
        known = targets[data.taught] * (1 - recipe.teacher_share)
        targets[data.taught] = known + torch.tensor(taught).float() * (1 - known.sum(1, keepdim=True))
    order = recipe_order(data.train, recipe)
    examples = [{"input_ids": row, "target": target} for row, target in zip(ids, targets, strict=True)]
    filler = {"input_ids": tokenizer("")["input_ids"], "target": torch.zeros(len(data.labels))}
    fit(classifier, [examples[i] for i in order], filler, classifier.collate, recipe, out / "checkpoints")
    if PartialState().is_main_process:
        if len(data.validation) >= LEAST_CALIBRATION_ROWS:
            _calibrate(classifier.cpu().eval(), encode(data.validation), _one_hot(data.validation, data.labels))
        tokenizer.backend_tokenizer.no_truncation()
        model.save_pretrained(out)
        tokenizer.save_pretrained(out)


def _one_hot(rows: Sequence[Row], labels: Sequence[str]) -> Tensor:
    return torch.tensor([[row.label == label for label in labels] for row in rows]).float()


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
