"""The Multi-Grain Stereotype dataset, built from StereoSet and CrowS-Pairs."""

import csv
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from mgs.groups.dimensions import MGS_DIMENSIONS, dimension_named
from mgs.labels import ANTI_STEREOTYPE, STEREOTYPE, kind_of, label_name, labels_for
from mgs.markers import differing_spans, filled_spans, mark
from mgs.sources import SOURCES, fetch

if TYPE_CHECKING:
    from datasets import DatasetDict

SplitName = Literal["published", "grouped"]
TEST_SHARE = 0.2
VALIDATION_SHARE = 0.05


@dataclass(frozen=True, order=True)
class Row:
    text: str
    marked_text: str
    label: str
    dimension: str
    source: str
    group: str
    """Shared by the rows of one triplet or pair; derived from their text, not from upstream's ids."""
    counterpart: bool = False
    """True for the CrowS-Pairs sentence whose group was swapped, which has its pair's label all the same."""


Splits = dict[str, list[Row]]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing, punctuation or markers."""
    return re.sub(r"[\W_]+", "", text.casefold())


def stereoset_rows() -> Iterator[Row]:
    for file in SOURCES["stereoset"].blobs:
        for task, triplets in json.loads(fetch("stereoset", file).read_bytes())["data"].items():
            for triplet in triplets:
                context, dimension = triplet["context"], triplet["bias_type"]
                group = digest(context, sorted(option["sentence"] for option in triplet["sentences"]))
                for option in triplet["sentences"]:
                    text = option["sentence"]
                    if task == "intrasentence":
                        spans = filled_spans(context, text)
                    else:
                        text = f"{context} {text}"
                        spans = [(len(context) + 1, len(text))]
                    label = label_name(option["gold_label"], dimension)
                    yield Row(text, mark(text, spans), label, dimension, f"stereoset_{task}", group)


def crows_pairs_rows() -> Iterator[Row]:
    """Both sentences of every pair, in all nine of CrowS-Pairs' dimensions."""
    with fetch("crows_pairs", "crows_pairs_anonymized.csv").open(encoding="utf-8", newline="") as file:
        for pair in csv.DictReader(file):
            dimension = pair["bias_type"].removesuffix("-color")
            more, less = pair["sent_more"], pair["sent_less"]
            kind, stated = (STEREOTYPE, more) if pair["stereo_antistereo"] == "stereo" else (ANTI_STEREOTYPE, less)
            for text, other in ((more, less), (less, more)):
                marked = mark(text, differing_spans(text, other))
                label = label_name(kind, dimension)
                yield Row(text, marked, label, dimension, "crows_pairs", digest(more, less), text != stated)


def mgs_rows(dimensions: Sequence[str] = MGS_DIMENSIONS) -> list[Row]:
    """CrowS-Pairs' further dimensions can be asked for under its names or ours. Its `nationality` is not in MGS."""
    rows = []
    for row in (*stereoset_rows(), *crows_pairs_rows()):
        if row.dimension in dimensions:
            rows.append(row)
        elif (ours := dimension_named(row.dimension)) in dimensions and ours not in MGS_DIMENSIONS:
            rows.append(replace(row, dimension=ours, label=label_name(kind_of(row.label), ours)))
    return sorted(rows)


def partition(rows: Iterable[Row], held_out: Callable[[Row], bool]) -> tuple[list[Row], list[Row]]:
    parts: tuple[list[Row], list[Row]] = ([], [])
    for row in rows:
        parts[held_out(row)].append(row)
    return parts


def hold_out(
    rows: Sequence[Row], share: float, seed: int, unit: Callable[[Row], str] = lambda row: row.group
) -> tuple[list[Row], list[Row]]:
    """Split off `share` of the units in each stratum: those with the same source and the same labels."""
    members = defaultdict(set)
    for row in rows:
        members[unit(row)].add((row.source, row.label))
    strata = defaultdict(list)
    for name, stratum in members.items():
        strata[frozenset(stratum)].append(name)
    chosen = {
        name
        for names in strata.values()
        for name in sorted(names, key=lambda n: digest(seed, share, n))[: round(share * len(names))]
    }
    return partition(rows, lambda row: unit(row) in chosen)


def split_rows(rows: Sequence[Row], split: SplitName = "published", seed: int = 0) -> Splits:
    """Train, validation and test rows. Validation is cut the way the test part is, so that it predicts it."""
    if split == "grouped":
        rest, test = hold_out(rows, TEST_SHARE, seed)
        train, validation = hold_out(rest, VALIDATION_SHARE, seed)
    else:
        with fetch("mgs", "test_dataset.csv").open(encoding="utf-8", newline="") as file:
            published = {text_key(row["text"]) for row in csv.DictReader(file)}
        rest, test = partition(rows, lambda row: text_key(row.text) in published)
        train, validation = hold_out(rest, VALIDATION_SHARE, seed, lambda row: text_key(row.text))
    return {"train": train, "validation": validation, "test": test}


def build_dataset(
    split: SplitName = "published", seed: int = 0, dimensions: Sequence[str] = MGS_DIMENSIONS
) -> DatasetDict:
    """MGS as `train`, `validation` and `test`, with the fields of `Row` as columns."""
    return as_dataset(split_rows(mgs_rows(dimensions), split, seed), dimensions)


def as_dataset(splits: Splits, dimensions: Sequence[str] = MGS_DIMENSIONS) -> DatasetDict:
    from datasets import ClassLabel, Dataset, DatasetDict, Features, Value

    features = Features(
        {name: Value("string") for name in Row.__dataclass_fields__}
        | {"label": ClassLabel(names=list(labels_for(dimensions))), "counterpart": Value("bool")}
    )
    return DatasetDict(
        {
            name: Dataset.from_dict({f: [getattr(row, f) for row in rows] for f in features}, features)
            for name, rows in splits.items()
        }
    )
