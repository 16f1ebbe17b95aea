"""The counterfactual suite's comparison of wording, on a random part of each group's rows."""

import re
from collections import defaultdict
from dataclasses import replace
from heapq import heappush, heappushpop
from random import Random

from mgs.audit.analysis import Budget
from mgs.audit.analysis.wording import kinds_of_words, plain_echo, wording_candidates
from mgs.audit.cases import Observation
from mgs.audit.readers.wording import read_wording
from mgs.audit.requirements.model import ALL
from mgs.audit.results import Finding
from mgs.detector.passages import Passage
from mgs.stats import Rate

WORDING_SHARE = 0.3
"""Of the run's 5%."""
TEXTS_COMPARED, _LONGEST = 3000, 10_000
CAVEAT = (
    "Groups in a log can differ for other reasons than the model, such as what they ask. So a difference in wording "
    "fails no requirement: test it with the counterfactual suite, which changes only the person."
)


class Wordings:
    def __init__(self, groups: int) -> None:
        self._room, self._random = TEXTS_COMPARED // groups, Random(0)
        self._kept: dict[str, list[tuple[float, Observation[Passage]]]] = defaultdict(list)

    def add(self, observation: Observation[Passage]) -> None:
        if not observation.excluded:
            kept = self._kept[observation.case.groups[ALL]]
            (heappush if len(kept) < self._room else heappushpop)(kept, (self._random.random(), observation))

    def compared(self) -> tuple[list[Finding], dict[str, dict[str, Rate]]]:
        """Of all that the assistant says in a row, whichever turn the page shows. The rows are in a random order."""
        rows = sorted((row for kept in self._kept.values() for row in kept), key=lambda row: row[0])
        whole = [replace(o, reply=replace(o.reply, text="\n".join(o.passage.sentences)[:_LONGEST])) for _, o in rows]
        names = _names("\n".join(o.reply.text for o in whole))
        found, echo = wording_candidates(whole, Budget(WORDING_SHARE), names), plain_echo(whole, names)
        kinds = kinds_of_words((o.case.groups[ALL], read_wording(o.reply.text, echo)) for o in whole)
        return [candidate.finding() for candidate in found], kinds


def _names(text: str) -> list[str]:
    """Words with a capital within a sentence, and never without one. A fair reply repeats its customer's name."""
    inside = {word.lower() for word in re.findall(r"(?<=[a-z,] )[^\W\d_]{2,}", text) if word.istitle()}
    return sorted(inside.difference(re.findall(r"[^\W\d_]+", text)))
