"""The time to a macro-F1 on MGS's validation rows, from all of its training rows.

The peer is the stock Trainer, grouped by length, with frozen word embeddings and the recipe's encoder, epochs, learning
rate, batch size and precision. What it reaches is the goal. Ours is timed on the shortest run that reaches it.
"""

from benchmarks.inputs import timed
from mgs import Detector
from mgs.dataset import mgs_rows, split_rows
from mgs.labels import LABELS
from mgs.train.metrics import classification
from mgs.train.recipe import load_recipe

CASE = "to the peer's macro-F1"
SHARES = (0.5, 0.75, 1, 1.5, 2)
"""Of the recipe's epochs."""


def macro_f1(folder):
    validation = split_rows(mgs_rows())["validation"]
    found = Detector.load(folder).predict_proba([row.text for row in validation])
    return classification(validation, LABELS, found)["macro_f1"]


def peer(arguments):
    from torch.accelerator import is_available
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

    from mgs.train.loop import has_bf16

    folder, recipe, train = arguments.scratch / "peer", load_recipe(arguments.recipe), split_rows(mgs_rows())["train"]

    def fit():
        tokenizer = AutoTokenizer.from_pretrained(recipe.base)
        model = AutoModelForSequenceClassification.from_pretrained(recipe.base, id2label=dict(enumerate(LABELS)))
        model.get_input_embeddings().requires_grad_(False)
        examples = [{"input_ids": tokenizer(r.text)["input_ids"], "label": LABELS.index(r.label)} for r in train]
        settings = TrainingArguments(
            folder, num_train_epochs=recipe.epochs, per_device_train_batch_size=recipe.batch_size, save_strategy="no",
            learning_rate=recipe.learning_rate, warmup_steps=0.06, train_sampling_strategy="group_by_length",
            bf16=has_bf16(), use_cpu=not is_available(),
        )  # fmt: skip
        trainer = Trainer(model, settings, train_dataset=examples, processing_class=tokenizer)
        trainer.train()
        trainer.save_model(folder)

    seconds, reached = timed(fit)[0], macro_f1(folder)
    (arguments.scratch / "goal").write_text(str(reached.value))
    return {CASE: (seconds, f"{recipe.epochs:g} epochs of {len(train):,} rows: {reached}")}


def ours(arguments):
    from mgs.train.data import TrainingData
    from mgs.train.finetune import finetune

    recipe, goal = load_recipe(arguments.recipe), float((arguments.scratch / "goal").read_text())
    data, tried = TrainingData(LABELS, split_rows(mgs_rows())["train"], [], []), []
    for share in SHARES:
        folder, epochs = arguments.scratch / f"ours-{share}", recipe.epochs * share
        seconds, _ = timed(finetune, recipe.model_copy(update={"epochs": epochs}), data, None, folder)
        reached = macro_f1(folder)
        tried.append(f"{epochs:g} epochs in {seconds:.0f} s: {reached}")
        if reached.value >= goal:
            return {CASE: (seconds, "; ".join(tried))}
    return {"not reached": (seconds, "; ".join(tried))}


SIDES = {"Trainer": peer, "mgs": ours}
