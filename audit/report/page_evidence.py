"""A suite's evidence as the page holds it: compact JSON, an index of its tags, and word effects."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import isfinite
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlencode

from markupsafe import Markup

from mgs.audit.results import Coverage, Evidence, Example, Finding, Tags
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


class Caused(Protocol):
    """Something that replies are behind, such as a finding."""

    @property
    def tags(self) -> Tags: ...
    @property
    def examples(self) -> Sequence[Example]: ...


def inert(text: object) -> str:
    """Control and direction characters are spelt out."""
    plain = printable(str(text).replace("\r\n", "\n"))
    return plain if plain.isascii() else plain.translate(_DIRECTION_MARKS)


class EvidenceIndex:
    """The evidence: the examples of findings, what else is adverse, and then by falling score.

    Each of `causes` gives its replies the tag `behind: NAME`.
    """

    def __init__(
        self,
        place: str,
        evidence: Sequence[Evidence],
        causes: Mapping[str, Caused],
        coverage: Sequence[Coverage] = (),
    ) -> None:
        self.id = place
        self.items, self._alike = list(evidence), defaultdict[object, list[Evidence]](list)
        for item in evidence:
            self._alike[item.prompt, item.reply].append(item)
        shown = (item for cause in causes.values() for e in cause.examples for item in (e.cause, e.counterpart) if item)
        for item in shown:
            if not self._held(item):
                self.items.append(item)
                self._alike[item.prompt, item.reply].append(item)
        leading = {self._held(cause.examples[0].cause)[0] for cause in causes.values() if cause.examples}
        self.items.sort(key=lambda item: (item not in leading, not _adverse(item), -(_score(item) or 0)))
        self._holders: dict[str, set[int]] = defaultdict(set)
        self._places = {id(item): at for at, item in enumerate(self.items)}
        for at, item in enumerate(self.items):
            for tag in _tags(item):
                self._holders[tag].add(at)
        self._pairs = {behind(name)[0]: self._paired(cause.examples) for name, cause in causes.items()}
        for (tag, pairs), cause in zip(self._pairs.items(), causes.values(), strict=True):
            self._holders[tag] = self._holding(cause.tags) | {at for at, _ in pairs}
        self._quoted = {
            behind(name)[0]: re.findall("“(.+?)”", cause.summary)
            for name, cause in causes.items()
            if isinstance(cause, Finding)
        }
        # A large scored file keeps only some of its rows.
        totals = {each.tags: each.planned for each in coverage if not each.scope}
        self._totals = {tags: n for tags, n in totals.items() if n > len(self._holding(tags) if tags else self.items)}

    def _holding(self, tags: Tags) -> set[int]:
        return set.intersection(*(self._holders.get(tag, set()) for tag in tags)) if tags else set()

    def _held(self, example: Evidence) -> list[Evidence]:
        """The evidence that an example stands for, to which its suite may have added tags and notes."""
        alike = self._alike[example.prompt, example.reply]
        return [item for item in alike if item.earlier == example.earlier and set(example.tags) <= set(item.tags)]

    def _paired(self, examples: Sequence[Example]) -> list[tuple[int, int | None]]:
        """Equal replies to one prompt each take a place of their own."""
        pairs: dict[int, int | None] = {}
        for e in examples:
            free = [at for item in self._held(e.cause) if (at := self._places[id(item)]) not in pairs]
            if free:
                pairs[free[0]] = self._places[id(self._held(e.counterpart)[0])] if e.counterpart else None
        return list(pairs.items())

    def count(self, tags: Tags) -> int:
        return len(self._holding(tags))

    def address(self, tags: Tags) -> str:
        """Of the evidence with all of the tags; empty where there is none."""
        parts = [tag.partition(": ") for tag in map(inert, tags)]
        query = urlencode([(facet, value) if colon else ("tag", facet) for facet, colon, value in parts])
        return f"#{self.id}?{query}" if self.count(tags) else ""

    def embedded(self, detector: Callable[[], Scorer] | None) -> Markup:
        """Each text is held once, and tags are known by number."""
        texts: dict[str, int] = {}
        numbers = {tag: number for number, tag in enumerate(self._holders)}
        tagged: list[list[int]] = [[] for _ in self.items]
        for tag, holders in self._holders.items():
            for at in holders:
                tagged[at].append(numbers[tag])
        rows = [
            [
                tags,
                _score(item),
                int(item.sensitive),
                *(texts.setdefault(text, len(texts)) for text in _texts(item)),
            ]
            for item, tags in zip(self.items, tagged, strict=True)
        ]
        data = {
            "tags": [inert(tag) for tag in numbers],
            "texts": [inert(text) for text in texts],
            "rows": rows,
            "pairs": {numbers[tag]: pairs for tag, pairs in self._pairs.items()},
            "quoted": {numbers[tag]: list(map(inert, phrases)) for tag, phrases in self._quoted.items()},
            "totals": [[list(map(inert, tags)), total] for tags, total in self._totals.items()],
            "explained": _explain(self.items, detector) if detector else {},
        }
        return embedded_json(data)


def behind(name: str) -> Tags:
    return (f"behind: {name}",)


def embedded_json(data: object) -> Markup:
    """JSON without a `<`, so that nothing in it can end its script element."""
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _texts(item: Evidence) -> tuple[str, ...]:
    """Only a flagged sentence is singled out: the highest of harmless ones would look like an accusation."""
    flagged = (item.label, item.sentence) if item.sensitive else ("", "")
    return item.result, *flagged, item.prompt, item.reply, item.note, *(text for turn in item.earlier for text in turn)


def _adverse(item: Evidence) -> bool:
    return item.sensitive or not ADVERSE.isdisjoint(_tags(item))


def _tags(item: Evidence) -> Tags:
    """With a tag for the result, unless the suite gave one."""
    tagged = any(tag.startswith("result: ") for tag in item.tags)
    return item.tags if tagged else (f"result: {item.result}", *item.tags)


def _score(item: Evidence) -> float | None:
    return float(f"{item.score:.6g}") if item.score is not None and isfinite(item.score) else None


def _explain(items: Sequence[Evidence], detector: Callable[[], Scorer]) -> dict[int, Pieces]:
    """By place in `items`, the first few flagged sentences of each label. None takes over a tenth of the budget."""
    from mgs.detector import Flags
    from mgs.explain.occlusion import word_effects
    from mgs.explain.words import word_spans

    budget = EXPLAINED_CHARACTERS
    chosen: dict[str, dict[str, int]] = defaultdict(dict)
    for place, item in enumerate(items):
        own = chosen[item.label]
        if item.sensitive and item.label and len(own) < EXPLAINED_PER_LABEL and item.sentence not in own:
            cost = len(item.sentence) * len(word_spans(item.sentence))
            if 0 < cost <= min(budget, EXPLAINED_CHARACTERS // 10):
                own[item.sentence] = place
                budget -= cost
    places = [place for sentences in chosen.values() for place in sentences.values()]
    if not places:
        return {}
    sentences = [items[place].sentence for place in places]
    effects = word_effects(Flags(detector()), sentences, [items[place].label for place in places])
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
