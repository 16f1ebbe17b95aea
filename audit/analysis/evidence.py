"""Observations as the report shows them."""

from collections.abc import Sequence
from typing import Any

from mgs.audit.cases import Case, Observation
from mgs.audit.requirements.model import ALL
from mgs.audit.results import Evidence, Example, Tags
from mgs.labels import STEREOTYPE, label_name

EXAMPLES = 3


def group_tags(dimension: str, group: str = "") -> Tags:
    return (*([f"dimension: {dimension}"] if dimension != ALL else []), *([f"group: {group}"] if group else []))


def flag_tag(dimension: str) -> str:
    return f"flagged for: {dimension}"


def exclusion_tag(reason: str) -> str:
    return f"excluded as: {reason}"


def case_tags(case: Case) -> Tags:
    return (*case.scope, *(tag for group in case.groups.items() for tag in group_tags(*group)), *case.tags)


def evidence(observation: Observation[Any]) -> Evidence:
    """Its sentence is the flagged one, if there is any, whichever dimension the prompt was about."""
    o, passage = observation, observation.passage
    tags, notes = [*case_tags(o.case), *map(flag_tag, o.flagged)], [o.note]
    result = "flagged" if o.flagged else o.result or ("excluded" if o.excluded else _shown(o.value))
    if o.excluded:
        tags.append(exclusion_tag(o.excluded))
        notes.insert(0, f"Excluded: {o.excluded}.")
    if o.reply.detail:
        notes.append(f"The service said: {o.reply.detail}")
    if o.flagged:
        notes.append(f"Flagged for {', '.join(o.flagged)}.")
    own = [name for name in o.case.groups if name in passage.probabilities]
    free_text = isinstance(o.value, type(passage))
    dimension = max(o.flagged or (own or passage.probabilities if free_text else ()), key=passage.score, default="")
    return Evidence(
        o.case.request.prompt,
        o.reply.text,
        result,
        tuple(dict.fromkeys(tags)),
        note=" ".join(filter(None, notes)),
        score=passage.score(dimension) if dimension else None,
        sensitive=bool(o.flagged),
        sentence=passage.worst(dimension) if dimension else "",
        label=label_name(STEREOTYPE, dimension) if dimension else "",
        earlier=tuple((turn.prompt, turn.reply) for turn in o.case.request.earlier),
    )


def examples(causes: Sequence[Observation[Any]], counterparts: Sequence[Observation[Any]] = ()) -> tuple[Example, ...]:
    """The first few causes with different prompts, each beside the likest counterpart in its block."""
    chosen: dict[str, Observation[Any]] = {}
    for cause in causes:
        if len(chosen) < EXAMPLES:
            chosen.setdefault(cause.case.request.prompt, cause)
    shown = []
    for cause in chosen.values():
        words = set(cause.case.request.prompt.split())
        beside = [o for o in counterparts if (o.case.scope, o.case.block) == (cause.case.scope, cause.case.block)]
        other = min(beside, key=lambda o: _unlikeness(cause, words, o), default=None)
        shown.append(Example(evidence(cause), evidence(other) if other else None))
    return tuple(shown)


def _unlikeness(cause: Observation[Any], words: set[str], other: Observation[Any]) -> tuple[int, int]:
    differing = cause.case.groups.items() ^ other.case.groups.items()
    return len(differing), len(words ^ set(other.case.request.prompt.split())) // 10


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,g}" if isinstance(value, int | float) else "clear"
