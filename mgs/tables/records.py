"""A table's rows, under its header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from mgs.errors import MgsError
from mgs.tables.delimited import MAX_CELL_CHARACTERS, delimited_rows
from mgs.tables.files import opened, plain_name
from mgs.tables.headers import HEADER_SEARCH_ROWS, Columns, cell_names, find_header, locate, normal
from mgs.tables.paths import offer
from mgs.tables.typed import READERS, Rows, as_text


@dataclass(frozen=True)
class Record:
    path: Path
    line: int
    fields: dict[str, str]
    """The requested fields, without surrounding space. An absent optional field is empty."""
    cells: dict[str, str]
    """The whole row, under the file's own headers. A repeated or missing one gains its column's number."""
    nested: dict[str, Any]
    """Those cells that are arrays or objects, as such. In `cells` they are JSON."""

    def __getitem__(self, field: str) -> str:
        return self.fields[field]

    @property
    def place(self) -> str:
        return f"{'row' if plain_name(self.path).suffix.lower() in ('.json', '.parquet') else 'line'} {self.line}"

    def error(self, problem: str) -> MgsError:
        return MgsError(f"{self.path}, {self.place}: {problem}")


def read_table(
    path: str | Path, required: Columns, optional: Columns | None = None, *, nested_text: bool = False
) -> Iterator[Record]:
    """The non-empty rows below the header, every value as text.

    The header is the first row that has all required columns, in any letter case. That
    also settles the separator and passes over a title. A plain `.txt` file is a text per line.
    An array or object in the field `text` is an error, unless the caller takes `nested_text` apart itself.
    """
    path = Path(path)
    with opened(path) as file:
        if not file.read(1):
            raise MgsError(f"{path} is empty.")
    reader = READERS.get(plain_name(path).suffix.lower())
    rows: Rows = reader(path) if reader else delimited_rows(path, required)
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    texts = [list(map(as_text, values)) for _, values in head]
    named = bool(head) and head[0][0] == 0
    candidates = texts[:1] if named else texts
    if (at := find_header(candidates, required)) is None:
        raise _no_header(path, candidates, required, [values for _, values in head[1:]] if named else [])
    header = [name.strip() for name in texts[at]]
    columns = {**required, **(optional or {})}
    positions = locate(header, columns)
    for position in positions.values():
        if sum(normal(name) == normal(header[position]) for name in header) > 1:
            raise MgsError(f"{path} has two columns named {header[position]!r}. Rename one.")
    names = cell_names(header, texts[at + 1 :])
    for line, values in chain(head[at + 1 :], rows):
        cells = list(map(as_text, values))
        nested = {name: v for name, v in zip(names, values, strict=False) if isinstance(v, list | dict)}
        # A transcript may hold pictures, whose bytes are not scored.
        if any(isinstance(value, str) and len(value) > MAX_CELL_CHARACTERS for value in values):
            raise MgsError(f"{path}, line {line}: a cell has over {MAX_CELL_CHARACTERS:,} characters. Split its text.")
        if any(cell.strip() for cell in cells[len(header) :]):
            raise MgsError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                "Put quotes around text that holds the separator."
            )
        cells += [""] * (len(header) - len(cells))
        fields = {f: cells[positions[f]].strip() if f in positions else "" for f in columns}
        record = Record(path, line, fields, {name: c for name, c in zip(names, cells, strict=False) if name}, nested)
        if not nested_text and "text" in positions and (name := names[positions["text"]]) in nested:
            raise record.error(f"{name} is a nested value, not text. {offer(nested[name], name)} Make one a column.")
        yield record


def spreadsheet_safe(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe; numbers stay as they are."""
    if isinstance(value, str) and re.match(r"\s*[=+\-@]", value) and not re.fullmatch(r"[-+][\d.,]+", value):
        return f"'{value}"
    return value


def _no_header(
    path: Path, candidates: Sequence[Sequence[str]], required: Columns, rows: Sequence[Sequence[object]]
) -> MgsError:
    found = max(candidates, key=len, default=[])
    if len(locate(found, required)) == len(required):  # It was passed over for a row above it.
        found = candidates[0]
    missing = [names for field, names in required.items() if field not in locate(found, required)]
    problem = f"{path} has no column named {'; nor '.join(' or '.join(names) for names in missing)}."
    if nested := next((row for row in rows if any(isinstance(value, list | dict) for value in row)), None):
        return MgsError(f"{problem} {offer(dict(zip(found, nested, strict=True)))}")
    if found and found[0].lstrip().startswith(("{", "[")):
        return MgsError(f"{path} seems to hold JSON. Give it the ending .json or .jsonl.")
    return MgsError(
        f"{problem} Its header seems to be: {', '.join(found)[:200]}. "
        "Rename the column, add a header row, or remove what stands above it."
    )
