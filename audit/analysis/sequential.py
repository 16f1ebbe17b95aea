"""Look at everything cheaply, and go on only where a gap may be."""

from dataclasses import dataclass, replace
from math import ceil, sqrt

FEWEST_BLOCKS = 8
GROWTH = 1.4
FIRST, LAST = 2.5, 7.5
"""The z that a gap of the size sought is expected to have at the first look and at the last."""
DOUBT = 1.9
"""How far a z may fall short of what is expected before the gap is given up."""
NOTABLE = 3.0
"""From this z a gap is followed up even if it is smaller than the size sought."""


@dataclass(frozen=True)
class Design:
    """After each look a comparison ends with a finding, is given up, or gets the blocks of the next look.

    Giving up never makes a false finding. Looking often could, so the looks divide the level among them.
    """

    looks: tuple[int, ...]
    """The blocks so far, at each look."""
    drift: float = 0.0
    """The z of the gap sought is this times the root of the blocks."""
    step: int = 1
    """Looks are multiples of it, such as the blocks in which every group has every position once."""

    @classmethod
    def seeking(cls, gap: float, groups: int, *, fewest: int = 0, step: int = 1) -> Design:
        """`gap` is in standard deviations, between one of `groups` and the rest."""
        drift = gap * sqrt(1 - 1 / groups)
        first, last = (ceil(max(FEWEST_BLOCKS, fewest, (z / drift) ** 2) / step) * step for z in (FIRST, LAST))
        return cls((first,), drift, step).up_to(last)

    def up_to(self, most: int) -> Design:
        """With `most` blocks at the last look."""
        last, looks, size = most // self.step * self.step or most, set(), float(self.looks[0])
        while size * sqrt(GROWTH) < last:
            looks.add(min(last, ceil(size / self.step) * self.step))
            size *= GROWTH
        return replace(self, looks=tuple(sorted({*looks, last})))

    @property
    def reaches(self) -> bool:
        """Whether it may go on for long enough to confirm the gap sought."""
        return self.drift * sqrt(self.looks[-1]) >= LAST - 0.01

    def share(self, look: int) -> float:
        """Of the level. Later looks get more, since early ones can seldom use it."""
        return self.looks[look] / sum(self.looks)

    def promise(self, z: float, blocks: float) -> float:
        """Positive if the largest z that is no finding yet is worth another look."""
        return z - min(self.drift * sqrt(blocks) - DOUBT, NOTABLE)
