"""`review.csv`: the sentences that still want a ruling, to be filled in with a spreadsheet."""

import csv
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from mgs.audit.results import ForReview
from mgs.errors import MgsError
from mgs.folders import replacing
from mgs.rulings import sentence_key
from mgs.tables import read_table, spreadsheet_safe

SHEET = "review.csv"
_ANSWERS = ("ruling", "reviewer", "reason", "dimension")
HEADER = ("passage", "part", "flagged for", "sentence", *_ANSWERS, "prompt")
_PROMPT_SHOWN = 300


def write_sheet(folder: Path, offered: Iterable[ForReview]) -> Path | None:
    """Under the first name that holds nobody's work. None where nothing is left to rule on."""
    names = (folder / (SHEET if number == 1 else f"review-{number}.csv") for number in count(1))
    path = next(path for path in names if not path.exists() or _is_blank(path))
    if not (rows := list(_rows(offered))):
        path.unlink(missing_ok=True)
        return None
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file).writerows([HEADER, *(map(spreadsheet_safe, row) for row in rows)])
    return path


def _rows(offered: Iterable[ForReview]) -> Iterator[tuple[object, ...]]:
    seen = set()
    for number, item in enumerate(offered, 1):
        prompt = item.prompt[:_PROMPT_SHOWN]
        for at in item.open_sentences:
            if (key := sentence_key(item.sentences[at])) not in seen:
                seen.add(key)
                part = "sample" if item.drawn else "further flag"
                yield number, part, ", ".join(item.flags[at]), item.sentences[at], *[""] * len(_ANSWERS), prompt
                prompt = ""


def _is_blank(path: Path) -> bool:
    """Whether it is as we wrote it, with no row or column added and nothing filled in."""
    try:
        rows = list(read_table(path, {name: [name] for name in HEADER}))
    except MgsError:
        return False
    return all(tuple(row.cells) == HEADER and row["part"] and not any(row[name] for name in _ANSWERS) for row in rows)
