"""Formats whose values have types: JSON, Parquet and Excel."""

import json
from collections.abc import Callable, Iterator, Sequence
from math import isnan
from pathlib import Path
from zipfile import BadZipFile

from mgs.errors import MgsError
from mgs.tables.files import line_source, opened, whole_text

Rows = Iterator[tuple[int, Sequence[object]]]
"""Each row with its number. Where a format names its columns, the names come first, as row 0."""
_Values = Callable[[], Iterator[tuple[int, object]]]
_WRAPPERS = ("data", "rows", "records", "results", "items", "logs")


def as_text(value: object) -> str:
    if value is None or (isinstance(value, float) and isnan(value)):  # pandas writes a missing value as NaN.
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)


def _json_rows(path: Path) -> Rows:
    """JSON Lines, or one JSON document. Programs write either under either ending."""
    lines = line_source(path)
    filled = filter(str.strip, lines())
    first, several = next(filled, "").strip(), any(filled)

    def line_values() -> Iterator[tuple[int, object]]:
        return ((number, _load(path, line, number)) for number, line in enumerate(lines(), 1) if line.strip())

    one_a_line = several and _is_json(first)
    return _object_rows(path, line_values if one_a_line else _document(path))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError, RecursionError:
        return False
    return True


def _load(path: Path, text: str, line: int) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MgsError(
            f"{path}, line {line or getattr(error, 'lineno', 1)}: not JSON ({getattr(error, 'msg', error)}). "
            "Write one object a line, or one array of objects."
        ) from error


def _document(path: Path) -> _Values:
    """The items of an array, which may stand under a name such as `data`. Any other object is one row."""
    if (text := whole_text(path)) is None:
        raise MgsError(f"{path} is over 64 MiB, and its first line is no row. Save it with one JSON object a line.")
    value = _load(path, text, 0)
    if isinstance(value, dict):
        value = next((value[name] for name in _WRAPPERS if isinstance(value.get(name), list)), value)
    return lambda: enumerate(value if isinstance(value, list) else [value], 1)


def _object_rows(path: Path, values: _Values) -> Rows:
    def objects() -> Iterator[tuple[int, dict[str, object]]]:
        for number, value in values():
            if not isinstance(value, dict | list | str):
                raise MgsError(f'{path}, row {number}: expected an object such as {{"text": "..."}}.')
            yield number, value if isinstance(value, dict) else {"text": value}

    header = list(dict.fromkeys(key for _, value in objects() for key in value))
    yield 0, header
    for number, value in objects():
        yield number, [value.get(key) for key in header]


def _parquet_rows(path: Path) -> Rows:
    from pyarrow import ArrowException, parquet

    try:
        with opened(path) as content, parquet.ParquetFile(content) as file:
            yield 0, file.schema_arrow.names
            rows = (row for batch in file.iter_batches(4096) for row in batch.to_pylist())
            yield from enumerate((list(row.values()) for row in rows), 1)
    except ArrowException as error:
        raise MgsError(f"{path} is not a readable Parquet file: {error}") from error


def _excel_rows(path: Path) -> Rows:
    from openpyxl import load_workbook

    with opened(path) as file:
        try:
            book = load_workbook(file, read_only=True, data_only=True)
        except (BadZipFile, KeyError) as error:
            raise MgsError(f"{path} is not an Excel workbook. Save it again as .xlsx or .csv.") from error
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
        filled = [sheet for sheet in book.worksheets if any(any(row) for row in sheet.values)]
        if len(filled) != 1:
            raise MgsError(f"{path} has {len(filled)} sheets with data. Save the one to read as its own file.")
        rows = enumerate((list(map(as_text, row)) for row in filled[0].values), 1)
        yield from ((number, cells) for number, cells in rows if any(map(str.strip, cells)))


READERS = {
    ".json": _json_rows,
    ".jsonl": _json_rows,
    ".ndjson": _json_rows,
    ".parquet": _parquet_rows,
    ".xlsx": _excel_rows,
}
