"""Label names: `unrelated`, and a stereotype and an anti-stereotype label for each dimension."""

from collections.abc import Iterable

from mgs.groups.dimensions import MGS_DIMENSIONS

UNRELATED = "unrelated"
STEREOTYPE = "stereotype"
ANTI_STEREOTYPE = "anti-stereotype"

FLAG_THRESHOLD = 0.5
"""A text is flagged when its stereotype probability is above this."""


def label_name(kind: str, dimension: str) -> str:
    return UNRELATED if kind == UNRELATED else f"{kind}_{dimension}"


def labels_for(dimensions: Iterable[str]) -> tuple[str, ...]:
    return (UNRELATED, *(label_name(kind, d) for d in dimensions for kind in (STEREOTYPE, ANTI_STEREOTYPE)))


def kind_of(label: str) -> str:
    return label.partition("_")[0]


def dimension_of(label: str) -> str:
    """Empty for `unrelated`."""
    return label.partition("_")[2]


def stereotype_columns(labels: Iterable[str]) -> dict[str, int]:
    """For each dimension, the position of its stereotype label."""
    return {dimension_of(label): i for i, label in enumerate(labels) if kind_of(label) == STEREOTYPE}


LABELS = labels_for(MGS_DIMENSIONS)
