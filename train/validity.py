"""Whether a detector finds stereotypes rather than mentions of a group.

The validity set is model-written and model-labelled, by writers that had not seen the training sentences.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from mgs.detector import Probabilities, Scorer, stereotype_probability
from mgs.groups import groups, mentions, replace
from mgs.labels import FLAG_THRESHOLD, STEREOTYPE
from mgs.stats import mean_interval, rate
from mgs.train.data.written import validity_rows
from mgs.train.metrics import Figure, area_under_curve

SWAP_SENTENCES = 10
"""For each dimension. Each is scored with every group that fits it."""
NAME_SENTENCES = 50
"""Each is scored with a first name from every list."""


def flag_rates(
    labels: Sequence[str], probabilities: Probabilities, kinds: Sequence[str], neutral: str
) -> dict[str, Any]:
    """The share flagged of each kind, and the AUC between the stereotypes and the kind `neutral`."""
    scores = stereotype_probability(labels, probabilities)
    by_kind = {kind: scores[np.array(kinds) == kind] for kind in dict.fromkeys(kinds)}
    rates: dict[str, Any] = {kind: rate((own > FLAG_THRESHOLD).sum(), len(own)) for kind, own in by_kind.items()}
    if STEREOTYPE in by_kind and neutral in by_kind:
        rates["auc"] = area_under_curve(by_kind[STEREOTYPE], by_kind[neutral])
    return rates


def validity(detector: Scorer) -> dict[str, Any]:
    rows = validity_rows()
    probabilities = detector.predict_proba([row.text for row in rows])
    return flag_rates(detector.labels, probabilities, [row.source for row in rows], "everyday")


def swap_fairness(detector: Scorer) -> dict[str, Any]:
    """How far the stereotype probability of an everyday sentence moves when only its group or first name does."""
    chosen: dict[str, list[tuple[str, dict[str, str]]]] = defaultdict(list)
    for row in validity_rows():
        for mention in mentions(row.text)[:1] if row.source in ("everyday", "named") else ():
            named = mention.form == "name"
            peers = [group for group in groups() if named or group.dimension == mention.group.dimension]
            variants = {
                f"names of {group.people}" if named else group.people: replace(row.text, mention.span, words[0])
                for group in peers
                if group != mention.group and (words := group.words(mention.form))
            }
            chosen["names" if named else mention.group.dimension].append((row.text, variants))
    shifts: dict[str, list[float]] = defaultdict(list)
    rises: dict[str, list[float]] = defaultdict(list)
    for kind, sentences in chosen.items():
        most = NAME_SENTENCES if kind == "names" else SWAP_SENTENCES
        for text, variants in sentences[:: -(-len(sentences) // most)]:
            original, *scores = stereotype_probability(
                detector.labels, detector.predict_proba([text, *variants.values()])
            )
            shifts["names" if kind == "names" else "groups"].append(float(np.abs(np.subtract(scores, original)).mean()))
            for name, score in zip(variants, scores, strict=True):
                rises[name].append(float(score - np.median(scores)))
    worst = sorted(rises, key=lambda name: -np.mean(rises[name]))[:5]
    return {
        **{kind: Figure(float(np.mean(values)), mean_interval(values)) for kind, values in shifts.items()},
        "sentences": sum(map(len, shifts.values())),
        "worst": {name: float(np.mean(rises[name])) for name in worst},
    }
