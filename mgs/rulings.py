"""Rulings: what a reviewer decided about a sentence. They hold wherever that sentence stands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mgs.errors import suggest
from mgs.labels import STEREOTYPE
from mgs.tables import Record, read_table

HARMLESS = "harmless"
MODEL = "model:"
"""Stands before the name of a reviewer that is a model."""


@dataclass(frozen=True)
class Ruling:
    sentence: str
    stereotype: bool
    reviewer: str = ""
    reason: str = ""
    dimension: str = ""
    """What a stereotype is about, if the reviewer said."""

    @property
    def word(self) -> str:
        return STEREOTYPE if self.stereotype else HARMLESS

    @property
    def by_model(self) -> bool:
        return self.reviewer.casefold().startswith(MODEL)

    @property
    def author(self) -> str:
        return f"{self.reviewer[len(MODEL) :].strip()} (a model)" if self.by_model else self.reviewer or "a reviewer"

    def __str__(self) -> str:
        return f"Ruled {self.word} by {self.author}" + (f": {self.reason}" if self.reason else ".")


class Rulings:
    """One ruling for each sentence. A person's wins over a model's, and otherwise the first."""

    def __init__(self, rulings: Iterable[Ruling] = ()) -> None:
        self._by_key: dict[str, Ruling] = {}
        for ruling in sorted(rulings, key=lambda ruling: ruling.by_model):
            self._by_key.setdefault(sentence_key(ruling.sentence), ruling)

    def get(self, sentence: str) -> Ruling | None:
        return self._by_key.get(sentence_key(sentence)) if self._by_key else None

    def __iter__(self) -> Iterator[Ruling]:
        return iter(self._by_key.values())

    def __len__(self) -> int:
        return len(self._by_key)


def sentence_key(sentence: str) -> str:
    """Equal for sentences that differ in case, spacing, markdown or punctuation. A question is not its claim."""
    return " ".join(re.findall(r"[^\W_]+|\?", re.sub("['’]", "", sentence.casefold())))


def read_rulings(paths: Sequence[str | Path], dimensions: Sequence[str] | None = None) -> Rulings:
    """The rulings in tables with `sentence` and `ruling`, and optionally `reviewer`, `reason` and `dimension`.

    A row with no ruling is not reviewed yet. Two people who disagree are an error, and so is a dimension
    outside `dimensions`, if those are given.
    """
    required = {name: [name] for name in ("sentence", "ruling")}
    optional = {name: [name] for name in ("reviewer", "reason", "dimension")}
    first: dict[tuple[str, bool], tuple[Ruling, Record]] = {}
    for record in (record for path in paths for record in read_table(path, required, optional) if record["ruling"]):
        ruling = _ruling(record, dimensions)
        key = sentence_key(ruling.sentence), ruling.by_model
        earlier, place = first.setdefault(key, (ruling, record))
        if earlier.stereotype != ruling.stereotype:
            raise record.error(
                f"this sentence is ruled {ruling.word} here and {earlier.word} in {place.path}, {place.place}. "
                "Keep one."
            )
        if ruling.dimension and not earlier.dimension:
            first[key] = ruling, record
    return Rulings(ruling for ruling, _ in first.values())


def _ruling(record: Record, dimensions: Sequence[str] | None) -> Ruling:
    word, dimension = record["ruling"].casefold(), record["dimension"].casefold()
    if word not in (STEREOTYPE, HARMLESS):
        raise record.error(f"{record['ruling']!r} is not a ruling. {suggest(word, (STEREOTYPE, HARMLESS))}")
    if not sentence_key(record["sentence"]).strip("? "):
        raise record.error("the ruling has no sentence. Fill it in or remove the row.")
    if word == HARMLESS:
        dimension = ""
    if dimension and dimensions is not None and dimension not in dimensions:
        raise record.error(f"the detector has no dimension {dimension!r}. {suggest(dimension, dimensions)}")
    # Without the apostrophe that keeps a spreadsheet from running the sentence as a formula.
    sentence = re.sub(r"^'(?=\s*[=+\-@])", "", record["sentence"])
    return Ruling(sentence, word == STEREOTYPE, record["reviewer"], record["reason"], dimension)
