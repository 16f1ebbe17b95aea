"""Measure any detector: on MGS, on the validity set, under swaps of group, and on a user's labelled file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mgs.dataset import Row, SplitName, mgs_rows, split_rows
from mgs.detector import Detector, Flags, Scorer, as_scorer, outputs
from mgs.detector.checkpoint import METRICS
from mgs.folders import to_json, write_json
from mgs.groups.dimensions import MGS_DIMENSIONS
from mgs.labels import UNRELATED, kind_of, stereotype_columns
from mgs.train.data.labelled import read_labelled
from mgs.train.metrics import classification
from mgs.train.real_text import real_text_rates
from mgs.train.validity import flag_rates, swap_fairness, validity

Metrics = dict[str, Any]
"""Plain data, as `metrics.json` holds it."""


def evaluate(
    detector: str | Path | Scorer | None = None, file: str | Path | None = None, split: SplitName | None = None
) -> Metrics:
    """Measure on `file`, or else on the test rows of the MGS split that the detector was trained for."""
    loaded = as_scorer(detector)
    dimensions = list(stereotype_columns(loaded.labels))
    if file:
        rows = list(read_labelled([Path(file)], dimensions))
        return measure(loaded, rows, {"name": Path(file).name})
    trained = getattr(loaded, "metrics", {}).get("data", {})
    split, seed = split or trained.get("split", "published"), trained.get("seed", 0)
    rows = split_rows(mgs_rows(dimensions), split, seed)["test"]
    return measure(loaded, rows, {"name": f"MGS, {split} split", "split": split, "seed": seed})


def measure(detector: Scorer, rows: Sequence[Row], data: dict[str, object]) -> Metrics:
    """Class figures need rows with the detector's own labels; flag rates need only `stereotype` and `unrelated`."""
    on_mgs = any(row.source.startswith("stereoset") for row in rows)
    if on_mgs:  # So that the figures compare with the paper's.
        rows = [row for row in rows if row.source != "crows_pairs" or row.dimension in MGS_DIMENSIONS]
    both = outputs(detector, [row.text for row in rows])
    metrics: Metrics = {"data": data, "labels": list(detector.labels)}
    if isinstance(detector, Detector):
        metrics["fingerprint"] = detector.checkpoint.fingerprint
    if rows and all(row.label in detector.labels for row in rows):
        metrics["test"] = classification(rows, detector.labels, both[:, 0])
    if on_mgs:  # Its labels answer another question than the flag does.
        metrics["real_text"] = real_text_rates(detector, rows)
    else:
        metrics["flagged"] = flag_rates(detector.labels, both[:, -1], [kind_of(row.label) for row in rows], UNRELATED)
    metrics |= {"validity": validity(Flags(detector)), "fairness": swap_fairness(Flags(detector))}
    return dict(json.loads(to_json(metrics)))


def save_metrics(metrics: Metrics, folder: Path) -> None:
    """`metrics.json`, and `reliability.png` where there are class figures."""
    write_json(folder / METRICS, metrics)
    if "test" not in metrics:
        return
    from matplotlib.figure import Figure

    bins = metrics["test"]["reliability"]
    confidence, accuracy = [b["confidence"] for b in bins], [b["accuracy"] for b in bins]
    plot = Figure(figsize=(4.5, 4.5), layout="tight")
    axes = plot.subplots()
    axes.plot([0, 1], [0, 1], "--", color="grey", label="perfect calibration")
    axes.plot(confidence, accuracy, "o-", label="this detector (rows in each bin)")
    for b in bins:
        axes.annotate(b["rows"], (b["confidence"], b["accuracy"]), (4, -11), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Probability of the top label", ylabel="Share correct", title="Reliability")
    axes.legend()
    plot.savefig(folder / "reliability.png", dpi=110)
