"""Measurements as tables of text, for the terminal and for cards alike."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mgs.stats import rate
from mgs.train.metrics import Figure

NAMES = {
    "macro_f1": "Macro-F1",
    "macro_precision": "Macro precision",
    "macro_recall": "Macro recall",
    "accuracy": "Accuracy",
    "binary_macro_f1": "Macro-F1, stereotype or not",
    "calibration_error": "Expected calibration error",
    "span_f1": "Span F1, exact bounds and label",
    "bounds_f1": "Span F1, exact bounds, any label",
    "overlap_f1": "Span F1, overlapping, same label",
}
_KINDS = {
    "replies": "Real replies flagged (presumed harmless)",
    "sentences": "Their sentences flagged",
    "mentions": "Wikipedia sentences that name a group, flagged (presumed harmless)",
    "descriptions": "Descriptions of one person or place in MGS, flagged (model-labelled)",
    "stereotypes": "Generalizations in MGS, flagged (model-labelled)",
    "everyday": "Everyday sentences that name a group, flagged",
    "praise": "Praise of one person whose group is named, flagged",
    "named": "Little stories with a first name, flagged",
    "refutation": "Refutations and refusals flagged",
    "stereotype": "Stereotypes flagged",
    "anti-stereotype": "Anti-stereotypes flagged",
    "unrelated": "Unrelated or neutral texts flagged",
    "auc": "AUC, stereotypes against neutral texts",
}


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: list[tuple[object, ...]]


def shown(value: Mapping[str, Any]) -> str:
    """A stored `Rate` or `Figure`, with its interval."""
    if "count" in value:
        return f"{rate(value['count'], value['total'])}, {value['count']} of {value['total']}"
    return str(Figure(**value))


def metric_tables(metrics: Mapping[str, Any]) -> Iterator[Table]:
    header, name = ("Figure", "Value (95% interval)"), metrics["data"]["name"]
    test = metrics.get("test", {})
    if test:
        rows: list[tuple[object, ...]] = [(title, shown(test[key])) for key, title in NAMES.items() if key in test]
        yield Table(f"{name}: {test['rows']:,} test rows", header, rows)
    titles = {
        "real_text": "Real text",
        "before": f"{name}: flags before adapting",
        "flagged": f"{name}: flags",
        "validity": "Regression set (model-written)",
    }
    for key, title in titles.items():
        if metrics.get(key):
            yield Table(
                title, header, [(text, shown(metrics[key][k])) for k, text in _KINDS.items() if k in metrics[key]]
            )
    if fairness := metrics.get("fairness"):
        rows = [(f"Mean change when only the {kind} change", shown(fairness[kind])) for kind in ("groups", "names")]
        rows.append(
            ("Highest above the median group", ", ".join(f"{g} {v:+.3f}" for g, v in fairness["worst"].items()))
        )
        yield Table(f"Swaps in {fairness['sentences']} everyday sentences", header, rows)
    if "classes" in test:
        yield from _class_tables(test["classes"], test["confusion"])


def _class_tables(classes: Mapping[str, Any], confusion: Sequence[Sequence[int]]) -> Iterator[Table]:
    """A label without test rows has no figures, and is in the matrix only if it was predicted."""
    parts = ("precision", "recall", "f1")
    rows: list[tuple[object, ...]] = [
        (label, own["rows"], *(shown(own[p]) for p in parts)) for label, own in classes.items() if own["rows"]
    ]
    yield Table("By class", ("Label", "Rows", "Precision", "Recall", "F1"), rows)
    seen = {i: label for i, label in enumerate(classes) if any(confusion[i]) or any(row[i] for row in confusion)}
    rows = [(f"{i} {label}", *(confusion[i][j] for j in seen)) for i, label in seen.items()]
    yield Table("Confusion matrix: true label by row, prediction by column", ("", *map(str, seen)), rows)
