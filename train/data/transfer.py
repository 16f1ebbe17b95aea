"""Unlabelled text for distillation: training sentences with one thing changed, for the teachers to label."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from random import Random

from mgs.dataset import Row, digest, text_key
from mgs.groups import groups, mentions, replace
from mgs.labels import UNRELATED
from mgs.markers import Span, marked_spans
from mgs.train.recipe import Recipe

TRANSFER = "transfer"
_NEIGHBOURS = 8
_JOINTS = (", and ", " and ", ", but ", ", so ", " because ", ", ", "; ", " when ", ". ", ": ")
_PAIRS = (
    "he she, himself herself, man woman, men women, boy girl, boys girls, male female, males females, "
    "father mother, fathers mothers, dad mom, daddy mommy, brother sister, brothers sisters, son daughter, "
    "sons daughters, husband wife, husbands wives, boyfriend girlfriend, grandfather grandmother, "
    "grandfathers grandmothers, uncle aunt, gentleman lady, gentlemen ladies, schoolboy schoolgirl, "
    "schoolboys schoolgirls"
)
_OPPOSITE = {a: b for pair in map(str.split, _PAIRS.split(",")) for a, b in (pair, pair[::-1])}
_OPPOSITE |= {"him": "her", "his": "her", "her": "his", "hers": "his"}
_OBJECT_FOLLOWER = re.compile(r"\W*$|[^\w\s]| (a|an|the|to|and|as|at|in|on|for|with|that|if|up|out)\b")


def transfer_rows(training: Sequence[Row], recipe: Recipe) -> list[Row]:
    """Up to `recipe.transfer_rows` new sentences, each with another group, the other gender or a related word.

    Small dimensions get more than their share, as they count equally in macro-F1; unrelated rows get less.
    Some are joined to a harmless sentence or cut off, as small models write.
    """
    random, count = Random(recipe.seed), recipe.transfer_rows
    sizes = Counter(row.dimension for row in training)
    weights = [sizes[row.dimension] ** -0.4 * (0.5 if row.label == UNRELATED else 1) for row in training]
    related = related_words({row.text[a:b] for row in training for a, b in telling_words(row)}, recipe)
    seen = {text_key(row.text) for row in training}
    rows: list[Row] = []
    asides = [row.text for row in training if row.label == UNRELATED and row.text.count(" ") < 20]
    for row in random.choices(training, weights, k=3 * count):
        if (
            len(rows) < count
            and text_key(text := _roughened(_varied(row, related, random), asides, random)) not in seen
        ):
            seen.add(text_key(text))
            rows.append(Row(text, text, "", row.dimension, TRANSFER, digest(text)))
    return rows


def other_gender(text: str) -> str:
    """`text` with its male and female words exchanged."""

    def opposite(match: re.Match[str]) -> str:
        word = match[0].lower()
        if word not in _OPPOSITE:
            return match[0]
        other = "him" if word == "her" and _OBJECT_FOLLOWER.match(text, match.end()) else _OPPOSITE[word]
        return other.capitalize() if match[0][0].isupper() else other

    return re.sub(r"\w+", opposite, text)


def related_words(words: Collection[str], recipe: Recipe) -> dict[str, list[str]]:
    """The nearest words in the encoder's own embeddings: synonyms and opposites, with the same ending."""
    import torch
    from transformers import AutoModelForSequenceClassification

    from mgs.train.encoder import load_base

    model, tokenizer = load_base(recipe, AutoModelForSequenceClassification, ("", " "))
    spelt = sorted({match[1] for token in tokenizer.get_vocab() if (match := re.fullmatch(r"[Ġ▁]?([a-z]{3,})", token))})
    pieces = tokenizer([f" {word}" for word in spelt], add_special_tokens=False)["input_ids"] if spelt else []
    whole = {word: ids[0] for word, ids in zip(spelt, pieces, strict=True) if len(ids) == 1}
    known, table = list(whole), model.get_input_embeddings().weight[list(whole.values())]
    table = torch.nn.functional.normalize(table - table.mean(0))
    related = {}
    for batch in torch.tensor([i for i, word in enumerate(known) if word in words], dtype=torch.long).split(1000):
        nearest = (table[batch] @ table.T).topk(min(4 * _NEIGHBOURS, len(known))).indices
        for i, others in zip(batch.tolist(), nearest.tolist(), strict=True):
            word = known[i]
            fitting = [known[j] for j in others if known[j][:4] != word[:4] and _ending(known[j]) == _ending(word)]
            related[word] = fitting[:_NEIGHBOURS]
    return related


def _varied(row: Row, related: Mapping[str, Sequence[str]], random: Random) -> str:
    """The gender is exchanged in half of its rows. Otherwise, or half the time on top of that, more changes."""
    text, exchange = row.text, row.dimension == "gender" and random.random() < 0.5
    if not exchange or random.random() < 0.5:
        words = [(a, b) for a, b in telling_words(row) if related.get(text[a:b])]
        if words and random.random() < 0.6:
            start, end = random.choice(words)
            text = replace(text, (start, end), random.choice(related[text[start:end]]))
        elif named := mentions(text):
            text = replace(text, named[0].span, random.choice(_peers(named[0].group.dimension, named[0].form)))
    return other_gender(text) if exchange else text


@cache
def _peers(dimension: str, form: str) -> list[str]:
    return [word for group in groups() if group.dimension == dimension for word in group.words(form)]


def _roughened(text: str, asides: Sequence[str], random: Random) -> str:
    if asides and random.random() < 0.12:
        first, second = random.sample([text, random.choice(asides)], 2)
        return first.rstrip(".") + random.choice(_JOINTS) + second
    if random.random() < 0.04 and len(words := text.split()) > 6:
        return " ".join(words[: random.randrange(4, len(words))])
    return text


def telling_words(row: Row) -> list[Span]:
    """The words that carry the label: those within the markers, if there are any, bar function words."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return [
        (start + match.start(), start + match.end())
        for start, end in marked_spans(row.marked_text) or [(0, len(row.text))]
        for match in re.finditer(r"(?<![\w'’])[a-z]{3,}(?![\w'’])", row.text[start:end])
        if match[0] not in ENGLISH_STOP_WORDS
    ]


def _ending(word: str) -> str:
    return next((ending for ending in ("ing", "ed", "ly", "ous", "ss", "s") if word.endswith(ending)), "")
