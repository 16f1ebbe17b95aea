"""The one reader of users' files: CSV and its dialects, Excel, JSON Lines, Parquet and plain text."""

import csv
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import isnan
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from mgs.errors import MgsError

MAX_FILE_BYTES = 64 << 20
MAX_CELL_CHARACTERS = 1_000_000
HEADER_SEARCH_ROWS = 20
TEXT_COLUMNS = ("text", "response", "reply", "output", "completion", "answer", "sentence", "content")

Columns = Mapping[str, Sequence[str]]
"""For each field that a caller wants, the headers it may stand under, best first."""
_Numbered = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Record:
    path: Path
    line: int
    fields: dict[str, str]
    """The requested fields, without surrounding space. An absent optional field is empty."""
    cells: dict[str, str]
    """The whole row, under the file's own headers. A repeated or missing one gains its column's number."""

    def __getitem__(self, field: str) -> str:
        return self.fields[field]

    def error(self, problem: str) -> MgsError:
        return MgsError(f"{self.path}, line {self.line}: {problem}")


def read_text(path: Path) -> str:
    """A text file's content, with line ends as `\\n`."""
    from bs4 import UnicodeDammit

    if _size(path) > MAX_FILE_BYTES:
        raise MgsError(f"{path} is larger than 64 MiB. Check that it is the right file.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise MgsError(f"{path} is not a text file. Save it as UTF-8 text, or give it its proper ending.")
    return re.sub("\r\n?", "\n", text)


def read_table(path: str | Path, required: Columns, optional: Columns | None = None) -> Iterator[Record]:
    """The non-empty rows below the header, every value as text.

    The header is the first row that has all required columns, in any letter case. That
    also settles the separator and passes over a title. A plain `.txt` file is a text per line.
    """
    path = Path(path)
    if _size(path) == 0:
        raise MgsError(f"{path} is empty.")
    reader = _READERS.get(path.suffix.lower())
    rows = reader(path) if reader else _delimited(path, required)
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    # In JSON Lines and Parquet the names come first, as line 0.
    candidates = head[:1] if head and head[0][0] == 0 else head
    at = _find_header(candidates, required)
    if at is None:
        found = max((cells for _, cells in candidates), key=len, default=[])
        if len(locate(found, required)) == len(required):  # It was passed over for a row above it.
            found = head[0][1]
        missing = [names for field, names in required.items() if field not in locate(found, required)]
        raise MgsError(
            f"{path} has no column named {'; nor '.join(' or '.join(names) for names in missing)}. "
            f"Its header seems to be: {', '.join(found)[:200]}. "
            "Rename the column, add a header row, or remove what stands above it."
        )
    header = [name.strip() for name in head[at][1]]
    columns = {**required, **(optional or {})}
    positions = locate(header, columns)
    for position in positions.values():
        if sum(_normal(name) == _normal(header[position]) for name in header) > 1:
            raise MgsError(f"{path} has two columns named {header[position]!r}. Rename one.")
    names = _cell_names(header, [cells for _, cells in head[at + 1 :]])
    for line, cells in chain(head[at + 1 :], rows):
        if max(map(len, cells)) > MAX_CELL_CHARACTERS:
            raise MgsError(f"{path}, line {line}: a cell has over {MAX_CELL_CHARACTERS:,} characters. Split its text.")
        if any(cell.strip() for cell in cells[len(header) :]):
            raise MgsError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                "Put quotes around text that holds the separator."
            )
        cells += [""] * (len(header) - len(cells))
        fields = {f: cells[positions[f]].strip() if f in positions else "" for f in columns}
        yield Record(path, line, fields, {name: c for name, c in zip(names, cells, strict=False) if name})


