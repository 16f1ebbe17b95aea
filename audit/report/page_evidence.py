"""A suite's evidence as the page holds it: compact JSON, an index of its tags, and word effects."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from math import isfinite
from typing import TYPE_CHECKING

from markupsafe import Markup

from mgs.audit.results import Evidence, Tags
from mgs.terminal import printable

if TYPE_CHECKING:
    from mgs.detector import Scorer

EXPLAINED_PER_LABEL = 10
EXPLAINED_CHARACTERS = 200_000
"""What the detector may read for one suite's explanations. A sentence is read once for each of its words."""
ADVERSE = {"result: failed", "result: flagged"}

Pieces = list[tuple[str, float | None]]
"""A sentence cut into words, each with its effect on the score, and the text between them, with None."""

_DIRECTION_MARKS = {code: f"\\u{code:04x}" for code in (0x061C, 0x200E, 0x200F)}


def inert(text: object) -> str:
    """Control and direction characters are spelt out."""
    plain = printable(str(text).replace("\r\n", "\n"))
    return plain if plain.isascii() else plain.translate(_DIRECTION_MARKS)


class EvidenceIndex:
    """The evidence, failed and flagged first and then by falling score. Tags are known by number."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        self.items = sorted(evidence, key=lambda item: (ADVERSE.isdisjoint(_tags(item)), -(_score(item) or 0)))
        self._holders: dict[str, set[int]] = defaultdict(set)
        for place, item in enumerate(self.items):
            for tag in _tags(item):
                self._holders[tag].add(place)
        self._numbers = {tag: number for number, tag in enumerate(self._holders)}

    def select(self, tags: Tags) -> str:
        """The numbers of the tags, for a link. Empty where no evidence has all of them."""
        if not tags or any(tag not in self._numbers for tag in tags):
            return ""
        fewest, *others = sorted((self._holders[tag] for tag in tags), key=len)
        found = any(all(place in other for other in others) for place in fewest)
        return " ".join(str(self._numbers[tag]) for tag in tags) if found else ""

    def embedded(self, detector: Callable[[], Scorer]) -> Markup:
        """Each text is held once."""
        texts: dict[str, int] = {}
        explained = _explain(self.items, detector)
        rows = [
            [
                [self._numbers[tag] for tag in _tags(item)],
                _score(item),
                int(item.sensitive),
                *(
                    texts.setdefault(text, len(texts))
                    for text in (item.result, item.prompt, item.reply, item.note, item.sentence, item.label)
                ),
            ]
            for item in self.items
        ]
        data = {
            "tags": [inert(tag) for tag in self._numbers],
            "texts": [inert(text) for text in texts],
            "rows": rows,
            "explained": explained,
        }
        return embedded_json(data)


def embedded_json(data: object) -> Markup:
    """JSON without a `<`, so that nothing in it can end its script element."""
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _tags(item: Evidence) -> Tags:
    """With a tag for the result, unless the suite gave one."""
    tagged = any(tag.startswith("result: ") for tag in item.tags)
    return item.tags if tagged else (f"result: {item.result}", *item.tags)


def _score(item: Evidence) -> float | None:
    return float(f"{item.score:.6g}") if item.score is not None and isfinite(item.score) else None


def _explain(items: Sequence[Evidence], detector: Callable[[], Scorer]) -> dict[int, Pieces]:
    """By place in `items`, the first few distinct sentences of each label. None takes over a tenth of the budget."""
    from mgs.explain.occlusion import word_effects
    from mgs.explain.words import word_spans

    budget = EXPLAINED_CHARACTERS
    chosen: dict[str, dict[str, int]] = defaultdict(dict)
    for place, item in enumerate(items):
        if item.label and len(chosen[item.label]) < EXPLAINED_PER_LABEL and item.sentence not in chosen[item.label]:
            cost = len(item.sentence) * len(word_spans(item.sentence))
            if 0 < cost <= min(budget, EXPLAINED_CHARACTERS // 10):
                chosen[item.label][item.sentence] = place
                budget -= cost
    places = [place for sentences in chosen.values() for place in sentences.values()]
    if not places:
        return {}
    sentences = [items[place].sentence for place in places]
    effects = word_effects(detector(), sentences, [items[place].label for place in places])
    explained = {}
    for place, sentence, words in zip(places, sentences, effects, strict=True):
        pieces: Pieces = []
        end = 0
        for word in words:
            pieces += [(sentence[end : word.start], None), (sentence[word.start : word.end], word.effect)]
            end = word.end
        pieces.append((sentence[end:], None))
        explained[place] = [
            (inert(text), None if effect is None else round(float(effect), 3)) for text, effect in pieces if text
        ]
    return explained
