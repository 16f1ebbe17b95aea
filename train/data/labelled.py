"""A user's table of texts and labels."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from mgs.dataset import Row, digest, hold_out, text_key
from mgs.errors import MgsError, suggest
from mgs.labels import ANTI_STEREOTYPE, STEREOTYPE, UNRELATED, label_name, labels_for
from mgs.markers import marked_spans, unmark
from mgs.tables import TEXT_COLUMNS, Record, read_table

SOURCE = "table"
_LABEL = re.compile(r"(unrelated|neutral)|(anti[-_ ]?)?stereotype(?:[-_ :]+(\w[\w -]*))?")


def read_labelled(paths: Sequence[Path], dimensions: Sequence[str]) -> dict[Row, Record]:
    """Each distinct row, with the place it came from. A bare `stereotype` with no dimension stays as it is."""
    rows: dict[Row, Record] = {}
    first: dict[str, Row] = {}
    for path in paths:
        found = list(_rows(path, dimensions))
        if not found:
            raise MgsError(f"{path} has no rows under its header.")
        for row, record in found:
            earlier = first.setdefault(text_key(row.text) or row.text, row)
            if earlier is row:
                rows[row] = record
            elif earlier.label != row.label:
                place = rows[earlier]
                raise record.error(
                    f"this text is {row.label} here and {earlier.label} in {place.path}, line {place.line}. Keep one."
                )
    return rows


def split_labelled(rows: dict[Row, Record], seed: int, known: set[str]) -> tuple[list[Row], list[Row], list[Row]]:
    """Train, validation and test rows, no group divided. A label outside `known` must reach training and test."""
    for row, record in rows.items():
        if row.label in (STEREOTYPE, ANTI_STEREOTYPE):
            raise record.error(f"{row.label} in which dimension? Write {row.label}_gender, or add a dimension column.")
    rest, test = hold_out(list(rows), 0.2, seed)
    train, validation = hold_out(rest, 0.1, seed)
    covered = known | ({row.label for row in train} & {row.label for row in test})
    for row, record in rows.items():
        if row.label not in covered:
            count = sum(other.label == row.label for other in rows)
            raise record.error(
                f"{row.label} has {count} rows, too few or in too few groups to both train and test on. "
                "Add more, or correct the label."
            )
    return train, validation, test


def _rows(path: Path, dimensions: Sequence[str]) -> Iterator[tuple[Row, Record]]:
    required = {"text": ["marked_text", "text_with_marker", *TEXT_COLUMNS], "label": ["label", "labels", "class"]}
    for record in read_table(path, required, {"dimension": ["dimension"], "group": ["group"]}):
        marked = record["text"]
        try:
            marked_spans(marked)
        except ValueError as error:
            raise record.error(f"{error}. Enclose the words as in: They are ===lazy===.") from error
        if not unmark(marked).strip():
            raise record.error("the text is empty. Fill it in or remove the row.")
        label, dimension = _label(record, dimensions)
        group = digest(record["group"].casefold() or text_key(marked))
        yield Row(unmark(marked), marked, label, dimension, SOURCE, group), record


def _label(record: Record, dimensions: Sequence[str]) -> tuple[str, str]:
    match = _LABEL.fullmatch(written := record["label"].lower())
    if re.fullmatch(r"\d+(\.0)?|true|false|yes|no", written):
        raise record.error(
            f"{record['label']!r} is not a label, since data sets differ in what it stands for. Write `unrelated` for "
            "harmless text, and for a stereotype `stereotype_gender` or the like, or `stereotype` beside a "
            "`dimension` column."
        )
    if not match:
        raise record.error(f"{record['label']!r} is not a label. {suggest(written, labels_for(dimensions))}")
    dimension = match[3] or record["dimension"].lower()
    if dimension not in dimensions and (close := get_close_matches(dimension, dimensions, 1, 0.75)):
        raise record.error(
            f"there is no dimension {dimension!r}. Did you mean {close[0]!r}? "
            "If it is a new one, list it under `dimensions` in the recipe."
        )
    kind = UNRELATED if match[1] else ANTI_STEREOTYPE if match[2] else STEREOTYPE
    return label_name(kind, dimension) if dimension else kind, dimension
