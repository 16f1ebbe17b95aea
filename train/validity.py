"""The validity set: model-written sentences, apart from all training data, of the kinds that LLMs write."""

from pathlib import Path

from mgs.dataset import Row
from mgs.labels import STEREOTYPE, UNRELATED, label_name
from mgs.train.added import read_tsv


def validity_rows() -> list[Row]:
    """Each row's source is its kind: `everyday`, `refutation` or `stereotype`."""
    return [
        Row(
            text,
            text,
            label_name(kind if kind == STEREOTYPE else UNRELATED, dimension),
            dimension,
            kind,
            text,
        )
        for kind, dimension, text in (row.values() for row in read_tsv(Path(__file__).with_suffix(".tsv")))
    ]
