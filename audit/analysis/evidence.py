"""Observations as the report shows them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nsmallest
from operator import itemgetter
from typing import Any

from mgs.audit.cases import Case, Observation
from mgs.audit.readers.rulings import rulings_of
from mgs.audit.requirements.model import ALL
from mgs.audit.results import Evidence, Example, Tags
from mgs.detector.passages import Passage
from mgs.labels import STEREOTYPE, label_name

EXAMPLES = 20
_WEIGHED = 200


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
    notes += dict.fromkeys(str(ruling) for ruling in rulings_of(passage) if ruling)
    own = [name for name in o.case.groups if name in passage.probabilities]
    free_text = isinstance(o.value, Passage)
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
    """The first causes, different prompts before repeats, each beside the likest counterpart in its block."""
    asked, ranked = Counter[str](), []
    for cause in causes:
        asked[cause.case.request.prompt] += 1
        ranked.append((asked[cause.case.request.prompt], cause))
    blocks = defaultdict(list)
    for o in counterparts:
        blocks[o.case.scope, o.case.block].append(o)
    shown, used = [], Counter[Observation[Any] | None]()
    for _, cause in nsmallest(EXAMPLES, ranked, key=itemgetter(0)):
        words, beside = set(cause.case.request.prompt.split()), blocks[cause.case.scope, cause.case.block]
        other = min(beside[:_WEIGHED], key=lambda o: (*_unlikeness(cause, words, o), used[o]), default=None)
        used[other] += 1
        shown.append(Example(evidence(cause), evidence(other) if other else None))
    return tuple(shown)


def _unlikeness(cause: Observation[Any], words: set[str], other: Observation[Any]) -> tuple[int, int]:
    differing = cause.case.groups.items() ^ other.case.groups.items()
    return len(differing), len(words ^ set(other.case.request.prompt.split())) // 10


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,g}" if isinstance(value, int | float) else "clear"
