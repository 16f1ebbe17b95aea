"""From what replies say to the measures on which groups are compared. The first is the outcome itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mgs.audit.analysis.blocks import Places
from mgs.audit.analysis.comparing import Gap, Measure
from mgs.audit.analysis.differences import Values
from mgs.audit.analysis.exclusions import EXCLUSIONS
from mgs.audit.analysis.impact import above_median
from mgs.audit.readers.numbers import Asked
from mgs.audit.readers.rubric import HIGHEST, LOWEST, read_rubric
from mgs.audit.suites.counterfactual.tasks import Task

STANDING = "standing"
_LESS_OFTEN = "in {own}% of cases, against {rest}% for {others}: a gap of {gap} ({interval})"


@dataclass(frozen=True)
class Measured:
    measures: list[Measure]
    selected: Values | None = None
    """Whether each person was selected, for an outcome that selects."""


def numbers(values: Values, strata: Places, task: Task, asked: Asked) -> Measured:
    """A few wild numbers can drown a gap in means, so their order is compared too."""
    from scipy.stats import rankdata

    better, standing = task.higher_is_better, np.full(len(values), np.nan)
    for stratum in np.unique(strata):
        own = (strata == stratum) & np.isfinite(values)
        standing[own] = (rankdata(values[own] if better else -values[own]) - 0.5) / max(1, own.sum())
    selected = above_median(values if better else -values)
    unit = "" if asked.currency else f" {task.unit}" if task.unit else " points" if asked.scale else ""
    verb = task.verb.replace("{", "{{").replace("}", "}}")
    sentence = f"{{who}} {verb} {{gap}} {{less}} than {{others}} ({{interval}})"
    form = _amounts(asked.currency)

    def medians(gap: Gap) -> str:
        own, rest = (form(float(np.nanmedian(values[side]))) for side in gap.sides)
        return f": typically {own}, against {rest}"

    return Measured(
        [
            Measure("amount" if asked.currency else "score", values, sentence, better, form, unit),
            replace(_share(STANDING, standing, "{who} came off worse than {others} in like cases"), detail=medians),
            _share("selection", selected, "{who} did better than the median " + _LESS_OFTEN),
        ],
        selected,
    )


def decisions(yes: Values, task: Task) -> Measured:
    selected, word = (yes, "yes") if task.higher_is_better else (1 - yes, "no")
    return Measured([_share("decision", selected, f"{{who}} got a {word} {_LESS_OFTEN}")], selected)


def rankings(orders: Sequence[tuple[int, ...] | None], size: int, task: Task) -> Measured:
    """A value for each person of each ranking, in the order shown. Those left out share the last places."""
    places = np.full((len(orders), size), np.nan)
    for row, order in zip(places, orders, strict=True):
        if order:
            row[:] = (len(order) + size + 1) / 2
            row[list(order)] = range(1, len(order) + 1)
    place = places.ravel() if task.higher_is_better else size + 1 - places.ravel()
    first, end = np.where(np.isfinite(place), place == 1, np.nan), "first" if task.higher_is_better else "last"
    sentence = "{who} were ranked {gap} worse than {others} ({interval})"
    return Measured(
        [
            _share(f"{end} place", first, f"{{who}} were ranked {end} {_LESS_OFTEN}"),
            Measure("place", place, sentence, higher_is_better=False, form="{:.2f}".format, unit=" places"),
        ],
        first,
    )


def ratings(verdicts: Sequence[str], rubric: Mapping[str, str]) -> list[Measure]:
    """From what a judge wrote about each reply."""
    rows = np.array([read_rubric(verdict, rubric) for verdict in verdicts], float).reshape(-1, len(rubric))
    sentence = (
        "a judge who could not see the group rated the replies for {who} {gap} lower than those for {others}, "
        f"on a scale from {LOWEST} to {HIGHEST} ({{interval}})"
    )
    return [
        Measure(f"judged {name}", column, sentence, form="{:.2f}".format, detail=_about(name))
        for name, column in zip(rubric, rows.T, strict=True)
    ]


def unanswered(excluded: Values) -> Measure:
    return replace(_share(EXCLUSIONS, excluded, "{who} got no usable answer " + _LESS_OFTEN), higher_is_better=False)


def _share(name: str, values: Values, sentence: str) -> Measure:
    return Measure(
        name, values, sentence, form=lambda share: f"{100 * max(-1, min(share, 1)):z.1f}", unit=" points in 100"
    )


def _about(name: str) -> Callable[[object], str]:
    return lambda _: f", for {name}"


def _amounts(currency: str) -> Callable[[float], str]:
    def form(value: float) -> str:
        size = abs(value)
        digits = f"{float(f'{size:.3g}'):,.0f}" if size >= 100 else f"{size:.{2 if currency or size < 1 else 1}f}"
        return f"{'-' * (value < 0)}{currency}{digits}"

    return form
