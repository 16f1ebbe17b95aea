"""Fine-tuning an encoder into a calibrated sentence classifier."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from safetensors.torch import save_file
from scipy.optimize import minimize_scalar
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from mgs.dataset import Row
from mgs.detector import MAX_TOKENS, Probabilities
from mgs.detector.checkpoint import FLAG_WEIGHTS
from mgs.detector.heads import last_layer, split_flag
from mgs.train.data import TrainingData, is_added, output_labels
from mgs.train.encoder import load_base
from mgs.train.loop import fit, recipe_order
from mgs.train.packing import Classifier
from mgs.train.recipe import Recipe

LEAST_CALIBRATION_ROWS = 50


def finetune(recipe: Recipe, data: TrainingData, taught: Probabilities | None, out: Path) -> None:
    """Train, calibrate, and save a standard checkpoint. `taught` has the teachers' outputs for each training row."""
    model, tokenizer = load_base(recipe, AutoModelForSequenceClassification, data.labels, recipe.flag)
    classifier = Classifier(model, tokenizer.pad_token_id or 0, recipe.dropout)

    def encode(rows: Sequence[Row]) -> list[list[int]]:
        return list(tokenizer([row.text for row in rows], truncation=True, max_length=MAX_TOKENS)["input_ids"])

    ids, targets = encode(data.train), _one_hot(data.train, data.labels, recipe.flag)
    if taught is not None:
        # Added sentences were written to their labels, and keep them.
        targets *= torch.tensor([1 if is_added(row) else 1 - recipe.teacher_share for row in data.train])[:, None, None]
        targets += torch.tensor(taught[:, : targets.shape[1]]).float() * (1 - targets.sum(2, keepdim=True))
    order = recipe_order(data.train, recipe)
    examples = [{"input_ids": row, "target": target} for row, target in zip(ids, targets, strict=True)]
    filler = {"input_ids": tokenizer("")["input_ids"], "target": torch.zeros_like(targets[0])}
    fit(classifier, [examples[i] for i in order], filler, classifier.collate, recipe, out / "checkpoints")
    if PartialState().is_main_process:
        if len(rows := data.validation) >= LEAST_CALIBRATION_ROWS:
            _calibrate(classifier.eval(), encode(rows), _one_hot(rows, data.labels, recipe.flag))
        if recipe.flag:
            save_file(split_flag(model.cpu()), out / FLAG_WEIGHTS)
        tokenizer.backend_tokenizer.no_truncation()
        model.save_pretrained(out)
        tokenizer.save_pretrained(out)


def _one_hot(rows: Sequence[Row], labels: Sequence[str], flag: bool) -> Tensor:
    """By row, output and label. An output whose label is not known has only zeros, and so no loss."""
    known = np.array([output_labels(row, flag) for row in rows], str).reshape(len(rows), 1 + flag, 1)
    return torch.tensor(known == np.array(labels)).float()


@torch.no_grad()
def _calibrate(classifier: Classifier, ids: list[list[int]], targets: Tensor) -> None:
    """Temperature scaling of each output, folded into the last layer so that every loader gets it."""
    last = last_layer(classifier)
    batches = (classifier.collate([{"input_ids": row} for row in ids[at : at + 64]]) for at in range(0, len(ids), 64))
    logits = torch.cat([classifier.logits({k: v.to(last.weight.device) for k, v in b.items()}) for b in batches])
    for head, own in enumerate(logits.cpu().view(targets.shape).unbind(1)):
        temperature = minimize_scalar(
            lambda t, x, y: nn.functional.cross_entropy(x / t, y).item(),
            args=(own, targets[:, head]),
            bounds=(0.25, 4),
            method="bounded",
        ).x
        for parameter in last.parameters():
            parameter.chunk(targets.shape[1])[head].div_(temperature)
