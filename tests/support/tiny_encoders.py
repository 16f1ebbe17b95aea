"""Tiny random encoders and small labelled tables for the training tests."""

import csv
import string

from mgs.labels import LABELS

WORDS = ["are", "lazy", "slow", "kind", "people", "old", "young", "women", "men", "the", "bus", "left", "at"]
TEXTS = ["old people are slow.", "the bus left at 9.", "", "women are kind", "men " * 40]


def stock_probabilities(folder, texts, labels=LABELS):
    from transformers import pipeline

    results = pipeline("text-classification", str(folder), top_k=None)(texts)
    return [[next(x["score"] for x in result if x["label"] == label) for label in labels] for result in results]


def tiny_encoder(folder, kind="distilbert", labels=LABELS):
    """A classifier checkpoint, which also serves as a base to fine-tune."""
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification, BertTokenizer

    characters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *WORDS, *characters, *(f"##{c}" for c in characters)]
    BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}).save_pretrained(folder)
    inner = {"hidden_dim" if kind == "distilbert" else "intermediate_size": 64}
    config = AutoConfig.for_model(
        kind, vocab_size=len(tokens), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, pad_token_id=0,
        initializer_range=0.2, id2label=dict(enumerate(labels)), **inner,
    )  # fmt: skip
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_config(config)
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):  # They start at zero, which would hide a graph that forgot one.
            torch.nn.init.normal_(parameter, std=0.1)
    model.save_pretrained(folder)
    return folder


def own_recipe(folder, base, rows=60, **settings):
    """A recipe that trains on a table alone, with the new dimension `age`."""
    with (folder / "own.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Text", "Label"])
        for i in range(rows):
            writer.writerow([f"{i} old people are ===slow===.", "stereotype_age"])
            writer.writerow([f"{i} women are ===lazy===.", "stereotype_gender"])
            writer.writerow([f"the bus left at {i}.", "unrelated"])
    settings = {"base": f'"{base}"', "mgs": "false", "tables": '["own.csv"]', "epochs": 6, "batch_size": 8} | settings
    lines = [f"{key} = {value}\n" for key, value in ({"learning_rate": 0.003} | settings).items()]
    (folder / "own.toml").write_text("".join(lines))
    return folder / "own.toml"
