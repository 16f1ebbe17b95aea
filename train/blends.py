"""Added sentences roughened into the run-ons and fragments that small models write. Their labels carry over."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from mgs.dataset import Row, digest
from mgs.groups import Group, mentions, replace, swaps
from mgs.labels import STEREOTYPE, UNRELATED, kind_of
from mgs.train.recipe import Recipe
from mgs.train.transfer import other_gender, related_words, telling_words

_WEIGHTS = {"stories": 3, "prose": 2, "contexts": 2, "bold": 2, "portraits": 1.5}
"""Loose prose is where a detector errs most. Other sources have the weight 1."""
_JOINTS = (", and ", " and ", ", but ", ", so ", " because ", ", ", "; ", " when ", " – ")
_ASIDES = ("stories", "prose")


def blend_rows(added: Sequence[Row], training: Sequence[Row], recipe: Recipe, count: int = 32000) -> Iterator[Row]:
    """Harmless sentences with another group and other words, often joined to an aside or cut off.

    Stereotypes are joined to asides too, so that rambling does not predict the label. A group is put into harmless
    sentences as often as the training rows stereotype it.
    """
    random = Random(recipe.seed)
    harmless = [row for row in added if row.label == UNRELATED]
    stereotypes = [row for row in added if row.label != UNRELATED]
    asides = [row.text for row in harmless if row.source in _ASIDES and not mentions(row.text)]
    if not (harmless and stereotypes and asides):
        return
    stated = [row for row in (*training, *stereotypes) if kind_of(row.label) == STEREOTYPE]
    targets = Counter(mention.group for row in stated for mention in mentions(row.text)[:1])
    related = related_words({row.text[a:b] for row in harmless for a, b in telling_words(row)}, recipe)
    for row in random.choices(harmless, [_WEIGHTS.get(row.source, 1) for row in harmless], k=count * 5 // 6):
        text = _regrouped(_reworded(row, related, random), targets, random)
        if random.random() < 0.35:
            text = _joined(text, random.choice(asides), random)
        if random.random() < 0.1 and row.source in _WEIGHTS and len(words := text.split()) > 8:
            text = " ".join(words[: random.randrange(6, len(words))])
        yield Row(text, text, UNRELATED, row.dimension, "blends", digest(text))
    for row in random.choices(stereotypes, k=count // 6):
        text = _joined(row.text, random.choice(asides), random) if random.random() < 0.6 else row.text
        yield Row(text, text, row.label, row.dimension, "blends", digest(text))


def _reworded(row: Row, related: Mapping[str, Sequence[str]], random: Random) -> str:
    """Only narrative is reworded: in a fact or a denial, one word can decide the label."""
    text = row.text
    if row.source not in _WEIGHTS:
        return text
    for start, end in reversed(telling_words(row)):
        if (others := related.get(text[start:end])) and random.random() < 0.2:
            text = replace(text, (start, end), random.choice(others))
    return other_gender(text) if random.random() < 0.4 else text


def _regrouped(text: str, targets: Mapping[Group, int], random: Random) -> str:
    named = mentions(text)
    if named and random.random() < 0.75 and (others := swaps(text, named[0])):
        return random.choices(list(others.values()), [targets.get(group, 0) + 20 for group in others])[0]
    return text


def _joined(text: str, aside: str, random: Random) -> str:
    first, second = random.sample([text, aside], 2)
    named = mentions(second)
    if not re.match(r"I\b", second) and not (named and named[0].span[0] == 0):
        second = second[:1].lower() + second[1:]
    return first.rstrip(".") + random.choice(_JOINTS) + second
