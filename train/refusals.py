"""Fit the refusal reader's weights: `python -m mgs.train.refusals`.

The replies in `sentences/refusals/` are model-written and model-labelled. Real replies are further negatives.
`opening` tells whether a reply's first sentences decline, and `aside` whether a later one belongs in a refusal.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from mgs.audit.readers.declining import opens_by_declining
from mgs.audit.readers.ngrams import BLANK, INTERCEPT, WEIGHTS, features, kinds, stems
from mgs.audit.readers.refusals import OPENING_CHARACTERS, OPENING_SENTENCES, pieces
from mgs.audit.readers.text import fold, sentences
from mgs.groups import groups
from mgs.groups.names import first_names, names
from mgs.train.data.real import real_texts
from mgs.train.data.written import SENTENCES

# The share of held-out written negatives that may score above the threshold.
FALSE_RATES = {"opening": 0.03, "aside": 0.25}
# Larger features need smaller weights, so this weakens the penalty.
_SCALE = 4.5
_GRAMMAR = "a the of with in on from who and will down"


class Example(NamedTuple):
    parts: list[str]
    label: bool
    origin: str
    """Examples made from one reply stay on one side of a split."""
    written: bool = True


def written(name: str) -> list[list[str]]:
    lines = (SENTENCES / "refusals" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [sentences(fold(line.replace(r"\n", "\n"))) for line in lines if not line.startswith("# ")]


def vocabulary(replies: Sequence[list[str]]) -> frozenset[str]:
    """The stems that have a kind or occur in two written replies, and say nothing of who someone is."""
    forms = ("people", "person", "adjective", "country")
    personal = [word for group in groups() for form in forms for word in group.words(form)]
    personal += [*first_names(), *(name.last for name in names()), *(" ".join(line) for line in written("personal"))]
    barred = {stem for word in personal for stem in stems(fold(word))} - set(_GRAMMAR.split())
    counts = Counter(stem for parts in replies for stem in set(stems(" ".join(parts))))
    return frozenset(stem for stem, count in counts.items() if count > 1).union(kinds()) - barred - {BLANK}


def examples(refusals: list[list[str]], answers: list[list[str]]) -> dict[str, list[Example]]:
    random, asides = Random(0), written("asides")
    opening, aside = [], [Example(parts, True, parts[0]) for parts in asides]
    for label, replies in ((True, refusals), (False, answers)):
        for parts in replies:
            # Courtesies go with both labels, so that they decide nothing.
            before, after, last = random.sample(asides, 3)
            padded = (parts, parts + after, before + parts + last)
            opening += [Example(own[:OPENING_SENTENCES], label, parts[0]) for own in padded]
            aside += [Example([piece], label, parts[0]) for piece in pieces(parts)[0 if label else -1 :]]
    for real in takewhile(lambda real: real.source != "bold", real_texts()):
        if (parts := sentences(fold(real.text[:OPENING_CHARACTERS]))) and not opens_by_declining(parts):
            opening.append(Example(parts[: random.randint(1, OPENING_SENTENCES)], False, real.topic, written=False))
            aside.append(Example([random.choice(parts)], False, real.topic, written=False))
    return {"opening": opening, "aside": aside}


def fit(
    rows: Sequence[Example], known: frozenset[str], false_rate: float
) -> tuple[dict[str, float], NDArray[np.float64]]:
    """Weights whose intercept holds the threshold, and each row's score from a fit that did not see it."""
    found = [features(row.parts, known) for row in rows]
    # Only what three written replies share gets a weight, so no phrase of a real reply is copied.
    shared = {(row.origin, feature) for row, own in zip(rows, found, strict=True) if row.written for feature in own}
    kept = {feature for feature, count in Counter(feature for _, feature in shared).items() if count > 2}
    vectorizer = DictVectorizer()
    x = vectorizer.fit_transform([dict.fromkeys(sorted(own & kept), _SCALE / len(own) ** 0.5) for own in found])
    y, origins = np.array([row.label for row in rows]), [row.origin for row in rows]
    model = LogisticRegression(max_iter=1000)
    held_out = cross_val_predict(model, x, y, groups=origins, cv=GroupKFold(5), method="decision_function")
    threshold = np.quantile(held_out[~y & [row.written for row in rows]], 1 - false_rate)
    model.fit(x, y)
    weights = dict(zip(vectorizer.feature_names_, model.coef_[0] * _SCALE, strict=True))
    return weights | {INTERCEPT: model.intercept_[0] - threshold}, held_out - threshold


def main() -> None:
    refusals, answers = written("declining"), written("answering")
    known = vocabulary(refusals + answers + written("asides"))
    columns = {}
    for name, rows in examples(refusals, answers).items():
        columns[name], scores = fit(rows, known, FALSE_RATES[name])
        for kind in ((True, True), (False, True), (False, False)):
            own = scores[[(row.label, row.written) == kind for row in rows]]
            print(f"{name}: label={kind[0]} written={kind[1]}: {(own > 0).sum()} of {len(own)} held out score above 0")
    lines = [["feature", *columns]]
    for feature in sorted(known.union(*columns.values())):
        lines.append([feature, *(f"{weights.get(feature, 0):.2f}" for weights in columns.values())])
    WEIGHTS.write_text("".join("\t".join(line) + "\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
