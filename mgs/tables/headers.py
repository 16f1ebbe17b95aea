"""Which row is a table's header, and where its columns stand."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

HEADER_SEARCH_ROWS = 20
TEXT_COLUMNS = ("text", "response", "reply", "output", "completion", "answer", "sentence", "content")
_USUAL_COLUMNS = {*TEXT_COLUMNS, "id", "prompt", "question", "model", "group", "label", "date", "timestamp"}

Columns = Mapping[str, Sequence[str]]
"""For each field that a caller wants, the headers it may stand under, best first."""


@lru_cache(maxsize=4096)
def normal(header: str) -> str:
    return re.sub(r"[\s_-]+", "_", header.strip().casefold())


def locate(header: Sequence[str], columns: Columns) -> dict[str, int]:
    """The position of each field that the header has."""
    positions = {normal(name): i for i, name in enumerate(header)}
    return {
        field: positions[normal(name)]
        for field, names in columns.items()
        for name in reversed(names)
        if normal(name) in positions
    }


def find_header(head: Sequence[Sequence[str]], required: Columns) -> int | None:
    """A title is narrower than its table. So below a row as wide, a cell such as `answer` is data and no header.

    That is, unless it stands beside a second usual name.
    """
    widths = [max((i for i, cell in enumerate(cells, 1) if cell.strip()), default=0) for cells in head]
    named = [i for i, cells in enumerate(head) if len(locate(cells, required)) == len(required)]
    matches = [i for i in named if max(widths[:i], default=0) < max(widths[i], 2)] or [
        i for i in named if i == 1 and len(_USUAL_COLUMNS.intersection(map(normal, head[i]))) > 1
    ]
    return max(matches, key=lambda i: widths[i] > 1, default=None)


def cell_names(header: Sequence[str], sample: Sequence[Sequence[str]]) -> list[str]:
    """A distinct name for each column, but none for a blank one, such as a spreadsheet leaves at the side."""
    names = []
    for i, name in enumerate(header):
        unnamed = not name and any("".join(cells[i : i + 1]).strip() for cells in sample)
        repeated = name and header.index(name) < i
        names.append(f"{name or 'column'} ({i + 1})" if unnamed or repeated else name)
    return names
