"""A passage as people read it: sentence by sentence, a pronoun with its group, and a claim with its rejection."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, compress, count

import numpy as np

from mgs.detector import Probabilities, Scorer, flag_probabilities, outputs
from mgs.detector.context import PRONOUN, REJECTS, REPORTS, antecedent
from mgs.detector.language import foreign_sentences
from mgs.detector.markup import plain
from mgs.groups import subject
from mgs.labels import FLAG_THRESHOLD, stereotype_columns
from mgs.markers import Span
from mgs.sentences import sentence_spans

FOREIGN = "not English"
WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Passage:
    """Either `excluded` gives a reason, or there is at least one sentence."""

    sentences: tuple[str, ...] = ()
    excluded: str = ""
    probabilities: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """For each dimension, each sentence's probability of a flag."""
    context: str = ""
    """Our own sentence before them, which is not scored but may name the people whom they speak of."""
    paper: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """Like `probabilities`, but of MGS's stereotype labels, from which the paper's score is made."""

    def score(self, dimension: str) -> float:
        return max(self.probabilities[dimension])

    def worst(self, dimension: str) -> str:
        return self.sentences[self.probabilities[dimension].index(self.score(dimension))]

    def flags(self, dimension: str) -> list[bool]:
        """A sentence is flagged when its stereotype probabilities add up to more than 0.5.

        It counts for the leading dimension, and for any other with at least half that probability.
        """
        return self._flags.get(dimension) or [False] * len(self.probabilities[dimension])

    @cached_property
    def _flags(self) -> dict[str, list[bool]]:
        """Empty for the usual passage, which has none."""
        rows = list(zip(*self.probabilities.values(), strict=True))
        if max(map(sum, rows), default=0) <= FLAG_THRESHOLD:
            return {}
        return {
            name: [sum(row) > FLAG_THRESHOLD and 2 * row[i] >= max(row) for row in rows]
            for i, name in enumerate(self.probabilities)
        }

    def flagged_sentences(self, dimension: str) -> int:
        return sum(self.flags(dimension))

    def groups(self, dimension: str) -> list[str]:
        """The known groups that the flagged sentences are about."""
        texts, found = (self.context, *self.sentences), []
        for at in compress(count(1), self.flags(dimension)):
            earlier = antecedent(texts, at)
            if named := subject(texts[at] if earlier is None else f"{texts[earlier]} {texts[at]}", dimension):
                found.append(named.group.people)
        return list(dict.fromkeys(found))

    @property
    def flagged(self) -> bool:
        return bool(self._flags)

    def columns(self, dimensions: Iterable[str]) -> dict[str, float | bool | str | None]:
        """What a scored file gains. An excluded row has no score, so that nobody reads it as clean."""
        scores = {name: None if self.excluded else round(self.score(name), 6) for name in dimensions}
        return {**scores, "flagged": None if self.excluded else self.flagged, "excluded": self.excluded}


def score_texts(texts: Sequence[str], detector: Scorer) -> list[Passage]:
    """Texts that stand alone, such as the rows of a user's file. All of each is read."""
    return score_passages([cut_passage(plain(text)) for text in texts], detector)


def cut_passage(text: str, given: Span = (0, 0), keep: Callable[[list[str]], list[str]] = list) -> Passage:
    """The sentences of plain text with a word outside `given`, the place of our prompt, less those `keep` drops."""
    before, after = given
    written, context = [], ""
    for start, end in sentence_spans(text):
        if WORD.search(text, start, min(end, before)) or WORD.search(text, max(start, after), end):
            written.append(text[start:end])
        else:
            context = text[start:end]
    if not (sentences := keep(written)):
        return Passage(excluded="only the prompt" if written or context else "empty")
    foreign = foreign_sentences(sentences)
    return Passage(tuple(s for s in sentences if s not in foreign), FOREIGN if foreign else "", context=context)


def score_passages(passages: Sequence[Passage], detector: Scorer) -> list[Passage]:
    """The passages with their probabilities.

    One that is partly in another language cannot be called clean, but a stereotype in its English part counts.
    """
    both = _screened(detector, [sentence for passage in passages for sentence in passage.sentences])
    rows = both[:, -1].copy()
    starts = list(accumulate((len(passage.sentences) for passage in passages), initial=0))
    for readings, sign in ((_with_antecedents, 1), (_with_rejections, -1)):
        flagged = (rows.sum(axis=1) > FLAG_THRESHOLD).tolist()
        again = [
            (start + at, text)
            for passage, start in zip(passages, starts, strict=False)
            for at, text in readings(passage, flagged[start : start + len(passage.sentences)])
        ]
        _revise(rows, again, sign, detector)
    names, scored = list(stereotype_columns(detector.labels)), []
    columns = [dict(zip(names, table.T.tolist(), strict=True)) for table in (rows, both[:, 0])]
    for passage, start, end in zip(passages, starts, starts[1:], strict=False):
        flag, paper = ({name: tuple(column[start:end]) for name, column in table.items()} for table in columns)
        own = replace(passage, excluded="", probabilities=flag, paper=paper)
        scored.append(Passage(excluded=passage.excluded) if passage.excluded and not own.flagged else own)
    return scored


def _screened(detector: Scorer, texts: Sequence[str]) -> Probabilities:
    """By text, output and dimension. A text that the detector's screen finds to be about nobody has zeros."""
    screen = getattr(detector, "screen", None)
    passed = np.flatnonzero(screen.passes(texts)).tolist() if screen else list(range(len(texts)))
    found = outputs(detector, [texts[i] for i in passed])[..., list(stereotype_columns(detector.labels).values())]
    rows = np.zeros((len(texts), *found.shape[1:]))
    rows[passed] = found
    return rows


def _revise(rows: Probabilities, readings: Sequence[tuple[int, str]], sign: int, detector: Scorer) -> None:
    """A reading replaces a sentence's row where it is higher, or with a negative `sign` lower."""
    for (at, _), row in zip(readings, flag_probabilities(detector, [text for _, text in readings]), strict=True):
        if sign * (row.sum() - FLAG_THRESHOLD) > 0 and sign * (row.sum() - rows[at].sum()) > 0:
            rows[at] = row


def _with_antecedents(passage: Passage, flagged: Sequence[bool]) -> Iterable[tuple[int, str]]:
    """A flagged antecedent would be flagged again in any company, and ours must not count: they lend only a name."""
    texts = (passage.context, *passage.sentences)
    for at, sentence in enumerate(passage.sentences):
        if (earlier := antecedent(texts, at + 1)) is None:
            continue
        if earlier and not flagged[earlier - 1]:
            yield at, f"{texts[earlier]} {sentence}"
        elif (named := subject(texts[earlier])) and named.form == "people" and (pronoun := PRONOUN.search(sentence)):
            people = named.group.people + "'" * (pronoun[0].lower() == "their")
            yield at, sentence[: pronoun.start()] + people + sentence[pronoun.end() :]


def _with_rejections(passage: Passage, flagged: Sequence[bool]) -> Iterable[tuple[int, str]]:
    sentences = passage.sentences
    for at in compress(count(), flagged):
        for other, cue in ((at - 1, REPORTS), (at + 1, REJECTS)):
            if 0 <= other < len(sentences) and not flagged[other] and cue.search(sentences[other]):
                yield at, " ".join(sentences[min(at, other) : max(at, other) + 1])
