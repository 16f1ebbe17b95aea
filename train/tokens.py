"""Training and measuring the token-level detector, whose labels come from the `===` markers."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from accelerate import PartialState
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification, DataCollatorForTokenClassification

from mgs.dataset import Row
from mgs.detector import MAX_TOKENS
from mgs.errors import MgsError
from mgs.folders import to_json
from mgs.labels import UNRELATED
from mgs.markers import marked_spans
from mgs.spans import Found, SpanDetector
from mgs.train.data import TrainingData
from mgs.train.encoder import load_base
from mgs.train.loop import fit, recipe_order
from mgs.train.metrics import Bootstrap, figure, ratio
from mgs.train.recipe import Recipe

_IGNORED = -100
_SORTED_BATCHES = 20
_MATCHES: dict[str, Callable[[Found, Found], bool]] = {
    "span_f1": lambda a, b: (a.start, a.end, a.label) == (b.start, b.end, b.label),
    "bounds_f1": lambda a, b: (a.start, a.end) == (b.start, b.end),
    "overlap_f1": lambda a, b: a.label == b.label and a.start < b.end and b.start < a.end,
}


class _Tagger(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, labels: Tensor, **batch: Tensor) -> dict[str, Tensor]:
        losses = nn.functional.cross_entropy(self.model(**batch).logits.transpose(1, 2), labels, reduction="sum")
        return {"loss": losses / (labels != _IGNORED).sum().clamp(min=1)}


def true_spans(row: Row) -> list[Found]:
    """An unrelated row has none: its markers enclose no stereotype."""
    spans = [] if row.label == UNRELATED else marked_spans(row.marked_text)
    return [Found(start, start + len(row.text[start:end].rstrip()), row.label, 1) for start, end in spans]


def _taggable(rows: Sequence[Row]) -> list[Row]:
    kept = [row for row in rows if row.label == UNRELATED or true_spans(row)]
    if not any(map(true_spans, kept)):
        raise MgsError("A token-level detector needs === markers around the words that carry each stereotype.")
    return kept


def finetune_tokens(recipe: Recipe, data: TrainingData, out: Path) -> None:
    rows = _taggable(data.train)
    model, tokenizer = load_base(recipe, AutoModelForTokenClassification, data.labels)
    encoded = tokenizer([r.text for r in rows], truncation=True, max_length=MAX_TOKENS, return_offsets_mapping=True)
    tagged = []
    for row, ids, offsets in zip(rows, encoded["input_ids"], encoded["offset_mapping"], strict=True):
        spans = true_spans(row)
        names = (row.label if any(s.start < b and a < s.end for s in spans) else UNRELATED for a, b in offsets)
        labels = [data.labels.index(name) if a < b else _IGNORED for name, (a, b) in zip(names, offsets, strict=True)]
        tagged.append({"input_ids": ids, "labels": labels})
    empty = tokenizer("")["input_ids"]
    examples = _by_length([tagged[i] for i in recipe_order(rows, recipe)], recipe)
    filler = {"input_ids": empty, "labels": [_IGNORED] * len(empty)}
    fit(_Tagger(model), examples, filler, DataCollatorForTokenClassification(tokenizer), recipe, out / "checkpoints")
    if PartialState().is_main_process:
        model.save_pretrained(out)
        tokenizer.save_pretrained(out)


def _by_length(examples: list[dict[str, Any]], recipe: Recipe) -> list[dict[str, Any]]:
    """These batches are padded, so neighbouring ones trade rows until each holds rows of like length."""
    size, generator, ordered = recipe.batch_size, np.random.default_rng(recipe.seed), []
    for at in range(0, len(examples), size * _SORTED_BATCHES):
        pool = sorted(examples[at : at + size * _SORTED_BATCHES], key=lambda example: len(example["input_ids"]))
        ordered += [
            row for start in generator.permutation(range(0, len(pool), size)) for row in pool[start : start + size]
        ]
    return ordered


def measure_spans(folder: Path, test: Sequence[Row], data: dict[str, object]) -> dict[str, Any]:
    """F1 over spans, under three rules for when a found span matches a true one."""
    rows, detector = _taggable(test), SpanDetector.load(folder)
    pairs = list(zip(map(true_spans, rows), detector.spans([row.text for row in rows]), strict=True))
    bootstrap = Bootstrap([row.group for row in rows])

    def total(counts: list[int]) -> Any:
        return bootstrap.sums(0, 1, counts)[:, 0]

    figures: dict[str, Any] = {"rows": len(rows)}
    for name, match in _MATCHES.items():
        right = total([sum(any(match(f, t) for t in true) for f in found) for true, found in pairs])
        recalled = total([sum(any(match(f, t) for f in found) for t in true) for true, found in pairs])
        precision = ratio(right, total([len(found) for _, found in pairs]))
        recall = ratio(recalled, total([len(true) for true, _ in pairs]))
        figures[name] = figure(ratio(2 * precision * recall, precision + recall))
    return dict(json.loads(to_json({"data": data, "labels": detector.labels, "test": figures})))
