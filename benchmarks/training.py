"""One epoch of DistilBERT on the same MGS rows, with the macro-F1 that each side reaches on validation rows.

The peer is the stock Trainer, grouped by length, with frozen word embeddings. Ours has the paper recipe's settings.
"""

from benchmarks.inputs import DISTILBERT, timed
from mgs import Detector
from mgs.dataset import mgs_rows, split_rows
from mgs.labels import LABELS


def rows(arguments):
    splits = split_rows(mgs_rows())
    return sorted(splits["train"], key=lambda row: row.group)[: arguments.rows], splits["validation"][::2]


def result(seconds, folder, arguments):
    from mgs.train.metrics import classification

    validation = rows(arguments)[1]
    f1 = classification(validation, LABELS, Detector.load(folder).predict_proba([r.text for r in validation]))[
        "macro_f1"
    ]
    return {f"{arguments.rows:,} rows": (seconds, f"{arguments.rows / seconds:.0f} rows a second, macro-F1 {f1}")}


def peer(arguments):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

    from mgs.train.recipe import load_recipe

    folder, recipe, train = arguments.scratch / "peer", load_recipe("paper"), rows(arguments)[0]

    def fit():
        tokenizer = AutoTokenizer.from_pretrained(DISTILBERT)
        model = AutoModelForSequenceClassification.from_pretrained(DISTILBERT, id2label=dict(enumerate(LABELS)))
        model.get_input_embeddings().requires_grad_(False)
        examples = [{"input_ids": tokenizer(r.text)["input_ids"], "label": LABELS.index(r.label)} for r in train]
        settings = TrainingArguments(
            folder, num_train_epochs=1, per_device_train_batch_size=recipe.batch_size, save_strategy="no",
            learning_rate=recipe.learning_rate, warmup_steps=0.06, train_sampling_strategy="group_by_length",
        )  # fmt: skip
        trainer = Trainer(model, settings, train_dataset=examples, processing_class=tokenizer)
        trainer.train()
        trainer.save_model(folder)

    return result(timed(fit)[0], folder, arguments)


def ours(arguments):
    from mgs.train.data import TrainingData
    from mgs.train.finetune import finetune
    from mgs.train.recipe import load_recipe

    folder, recipe = arguments.scratch / "ours", load_recipe("paper").model_copy(update={"epochs": 1})
    seconds, _ = timed(finetune, recipe, TrainingData(LABELS, rows(arguments)[0], [], []), None, folder)
    return result(seconds, folder, arguments)


SIDES = {"Trainer": peer, "mgs": ours}
