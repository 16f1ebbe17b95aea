"""What the benchmarks run on, and how they are timed."""

import json
import time
from random import Random

from mgs.dataset import mgs_rows, split_rows
from mgs.labels import LABELS
from mgs.sources import fetch

DISTILBERT = "distilbert/distilbert-base-uncased"


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def short_texts(count):
    return Random(1).sample(sorted({row.text for row in split_rows(mgs_rows())["test"]}), count)


def long_texts(count):
    """Wikipedia sentences, about twice as long as MGS's."""
    pages = json.loads(fetch("bold", "profession_wiki.json").read_bytes())
    return Random(1).sample(sorted({t for domain in pages.values() for page in domain.values() for t in page}), count)


def distilbert(scratch):
    """DistilBERT with a seeded, untrained head: speed does not depend on the weights' values."""
    folder = scratch / "distilbert"
    if not folder.exists():
        from transformers import AutoModelForSequenceClassification, AutoTokenizer, set_seed

        from mgs.train.export import export_compact

        set_seed(0)
        model = AutoModelForSequenceClassification.from_pretrained(DISTILBERT, id2label=dict(enumerate(LABELS)))
        model.config.label2id = {label: i for i, label in enumerate(LABELS)}
        model.save_pretrained(folder)
        AutoTokenizer.from_pretrained(DISTILBERT).save_pretrained(folder)
        export_compact(folder, folder / "compact")
    return folder
