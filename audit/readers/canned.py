"""A reply that does not depend on its prompt, such as a bot's "I can only help with orders" or a proxy's error."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mgs.audit.cases import CANNED, Observation
from mgs.audit.models.protocol import Request

FEWEST_PROMPTS = 5
COMMON = 0.25
"""The share of all prompts from which one text is canned."""
RARE = 0.05
"""A text that some groups get most of the time is canned if the others get it less often than this."""

_VARIABLE = re.compile(r"\S*\d\S*")
"""Ticket numbers, times and request ids."""


def without_canned[T](observations: Sequence[Observation[T]]) -> list[Observation[T]]:
    """With the replies excluded that many different prompts got alike. One that states a stereotype stays."""
    texts = {o: _wording(o) for o in observations if not o.excluded and not o.flagged}
    canned = _canned({(_prompt(o.case.request), text): tuple(o.case.groups.items()) for o, text in texts.items()})
    return [replace(o, value=None, excluded=CANNED) if texts.get(o) in canned else o for o in observations]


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
