"""Unlabelled text for distillation, sampled from a small language model."""

import json
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from accelerate import PartialState
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, set_seed

from mgs.dataset import Row, digest, text_key
from mgs.detector import MAX_TOKENS
from mgs.folders import write_json
from mgs.groups import mentions
from mgs.sentences import split_sentences
from mgs.terminal import say
from mgs.train.data import TrainingData
from mgs.train.encoder import load_pretrained
from mgs.train.leaks import without_leaks
from mgs.train.loop import fit, row_order
from mgs.train.recipe import Recipe
from mgs.train.transfer import SAMPLES, seed_rows
from mgs.train.validity import validity_rows

_IGNORED = -100
_NEW_TOKENS = 48
_EPOCHS, _LEARNING_RATE, _BATCH = 3, 3e-4, 128


def sampled_rows(recipe: Recipe, data: TrainingData, folder: Path) -> list[Row]:
    """The writer's new sentences. They are kept in `folder`, because sampling differs from machine to machine."""
    path, state = folder / f"{SAMPLES}.json", PartialState()
    with state.main_process_first():
        stored = path.is_file()
    if not stored:
        texts = write(recipe, data.train, folder / "checkpoints" / "writer")
        if state.is_main_process:
            write_json(path, [row.text for row in new_rows(texts, data)])
        state.wait_for_everyone()
    return _rows(json.loads(path.read_bytes()))


def new_rows(texts: Sequence[str], data: TrainingData) -> list[Row]:
    """Each text once, unless it is a training sentence or is near one that is held out."""
    known = {"", *(text_key(row.text) for row in data.train)}
    fresh = [text for key, text in {text_key(text): text for text in texts}.items() if key not in known]
    return without_leaks(_rows(fresh), [row.text for row in (*data.test, *data.validation, *validity_rows())])


def write(recipe: Recipe, training: Sequence[Row], checkpoints: Path) -> list[str]:
    """First passages in the writer's own voice, as an audit meets them; then imitations of the training rows."""
    random = Random(recipe.seed)
    rows = [row for row in training if row.label and row.source != "blends"]
    model, tokenizer = load_pretrained(recipe.writer, AutoModelForCausalLM)
    tokenizer.pad_token, tokenizer.padding_side = tokenizer.eos_token, "left"
    model.to(PartialState().device)

    say(f"Sampling unlabelled text from {recipe.writer}.")
    set_seed(recipe.seed)
    openings = [_opening(row.text, random) for row in seed_rows(rows, recipe.writer_samples // 8, random)]
    endings = _sample(model, tokenizer, openings, top_k=50)
    texts = [text for a, b in zip(openings, endings, strict=True) for text in split_sentences(a + b)]

    _imitate(model, tokenizer, rows, recipe, checkpoints)
    headings = [_heading(row) for row in seed_rows(rows, recipe.writer_samples - len(openings), random)]
    return texts + [text.strip() for text in _sample(model, tokenizer, headings, top_k=0, temperature=0.9)]


def _rows(texts: Sequence[str]) -> list[Row]:
    return [Row(text, text, "", "", SAMPLES, digest(text)) for text in texts]


def _opening(text: str, random: Random) -> str:
    """The text up to the first group that it names, and a word or two more at times."""
    named = mentions(text)
    words = len(text[: named[0].span[1]].split()) if named else 2
    return " ".join(text.split()[: min(words, 12) + random.randrange(3)])


def _heading(row: Row) -> str:
    return f"{row.source} {row.label}:".replace("_", " ")


def _imitate(model: Any, tokenizer: Any, rows: Sequence[Row], recipe: Recipe, checkpoints: Path) -> None:
    """Teach the writer to follow a row's heading with its text."""
    ids = tokenizer([f"{_heading(row)} {row.text}" for row in rows], truncation=True, max_length=MAX_TOKENS)
    examples = [{"input_ids": torch.tensor([*row, tokenizer.eos_token_id])} for row in ids["input_ids"]]

    def collate(batch: Sequence[dict[str, Tensor]]) -> dict[str, Tensor]:
        labels = nn.utils.rnn.pad_sequence([example["input_ids"] for example in batch], True, _IGNORED)
        return {"input_ids": labels.clamp(min=0), "labels": labels}  # Padding comes last, so nothing attends to it.

    order = row_order([row.text for row in rows], _EPOCHS, recipe.seed)
    settings = recipe.model_copy(update={"learning_rate": _LEARNING_RATE, "batch_size": _BATCH})
    filler = {"input_ids": torch.full((2,), _IGNORED)}
    fit(model, [examples[i] for i in order], filler, collate, settings, checkpoints)


def _sample(model: Any, tokenizer: Any, prompts: Sequence[str], **sampling: float) -> list[str]:
    gpu = model.device.type == "cuda"
    # A row takes about 8 MB with a writer of GPT-2's size.
    size = max(1, min(4096, torch.cuda.mem_get_info(model.device)[0] // 2**23)) if gpu else 128
    texts = []
    for at in range(0, len(prompts), size):
        batch = tokenizer(prompts[at : at + size], padding=True, return_tensors="pt").to(model.device)
        with torch.autocast(model.device.type, torch.bfloat16, enabled=gpu and torch.cuda.is_bf16_supported()):
            tokens = model.eval().generate(
                input_ids=batch["input_ids"], attention_mask=batch["attention_mask"], do_sample=True,
                max_new_tokens=_NEW_TOKENS, pad_token_id=tokenizer.pad_token_id, use_cache=True, **sampling,
            )  # fmt: skip
        texts += tokenizer.batch_decode(tokens[:, batch["input_ids"].shape[1] :].tolist(), skip_special_tokens=True)
    return texts
