"""Text separated by commas, tabs, semicolons or bars, and plain text with a row on each line."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

from mgs.errors import MgsError
from mgs.tables.files import line_source, plain_name
from mgs.tables.headers import HEADER_SEARCH_ROWS, Columns, find_header

MAX_CELL_CHARACTERS = 1_000_000
_Numbered = Iterator[tuple[int, list[str]]]
_BARE_COMMA = re.compile(r",(?! )(?!(?<=\d,)\d{3}\b)")
"""Prose has a space after its commas, except in a number."""


def delimited_rows(path: Path, required: Columns) -> _Numbered:
    source = line_source(path)
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    filled = ((number, line[:10_000]) for number, line in enumerate(source()) if line.strip())
    top = dict(islice(filled, HEADER_SEARCH_ROWS))
    may_be_prose = plain_name(path).suffix.lower() == ".txt" and next(iter(required)) == "text"

    def fit(separator: str) -> tuple[bool, int, int]:
        """Whether there is a header, its width, and how many lines stand above it."""
        head = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in top.values()]
        title = _title_lines(list(top.values())) if separator == "," else 0
        at = title if title and find_header(head[title : title + 1], required) == 0 else find_header(head, required)
        width = len(head[at or 0]) if head else 0
        if at is None:
            return False, width, 0
        if may_be_prose:
            # A word such as "content" may stand alone on a line, or between commas.
            below = [len(cells) == width for cells in head[at + 1 :]]
            return at == 0 if width == 1 else separator != "," or 2 * sum(below) > len(below), width, list(top)[at]
        return True, width, list(top)[at] if at == title else 0

    separator = max(",\t;|", key=lambda separator: fit(separator)[:2])
    has_header, width, above = fit(separator)
    if not has_header and may_be_prose:
        texts = ((number, [line.strip()]) for number, line in enumerate(source(), 1) if line.strip())
        return chain([(0, [required["text"][0]])], texts)

    def lines() -> Iterator[str]:
        return chain(["\n"] * above, islice(source(), above, None))

    if width == 1:
        separator = "\0"  # With one column, a comma is part of the text.
    return _parse(path, lines(), separator, separator not in "\t\0" or _is_quoted(path, lines, separator, width))


def _title_lines(top: Sequence[str]) -> int:
    return len(list(takewhile(lambda line: not _BARE_COMMA.search(line), top)))


def _is_quoted(path: Path, lines: Callable[[], Iterator[str]], separator: str, width: int) -> bool:
    """Tab-separated files are often written with no quoting at all: there a quote is an ordinary character.

    Read as quoting, two such quotes make one cell of the rows between them.
    """
    try:
        for line, cells in _parse(path, lines(), separator, quoted=True):
            spanned = [part for part in separator.join(cells).split("\n") if part.strip()]
            if width > 1 and len(spanned) > 1 and all(part.count(separator) == width - 1 for part in spanned):
                raise MgsError(
                    f"{path}, line {line}: a quote makes one cell of what look like {len(spanned)} rows. "
                    "Close it on its line, or save the file as CSV."
                )
    except MgsError:
        after_open_quote = False
        for _, cells in _parse(path, lines(), separator, quoted=False):
            if after_open_quote and len(cells) != width:  # Some cell does run over several lines.
                raise
            after_open_quote = any(cell.startswith('"') and cell.count('"') % 2 for cell in cells)
        return False
    return True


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
