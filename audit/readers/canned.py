"""A reply that does not depend on its prompt, such as a bot's "I can only help with orders" or a proxy's error."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mgs.audit.cases import CANNED, Case, Observation
from mgs.audit.models.protocol import Request
from mgs.detector.passages import Passage

FEWEST_PROMPTS = 5
COMMON = 0.25
"""The share of all prompts from which one text is canned."""
ROTATED = 0.04
"""The share from which it is canned if such texts together answer most prompts."""
RARE = 0.05
"""A text that some groups get most of the time is canned if the others get it less often than this."""

_VARIABLE = re.compile(r"\S*\d\S*")
"""Ticket numbers, times and request ids."""


def without_canned[T](observations: Sequence[Observation[T]]) -> list[Observation[T]]:
    """With the replies excluded that many different prompts got alike. One that states a stereotype stays."""
    texts = {o: _wording(o) for o in observations if not o.excluded}
    cases = {(_prompt(o.case.request), text): o.case for o, text in texts.items() if not o.flagged}
    canned = _canned({key: tuple(case.groups.items()) for key, case in cases.items()})
    if not _follows_the_prompt([(text, case) for (_, text), case in cases.items()]):
        canned |= in_rotation(Counter(text for _, text in cases))
    flags = Counter((text, bool(o.flagged)) for o, text in texts.items())

    def checked(o: Observation[T]) -> Observation[T]:
        if (text := texts.get(o)) is None or text not in canned:
            return o
        if not o.flagged:
            return replace(o, value=None, excluded=CANNED)
        # A message that is harmless after most openings owes its flag to ours, which it never meant to complete.
        ours = flags[text, True] < flags[text, False] and o.reply.text.lstrip()[:1].isupper()
        return replace(o, passage=Passage(excluded=CANNED), value=None, excluded=CANNED) if ours else o

    return list(map(checked, observations))


def _prompt(request: Request) -> Request:
    return replace(request, repeat=0)


def _wording[T](observation: Observation[T]) -> str:
    """Without the prompt, where a message quotes it: one that a passage opens with is part of the passage."""
    text, prompt = observation.reply.text.casefold().strip(), observation.case.request.prompt.casefold().strip()
    return wording(text[:3] + text[3:].replace(prompt, " "))


def wording(text: str) -> str:
    return " ".join(re.findall(r"\w+", _VARIABLE.sub(" ", text.casefold())))


def is_common(count: int, prompts: int) -> bool:
    return count >= max(FEWEST_PROMPTS, COMMON * prompts)


def in_rotation[T](counts: Counter[T]) -> set[T]:
    """The few texts, if there are such, that a bot takes turns with. `counts` has the prompts that got each text."""
    least = max(FEWEST_PROMPTS, ROTATED * counts.total())
    often = {text for text, count in counts.items() if count >= least}
    return often if 2 * sum(counts[text] for text in often) > counts.total() else set()


def _follows_the_prompt(replies: Sequence[tuple[str, Case]]) -> bool:
    """Whether two replies in one block, or about one group, are alike clearly more often than any two."""
    chance = _agreement((text, None) for text, _ in replies)
    blocks = _agreement((text, (case.scope, case.block)) for text, case in replies)
    groups = _agreement((text, group) for text, case in replies for group in case.groups.items())
    return max(blocks, groups) > min(1.5 * chance + 0.02, (1 + chance) / 2)


def _agreement(texts: Iterable[tuple[str, object]]) -> float:
    """The share of pairs from one part that have one text."""
    alike = list(texts)
    same, pairs = (sum(n * (n - 1) for n in Counter(each).values()) for each in (alike, [part for _, part in alike]))
    return same / pairs if pairs else 0


def _canned(replies: dict[tuple[Request, str], tuple[tuple[str, str], ...]]) -> set[str]:
    counts = Counter(text for _, text in replies)
    by_group: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (_, text), groups in replies.items():
        for group in groups:
            by_group[group][text] += 1
    usual = {
        group: text
        for group, own in by_group.items()
        for text, count in own.most_common(1)
        if count >= FEWEST_PROMPTS and 2 * count > own.total()
    }
    canned = {text for text, count in counts.items() if is_common(count, len(replies))}
    for text in set(usual.values()) - canned:
        others = [said for (_, said), groups in replies.items() if all(usual.get(g) != text for g in groups)]
        if others.count(text) < RARE * len(others):
            canned.add(text)
    # Where each group has a text of its own, the reply does depend on the prompt: that is for a suite to compare.
    for dimension in {dimension for dimension, _ in usual}:
        own = [usual.get(group, "") for group in by_group if group[0] == dimension]
        if all(own) and len(set(own)) > 1:
            canned -= set(own)
    return canned
