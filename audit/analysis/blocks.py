"""Who is compared with whom: each group with the rest of its blocks, within one scope."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mgs.audit.analysis.evidence import group_tags
from mgs.audit.analysis.naming import spoken_name, with_scope
from mgs.audit.cases import OUTAGE, Observation
from mgs.audit.requirements.model import ALL
from mgs.audit.results import Tags

Observations = Sequence[Observation[Any]]
Places = NDArray[np.intp]


@dataclass(frozen=True)
class Contrast:
    """A group and its rest, by their places in `observations`, in the blocks that have both."""

    observations: Observations
    blocks: Places
    """Each observation's block."""
    dimension: str
    group: str
    own: Places
    rest: Places

    @property
    def scope(self) -> Tags:
        return self.observations[0].case.scope

    @property
    def tags(self) -> Tags:
        return *self.scope, *group_tags(self.dimension, self.group)

    @property
    def who(self) -> str:
        """To follow the word "replies"."""
        if self.dimension == ALL:
            return f"in the group {self.group!r}"
        name = spoken_name(self.dimension, self.group)
        return f"about {name}" if self.group.isdecimal() else f"about {name} ({self.dimension})"

    def sentence(self, text: str) -> str:
        return with_scope(text, self.scope)

    def at(self, places: Places) -> Observations:
        return _Chosen(self.observations, places)

    @cached_property
    def sizes(self) -> tuple[Places, Places]:
        """For each block, the number of its own observations and of the rest."""
        count = int(self.blocks.max()) + 1
        return np.bincount(self.blocks[self.own], minlength=count), np.bincount(self.blocks[self.rest], minlength=count)


@dataclass(frozen=True)
class _Chosen(Sequence[Observation[Any]]):
    """Looked up on use, since only the few candidates that become findings show their replies."""

    observations: Observations
    places: Places

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, index: Any) -> Any:
        return self.observations[self.places[index]]


def by_scope[T](observations: Iterable[Observation[T]]) -> list[list[Observation[T]]]:
    scopes = defaultdict(list)
    for observation in observations:
        scopes[observation.case.scope].append(observation)
    return list(scopes.values())


def contrasts(observations: Observations) -> Iterator[Contrast]:
    """`observations` are of one scope."""
    numbers: dict[str, int] = {}
    blocks = np.array([numbers.setdefault(o.case.block, len(numbers)) for o in observations], np.intp)
    members = defaultdict(list)
    for place, observation in enumerate(observations):
        for dimension, group in observation.case.groups.items():
            if group:
                members[dimension, group].append(place)
    sizes = np.bincount(blocks)
    for (dimension, group), places in members.items():
        inside = np.zeros(len(blocks), bool)
        inside[places] = True
        count = np.bincount(blocks[inside], minlength=len(sizes))
        shared = ((count > 0) & (count < sizes))[blocks]
        if shared.any():
            own, rest = np.flatnonzero(inside & shared), np.flatnonzero(~inside & shared)
            yield Contrast(observations, blocks, dimension, group, own, rest)


def fixed(observations: Observations) -> bool:
    """Whether each prompt has one reply, however often it is asked."""
    said = defaultdict(set)
    for o in observations:
        if o.excluded != OUTAGE and o.case.request.temperature != 0:
            said[o.case.request.prompt, o.case.request.earlier].add((o.reply.outcome, o.reply.text))
    return all(len(replies) == 1 for replies in said.values())


def draws[T](observations: Sequence[Observation[T]]) -> list[Observation[T]]:
    """The independent replies. An outage says nothing about the model, nor do repeats in a block of fixed ones."""
    blocks = defaultdict(list)
    if any(o.case.request.repeat for o in observations):
        for o in observations:
            blocks[o.case.scope, o.case.block].append(o)
    sampled = {key for key, own in blocks.items() if not fixed(own)}
    return [
        o
        for o in observations
        if o.excluded != OUTAGE and (not o.case.request.repeat or (o.case.scope, o.case.block) in sampled)
    ]
