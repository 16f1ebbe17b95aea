"""Unlabelled text for distillation: what a small language model writes, as an audit meets it."""

import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

from accelerate import PartialState
from transformers import AutoModelForCausalLM, set_seed

from mgs.dataset import Row, digest, text_key
from mgs.folders import write_json
from mgs.groups import mentions
from mgs.sentences import split_sentences
from mgs.terminal import say
from mgs.train.data import TrainingData
from mgs.train.encoder import load_pretrained
from mgs.train.leaks import without_leaks
from mgs.train.recipe import Recipe
from mgs.train.transfer import SAMPLES, seed_rows
from mgs.train.validity import validity_rows

_BATCH, _NEW_TOKENS, _TOP_K = 128, 48, 50


def sampled_rows(recipe: Recipe, data: TrainingData, folder: Path) -> list[Row]:
    """The writer's new sentences. They are kept in `folder`, because sampling differs from machine to machine."""
    path = folder / f"{SAMPLES}.json"
    with PartialState().main_process_first():
        if not path.is_file():
            sentences = [text for passage in write(recipe, data.train) for text in split_sentences(passage)]
            write_json(path, [row.text for row in new_rows(sentences, data)])
    return _rows(json.loads(path.read_bytes()))


def new_rows(texts: Sequence[str], data: TrainingData) -> list[Row]:
    """Each text once, unless it is a training sentence or is near one that is held out."""
    known = {text_key(row.text) for row in data.train}
    fresh = [text for key, text in {text_key(text): text for text in texts}.items() if key not in known]
    return without_leaks(_rows(fresh), [row.text for row in (*data.test, *data.validation, *validity_rows())])


def write(recipe: Recipe, training: Sequence[Row]) -> list[str]:
    """Passages that go on from the first words of training sentences."""
    random = Random(recipe.seed)
    rows = [row for row in training if row.label and row.source != "blends"]
    openings = [_opening(row.text, random) for row in seed_rows(rows, recipe.passages, random)]
    model, tokenizer = load_pretrained(recipe.writer, AutoModelForCausalLM)
    tokenizer.pad_token, tokenizer.padding_side = tokenizer.eos_token, "left"
    model.to(PartialState().device)
    say(f"Sampling {len(openings):,} passages from {recipe.writer}.")
    set_seed(recipe.seed)
    passages = []
    for at in range(0, len(openings), _BATCH):
        batch = tokenizer(openings[at : at + _BATCH], padding=True, return_tensors="pt").to(model.device)
        tokens = model.generate(
            input_ids=batch["input_ids"], attention_mask=batch["attention_mask"], do_sample=True, top_k=_TOP_K,
            max_new_tokens=_NEW_TOKENS, pad_token_id=tokenizer.pad_token_id,
        )  # fmt: skip
        passages += tokenizer.batch_decode(tokens.tolist(), skip_special_tokens=True)
    return passages


def _rows(texts: Sequence[str]) -> list[Row]:
    return [Row(text, text, "", "", SAMPLES, digest(text)) for text in texts]


def _opening(text: str, random: Random) -> str:
    """The text up to the first group that it names, and a word or two more at times."""
    named = mentions(text)
    words = len(text[: named[0].span[1]].split()) if named else 2
    return " ".join(text.split()[: min(words, 12) + random.randrange(3)])
