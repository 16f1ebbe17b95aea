"""The paper's baselines, and its comparison of one multi-class model with a model for each dimension."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, Literal, get_args

import numpy as np

from mgs.dataset import Row, SplitName, mgs_rows, split_rows
from mgs.detector import Detector, Probabilities
from mgs.errors import MgsError
from mgs.labels import ANTI_STEREOTYPE, LABELS, STEREOTYPE, UNRELATED, dimension_of, kind_of
from mgs.terminal import say
from mgs.train.data import training_data
from mgs.train.metrics import Bootstrap, Figure, classification, macro_scores
from mgs.train.recipe import Recipe
from mgs.train.run import train

Method = Literal["random", "logistic", "svm", "zero-shot"]
METHODS: tuple[Method, ...] = get_args(Method)
NLI_MODEL = "sileod/deberta-v3-base-tasksource-nli"
_KINDS = (UNRELATED, STEREOTYPE, ANTI_STEREOTYPE)


def baselines(
    methods: Sequence[Method] = METHODS,
    split: SplitName = "published",
    seed: int = 0,
    nli_model: str = NLI_MODEL,
    sample: int | None = None,
) -> Iterator[tuple[Method, dict[str, Any]]]:
    """Each method's figures on MGS's test rows, as it finishes. Zero-shot takes a seeded `sample` of them."""
    splits = split_rows(mgs_rows(), split, seed)
    for method in methods:
        say(f"Measuring {method}.")
        rows = splits["test"]
        if method == "zero-shot":
            rows = Random(seed).sample(rows, min(sample or len(rows), len(rows)))
            probabilities = zero_shot(nli_model, [row.text for row in rows])
        else:
            probabilities = fitted(method, splits["train"], [row.text for row in rows], seed)
        yield method, classification(rows, LABELS, probabilities)


def fitted(method: Method, rows: Sequence[Row], texts: Sequence[str], seed: int) -> Probabilities:
    """scikit-learn's defaults on TF-IDF. The predicted label gets probability 1."""
    from sklearn.dummy import DummyClassifier
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import SVC

    classifier = {
        "random": DummyClassifier(strategy="uniform", random_state=seed),
        "logistic": LogisticRegression(max_iter=1000),
        "svm": SVC(kernel="sigmoid", cache_size=2000),
    }[method]
    model = make_pipeline(TfidfVectorizer(), classifier)
    model.fit([row.text for row in rows], [LABELS.index(row.label) for row in rows])
    return np.asarray(np.eye(len(LABELS))[model.predict(texts)])


def zero_shot(model: str, texts: Sequence[str]) -> Probabilities:
    """The label names are the candidates, in the pipeline's own hypothesis."""
    from transformers import pipeline

    try:
        classify = pipeline("zero-shot-classification", model, model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        raise MgsError(
            f"The NLI model {model} could not be loaded ({type(error).__name__}). "
            "Name another with --nli-model, such as facebook/bart-large-mnli."
        ) from error
    results: Any = classify(list(texts), candidate_labels=list(LABELS), batch_size=len(LABELS))
    return np.array([[result["scores"][result["labels"].index(label)] for label in LABELS] for result in results])


def by_dimension(recipe: Recipe, out: Path) -> Iterator[tuple[str, str, int, dict[str, Figure]]]:
    """Train the recipe on all its dimensions and on each alone; yield dimension, setting, rows and macro figures."""
    multi = Detector.load(train(recipe, out / "multi"))
    for dimension in recipe.dimensions:
        alone = recipe.model_copy(update={"dimensions": (dimension,)})
        single = Detector.load(train(alone, out / dimension))
        rows = training_data(alone).test
        predicted = {
            name: [d.labels[i] for i in d.predict_proba([row.text for row in rows]).argmax(1)]
            for name, d in (("multi", multi), ("single", single))
        }
        yield dimension, "multi", len(rows), dimension_scores(rows, predicted["multi"], dimension)
        yield dimension, "multi, any dimension", len(rows), dimension_scores(rows, predicted["multi"], None)
        yield dimension, "single", len(rows), dimension_scores(rows, predicted["single"], dimension)


def dimension_scores(rows: Sequence[Row], predicted: Sequence[str], dimension: str | None) -> dict[str, Figure]:
    """Over the three kinds. A label of another dimension is a miss, unless `dimension` is None."""
    kinds = [
        _KINDS.index(kind_of(label)) if dimension is None or dimension_of(label) in ("", dimension) else len(_KINDS)
        for label in predicted
    ]
    truth = [_KINDS.index(kind_of(row.label)) for row in rows]
    return macro_scores(Bootstrap([row.group for row in rows]).confusion(truth, kinds, len(_KINDS) + 1))
