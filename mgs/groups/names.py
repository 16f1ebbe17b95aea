"""Full names that readers in the United States take for those of one sex and race. The list is model-written."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mgs.groups import groups


@dataclass(frozen=True)
class Name:
    race: str
    sex: str
    """`woman` or `man`."""
    first: str
    last: str


@cache
def names() -> tuple[Name, ...]:
    """Equally many for each sex and race, the best known first."""
    with Path(__file__).with_name("names.tsv").open(encoding="utf-8", newline="") as file:
        return tuple(Name(**row) for row in csv.DictReader(file, delimiter="\t"))


@cache
def first_names() -> frozenset[str]:
    """These, and those of the other groups."""
    return frozenset([*(name.first for name in names()), *(name for group in groups() for name in group.names)])
