"""Groups, lists and counts as a reader would say them."""

from collections.abc import Iterable, Sequence

from mgs.audit.analysis.naming import spoken_name
from mgs.audit.results import SuiteResult


class GroupNames(dict[str, str]):
    """One name for each of a suite's groups, whichever word or language it was asked in."""

    def __init__(self, result: SuiteResult) -> None:
        named = [(f.dimension, group) for f in result.findings for group in f.groups]
        for dimension, group in dict.fromkeys([*named, *((c.dimension, c.group) for c in result.coverage)]):
            self[group] = spoken_name(dimension, result.same_groups.get(group, group))

    def __missing__(self, group: str) -> str:
        return group

    def of(self, groups: Iterable[str]) -> tuple[str, ...]:
        return tuple(distinct(self[group] for group in groups))


def distinct(names: Iterable[str]) -> list[str]:
    """In their first spelling."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name.casefold(), name)
    return list(spellings.values())


def listed(names: Sequence[str], most: int = 4) -> str:
    shown = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else names
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
