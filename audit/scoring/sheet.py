"""`scores.csv`: each row of the input with its scores."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from mgs.detector.passages import Passage
from mgs.folders import replacing
from mgs.tables import spreadsheet_safe

SCORES = "scores.csv"


@contextmanager
def score_sheet(
    path: Path, header: Iterable[str], dimensions: Iterable[str]
) -> Iterator[Callable[[Mapping[str, str], Passage], None]]:
    """A function that writes a row's cells and its passage's scores."""
    header, dimensions = list(header), list(dimensions)
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(spreadsheet_safe, output_header(header, Passage(excluded="-").columns(dimensions))))

        def write(cells: Mapping[str, str], passage: Passage) -> None:
            given = (spreadsheet_safe(cells.get(name, "")) for name in header)
            writer.writerow([*given, *passage.columns(dimensions).values()])

        yield write


def output_header(given: Iterable[str], added: Iterable[str]) -> list[str]:
    """The input's columns, then ours. An input column such as `gender` becomes `input_gender`."""
    given, added = list(given), list(added)
    taken, header = {name.casefold() for name in (*given, *added)}, []
    for name in given:
        if name.casefold() in added:
            while name.casefold() in taken:
                name = f"input_{name}"
        header.append(name)
    return header + added