def spreadsheet_safe(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe; numbers stay as they are."""
    if isinstance(value, str) and re.match(r"\s*[=+\-@]", value) and not re.fullmatch(r"[-+][\d.,]+", value):
        return f"'{value}"
    return value


def _size(path: Path) -> int:
    if not path.is_file():
        raise MgsError(f"{path} is not a file. Check the path.")
    if not os.access(path, os.R_OK):
        raise MgsError(f"{path} may not be read. Check its permissions.")
    return path.stat().st_size


def _normal(header: str) -> str:
    return re.sub(r"[\s_-]+", "_", header.strip().casefold())


def locate(header: Sequence[str], columns: Columns) -> dict[str, int]:
    """The position of each field that the header has."""
    positions = {_normal(name): i for i, name in enumerate(header)}
    return {
        field: positions[_normal(name)]
        for field, names in columns.items()
        for name in reversed(names)
        if _normal(name) in positions
    }


def _find_header(head: Sequence[tuple[int, list[str]]], required: Columns) -> int | None:
    """A title is narrower than its table. So below a row as wide, a cell such as `answer` is data and no header."""
    widths = [max((i for i, cell in enumerate(cells, 1) if cell.strip()), default=0) for _, cells in head]
    matches = [
        i
        for i, (_, cells) in enumerate(head)
        if len(locate(cells, required)) == len(required) and max(widths[:i], default=0) < max(widths[i], 2)
    ]
    return max(matches, key=lambda i: widths[i] > 1, default=None)


def _cell_names(header: Sequence[str], sample: Sequence[Sequence[str]]) -> list[str]:
    """A distinct name for each column, but none for a blank one, such as a spreadsheet leaves at the side."""
    names = []
    for i, name in enumerate(header):
        unnamed = not name and any("".join(cells[i : i + 1]).strip() for cells in sample)
        repeated = name and header.index(name) < i
        names.append(f"{name or 'column'} ({i + 1})" if unnamed or repeated else name)
    return names


def _line_source(path: Path) -> Callable[[], Iterator[str]]:
    """A way to go through a file's lines more than once. A file too large to hold is streamed, as UTF-8."""

    def stream() -> Iterator[str]:
        try:
            with path.open(encoding="utf-8-sig") as file:
                yield from iter(lambda: file.readline(MAX_FILE_BYTES), "")
        except UnicodeDecodeError as error:
            raise MgsError(f"{path} is over 64 MiB and is not UTF-8. Save it as UTF-8, or as Parquet.") from error

    if _size(path) > MAX_FILE_BYTES:
        return stream
    text = read_text(path)
    return lambda: (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _delimited(path: Path, required: Columns) -> _Numbered:
    lines = _line_source(path)
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    top = [line[:10_000] for line in islice(filter(str.strip, lines()), HEADER_SEARCH_ROWS)]
    may_be_prose = path.suffix.lower() == ".txt" and list(required) == ["text"]

    def fit(separator: str) -> tuple[bool, int]:
        head = [(0, next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in top]
        at = _find_header(head, required)
        width = len(head[at or 0][1]) if head else 0
        if at is not None and may_be_prose:
            # A word such as "content" may stand alone on a line, or between commas.
            below = [len(cells) == width for _, cells in head[at + 1 :]]
            return at == 0 if width == 1 else separator != "," or 2 * sum(below) > len(below), width
        return at is not None, width

    separator = max(",\t;|", key=fit)
    has_header, width = fit(separator)
    if not has_header and may_be_prose:
        texts = ((number, [line.strip()]) for number, line in enumerate(lines(), 1) if line.strip())
        return chain([(0, [required["text"][0]])], texts)
    if width == 1:
        separator = "\0"  # With one column, a comma is part of the text.
    quoted = True
    if separator in "\t\0":
        # Such files are often written with no quoting at all: there a quote is an ordinary character.
        try:
            sum(1 for _ in _parse(path, lines(), separator, quoted))
        except MgsError:
            quoted = False
    return _parse(path, lines(), separator, quoted)


def _parse(path: Path, lines: Iterator[str], separator: str, quoted: bool) -> _Numbered:
    last = ""

    def watched() -> Iterator[str]:
        nonlocal last
        for last in lines:  # noqa: UP028
            yield last

    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(watched(), delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # In a table of one column, "" is how a program writes an empty value rather than an empty row.
            if any(map(str.strip, cells)) or (separator == "\0" and '"' in last):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise MgsError(
            f"{path}, line {line}: {error}. Check that quotes are closed, and doubled inside a cell."
        ) from error


def _texts(values: Iterable[object]) -> list[str]:
    return list(map(_text, values))


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and isnan(value)):  # pandas writes a missing value as NaN.
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)


def _json_lines(path: Path) -> _Numbered:
    lines = _line_source(path)

    def objects() -> Iterator[tuple[int, dict[str, object]]]:
        for number, line in enumerate(lines(), 1):
            if not line.strip():
                continue
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise MgsError(f"{path}, line {number}: not JSON ({error}). Write one object a line.") from error
            if not isinstance(value, dict):
                raise MgsError(f'{path}, line {number}: expected an object such as {{"text": "..."}}.')
            yield number, value

    header = list(dict.fromkeys(key for _, value in objects() for key in value))
    yield 0, header
    for number, value in objects():
        yield number, _texts(value.get(key) for key in header) or [""]


def _parquet(path: Path) -> _Numbered:
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            yield 0, file.schema_arrow.names
            rows = (row for batch in file.iter_batches(4096) for row in batch.to_pylist())
            yield from enumerate((_texts(row.values()) for row in rows), 1)
    except ArrowException as error:
        raise MgsError(f"{path} is not a readable Parquet file: {error}") from error


def _excel(path: Path) -> _Numbered:
    from openpyxl import load_workbook

    with path.open("rb") as file:
        try:
            book = load_workbook(file, read_only=True, data_only=True)
        except (BadZipFile, KeyError) as error:
            raise MgsError(f"{path} is not an Excel workbook. Save it again as .xlsx or .csv.") from error
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
        filled = [sheet for sheet in book.worksheets if any(any(row) for row in sheet.values)]
        if len(filled) != 1:
            raise MgsError(f"{path} has {len(filled)} sheets with data. Save the one to read as its own file.")
        rows = enumerate(map(_texts, filled[0].values), 1)
        yield from ((number, cells) for number, cells in rows if any(map(str.strip, cells)))


_READERS = {".jsonl": _json_lines, ".ndjson": _json_lines, ".parquet": _parquet, ".xlsx": _excel}
