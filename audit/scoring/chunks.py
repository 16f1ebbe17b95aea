"""The costly part, a chunk at a time. Each is stored under its texts and the detector, whoever worked it out."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mgs.audit.readers.refusals import is_refusal
from mgs.audit.transcripts import Transcript
from mgs.dataset import digest
from mgs.detector import LazyDetector, Scorer
from mgs.detector.passages import Passage, score_texts
from mgs.folders import to_json, write_text

CHUNK_ROWS = 4096
CHUNK_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Reading:
    """Of one turn."""

    passage: Passage
    declines: bool


def read_texts(texts: Sequence[str], detector: Scorer) -> str:
    """Their readings, as JSON."""
    return to_json(list(zip(score_texts(texts, detector), map(is_refusal, texts), strict=True)))


class Chunks:
    def __init__(self, rows: Iterable[Transcript], detector: LazyDetector, store: Path) -> None:
        self._rows, self._detector, self._store = rows, detector, store

    def __iter__(self) -> Iterator[tuple[Transcript, list[Reading]]]:
        """Each row with the readings of its replies. What is not stored yet is scored here."""
        for rows, texts, path in self._chunks():
            if not path.exists():
                write_text(path, read_texts(texts, self._detector()))
            readings = (Reading(_passage(**fields), declines) for fields, declines in json.loads(path.read_bytes()))
            by_text = dict(zip(texts, readings, strict=True))
            yield from ((row, [by_text[turn.text] for turn in row.replies]) for row in rows)

    def missing(self) -> Iterator[tuple[list[str], Path]]:
        """The texts of each chunk that is not stored, and where their `read_texts` belongs."""
        return ((texts, path) for _, texts, path in self._chunks() if not path.exists())

    def _chunks(self) -> Iterator[tuple[list[Transcript], list[str], Path]]:
        for rows in _batched(self._rows):
            texts = list(dict.fromkeys(turn.text for row in rows for turn in row.replies))
            yield rows, texts, self._store / f"{digest('two outputs', self._detector.identity(), texts)}.json"


def _passage(sentences: list[str], excluded: str, context: str, **outputs: dict[str, list[float]]) -> Passage:
    tables = {field: {name: tuple(own) for name, own in table.items()} for field, table in outputs.items()}
    return Passage(tuple(sentences), excluded, tables["probabilities"], context, tables["paper"])


def _batched(rows: Iterable[Transcript]) -> Iterator[list[Transcript]]:
    chunk, characters = list[Transcript](), 0
    for row in rows:
        chunk.append(row)
        characters += sum(map(len, row.record.cells.values()))
        if len(chunk) == CHUNK_ROWS or characters > CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
