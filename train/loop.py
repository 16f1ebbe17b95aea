"""The training loop: the transformers Trainer over a fixed order of rows, resumable and multi-process."""

import math
import random
import shutil
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import Trainer, TrainingArguments

from mgs.dataset import Row
from mgs.labels import UNRELATED
from mgs.train.data.transfer import TRANSFER
from mgs.train.recipe import Recipe

Example = dict[str, Any]
SAVE_STEPS = 200


def recipe_order(rows: Sequence[Row], recipe: Recipe) -> list[int]:
    """The indices of `rows` for all of the recipe's epochs."""
    easy = {
        i
        for i, row in enumerate(rows)
        if row.source in (*recipe.added, TRANSFER) or (row.label == UNRELATED and row.source.startswith("stereoset"))
    }
    return row_order([row.group for row in rows], recipe.epochs, recipe.seed, easy, recipe.easy_share)


def row_order(
    groups: Sequence[str], epochs: float, seed: int, easy: Container[int] = (), easy_share: float = 1
) -> list[int]:
    """Every row once an epoch, with the rows of a group side by side. The `easy` rows take turns.

    The sentences of a triplet or a contrast set differ only in what decides the label. In one batch, what
    they share cancels out of the gradient.
    """
    members = defaultdict(list)
    for i, group in enumerate(groups):
        members[group].append(i)
    shuffler, turns, order = random.Random(seed), random.Random(f"turns {seed}"), []
    units = [(turns.random(), unit) for unit in members.values()]
    for epoch in range(math.ceil(epochs)):
        shuffler.shuffle(units)
        rows = [
            i for turn, unit in units for i in unit if i not in easy or (turn + epoch * easy_share) % 1 < easy_share
        ]
        order += rows[: math.ceil((epochs - epoch) * len(rows))]
    return order


def fit(
    module: nn.Module,
    examples: Sequence[Example],
    filler: Example,
    collate: Callable[[Sequence[Example]], dict[str, torch.Tensor]],
    recipe: Recipe,
    checkpoints: Path,
) -> None:
    """Train `module` on `examples` in the order given, from the last whole checkpoint if there is one.

    `filler` must add nothing to the loss. It completes the last step, where several processes would
    otherwise repeat real rows.
    """
    arguments = TrainingArguments(
        output_dir=str(checkpoints),
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        per_device_train_batch_size=recipe.batch_size,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type="linear",
        warmup_steps=0.06,
        weight_decay=0.01,
        optim="adamw_torch_fused",
        bf16=has_bf16(),
        use_cpu=not torch.accelerator.is_available(),
        seed=recipe.seed,
        save_steps=SAVE_STEPS,
        save_total_limit=2,
        logging_steps=100,
        remove_unused_columns=False,
        dataloader_pin_memory=torch.cuda.is_available(),
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # DataParallel would cut a packed batch apart.
    step = recipe.batch_size * arguments.world_size
    rows = [*examples, *[filler] * (-len(examples) % step)]
    with arguments.main_process_first():
        last = _last_checkpoint(checkpoints)
    trainer = Trainer(module, arguments, collate, rows)
    trainer.model_accepts_loss_kwargs = False  # The module returns a mean, whatever its signature says.
    trainer.train(resume_from_checkpoint=last)


def has_bf16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.cpu._is_avx512_bf16_supported()


def _last_checkpoint(folder: Path) -> str | None:
    """The Trainer writes its state file last, so a checkpoint without a whole one was cut off."""
    for path in sorted(folder.glob("checkpoint-*"), key=lambda p: -int(p.name.partition("-")[2])):
        state = path / "trainer_state.json"
        if state.is_file() and state.read_text(encoding="utf-8").endswith("\n}\n"):
            return str(path)
        shutil.rmtree(path)
    return None
