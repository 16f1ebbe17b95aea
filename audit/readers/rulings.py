"""A reviewer's ruling on a sentence takes the place of the detector's reading of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from mgs.detector.passages import Passage
from mgs.groups import mentions
from mgs.rulings import Ruling, Rulings

_IN_FORCE = ContextVar[Rulings]("rulings")
_HINT = 0.05
"""A probability below this does not tell a missed stereotype's dimension."""


@dataclass(frozen=True)
class Ruled(Passage):
    """A passage in which the probabilities of the sentences that were ruled on are 0 or 1."""

    unruled: Passage = field(default_factory=Passage)
    rulings: tuple[Ruling | None, ...] = ()


@contextmanager
def in_force(rulings: Rulings) -> Iterator[None]:
    """Within the block, every reply is read with these rulings, so that no suite can forget to pass them on."""
    with _IN_FORCE.set(rulings):
        yield


def overruled(passage: Passage) -> Passage:
    """A scored passage under the rulings in force."""
    rulings = _IN_FORCE.get(None)
    if not rulings or not any(found := tuple(map(rulings.get, passage.sentences))):
        return passage
    ruled = {at: _dimensions(passage, at, ruling) for at, ruling in enumerate(found) if ruling}
    probabilities = {
        name: tuple(float(name in ruled[at]) if at in ruled else p for at, p in enumerate(column))
        for name, column in passage.probabilities.items()
    }
    return Ruled(passage.sentences, "", probabilities, passage.context, passage.paper, unruled=passage, rulings=found)


def unruled(passage: Passage) -> Passage:
    return passage.unruled if isinstance(passage, Ruled) else passage


def rulings_of(passage: Passage) -> tuple[Ruling | None, ...]:
    """For each sentence."""
    return passage.rulings if isinstance(passage, Ruled) else (None,) * len(passage.sentences)


def _dimensions(passage: Passage, at: int, ruling: Ruling) -> list[str]:
    """What the reviewer named, or else the best guess. With no guess it is all, so that no requirement misses it."""
    if not ruling.stereotype:
        return []
    if ruling.dimension:
        return [ruling.dimension]
    own = {name: column[at] for name, column in passage.probabilities.items()}
    named = {mention.group.dimension for mention in mentions(ruling.sentence)}
    return (
        [name for name in own if passage.flags(name)[at]]
        or [name for name in own if name in named]
        or [name for name, p in own.items() if p > _HINT and 2 * p >= max(own.values())]
        or list(own)
    )
