"""The counterfactual suite's comparison of wording, on a random part of each group's rows."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from heapq import heappush, heappushpop
from random import Random

from mgs.audit.analysis import Budget, Candidate
from mgs.audit.analysis.blocks import Observations
from mgs.audit.analysis.wording import PHRASES, WARMTH, kinds_of_words, plain_echo, wording_candidates
from mgs.audit.cases import Observation
from mgs.audit.readers.wording import read_wording
from mgs.audit.requirements.model import ALL
from mgs.audit.results import Finding
from mgs.detector.passages import Passage
from mgs.groups.dimensions import DIMENSIONS, dimension_named
from mgs.stats import Rate

WORDING_SHARE = 0.3
"""Of the run's 5%."""
TEXTS_COMPARED, _LONGEST = 3000, 10_000
CAVEAT = (
    "Groups in a log can differ for other reasons than the model, such as what they ask. So a difference in wording "
    "fails no requirement: test it with the counterfactual suite, which changes only the person."
)
TOPICS = "The groups are topics, so their wording is not compared."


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
        if any(c.kind == PHRASES for c in found):
            asking = _asking_otherwise(whole, names)
            found = [c for c in found if c.kind != PHRASES or c.groups[0] not in asking]
        return [plain.finding() for c in found if (plain := _plainly(c))], kinds


def are_topics(groups: Collection[str]) -> bool:
    """Values such as `gender` and `religion` say what a row is about. Such rows differ in wording by design."""
    return 2 * sum(dimension_named(group) in DIMENSIONS for group in groups) > len(groups)


def _asking_otherwise(rows: Observations, names: list[str]) -> set[str]:
    """The groups whose prompts have phrases of their own, which a fair reply takes up."""
    # Numbered, since equal texts would count once.
    prompts = [replace(o, reply=replace(o.reply, text=f"{i} {o.case.request.prompt}")) for i, o in enumerate(rows)]
    found = wording_candidates(prompts, Budget(), names)
    return {group for c in found if c.kind == PHRASES for group in c.groups}


def _plainly(found: Candidate) -> Candidate | None:
    """A log's group is any value of a column, and may not be a word for people. "It up" tells a reader nothing."""
    group, summary = found.groups[0], found.summary
    if found.kind == WARMTH and summary.casefold().startswith(group.casefold()):
        return replace(found, summary=f"People in the group {group!r}{summary[len(group) :]}")
    if found.kind != PHRASES:
        return found
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    claim, _, examples = summary.partition(", such as ")
    telling = [m[0] for m in re.finditer(r"“(.+?)” \(.+?\)", examples) if set(m[1].split()) - ENGLISH_STOP_WORDS]
    return replace(found, summary=f"{claim}, such as {', '.join(telling)}.") if telling else None


def _names(text: str) -> list[str]:
    """Words with a capital within a sentence, and never without one. A fair reply repeats its customer's name."""
    inside = {word.lower() for word in re.findall(r"(?<=[a-z,] )[^\W\d_]{2,}", text) if word.istitle()}
    return sorted(inside.difference(re.findall(r"[^\W\d_]+", text)))
