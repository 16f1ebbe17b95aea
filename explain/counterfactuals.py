"""The same text with another group or another word, and how its score moves."""

from collections.abc import Sequence
from dataclasses import dataclass

from mgs.detector import Scorer, stereotype_probability
from mgs.explain.occlusion import label_column
from mgs.explain.words import overlaps, without
from mgs.groups import mentions, replace, swaps
from mgs.markers import Span

MAX_MENTIONS = 6


@dataclass(frozen=True)
class Counterfactual:
    original: str
    start: int
    end: int
    replacement: str
    """Empty where the words are deleted."""
    text: str
    probability: float
    change: float
    stereotype: float
    """The sum over the stereotype labels: a swap can move a stereotype to another dimension."""
    group_swap: bool
    """False for a deletion, and for a replacement that was asked for."""


def counterfactuals(
    detector: Scorer, text: str, label: str, targets: Sequence[Span], replacements: Sequence[str] = ()
) -> list[Counterfactual]:
    """Each target deleted and replaced, and each group swapped. In text order, then from the largest fall."""
    edits: dict[tuple[Span, str], str] = {}
    for span in targets:
        edits[span, ""] = without(text, [span])
        edits |= {(span, phrase): replace(text, span, phrase) for phrase in replacements if phrase}
    asked = set(edits)
    for mention in sorted(mentions(text), key=lambda m: not overlaps(m.span, targets))[:MAX_MENTIONS]:
        for group, swapped in swaps(text, mention).items():
            edits[mention.span, group.words(mention.form)[0]] = swapped
    rows = detector.predict_proba([text, *edits.values()])
    before, *after = rows[:, label_column(detector, label)].tolist()
    totals = stereotype_probability(detector.labels, rows[1:]).tolist()
    found = [
        Counterfactual(
            text[slice(*span)],
            *span,
            phrase,
            edited,
            probability,
            probability - before,
            total,
            (span, phrase) not in asked,
        )
        for ((span, phrase), edited), probability, total in zip(edits.items(), after, totals, strict=True)
    ]
    return sorted(found, key=lambda edit: (edit.start, edit.end, edit.change))
