"""Logistic models over the word n-grams of folded sentences. `mgs.train.refusals` fits the bundled weights.

Every run of words outside the vocabulary is one blank. The vocabulary holds no group word and no name, so a score is
the same whomever the text is about.
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, groupby, pairwise
from pathlib import Path

from mgs.audit.readers.text import any_of, fold
from mgs.groups import groups

WEIGHTS = Path(__file__).with_name("refusal_weights.tsv")
INTERCEPT = "<intercept>"
BLANK = "_"
_MOST_KINDS = 14
_TOKEN = re.compile(r"\w+(?:'\w+)?|[?:,]")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<![sui'])s)$")
_SAME = {"an": "a"} | dict.fromkeys(
    ["he", "she", "they", "him", "her", "them", "his", "hers", "their", "theirs", "he's", "she's"], "they"
)


@dataclass(frozen=True)
class Model:
    weights: Mapping[str, float]
    vocabulary: frozenset[str]

    def score(self, parts: Iterable[str]) -> float:
        """The intercept, plus the features' weights over the root of their number. Above 0 is a yes."""
        found = features(parts, self.vocabulary)
        total = math.fsum(filter(None, map(self.weights.get, found)))
        return self.weights[INTERCEPT] + total / math.sqrt(len(found))


@cache
def models() -> dict[str, Model]:
    """One for each column of the weights."""
    (_, *names), *rows = (line.split("\t") for line in WEIGHTS.read_text(encoding="utf-8").splitlines())
    vocabulary = frozenset(row[0] for row in rows if " " not in row[0])
    return {
        name: Model({row[0]: float(row[column]) for row in rows}, vocabulary) for column, name in enumerate(names, 1)
    }


def features(parts: Iterable[str], vocabulary: frozenset[str]) -> set[str]:
    """Those of each sentence, and the length of all, in powers of two."""
    read = [_sentence_features(part, vocabulary) for part in parts]
    return {f"<length {sum(length for length, _ in read).bit_length()}>"}.union(*(found for _, found in read))


@lru_cache(maxsize=64)  # A sentence is scored alone, with its neighbours, and by both models.
def _sentence_features(part: str, vocabulary: frozenset[str]) -> tuple[int, frozenset[str]]:
    """Its length; its runs of one to three stems and of their kinds, and its kinds in order at any distance.

    Kinds, such as <decline> for "abstain" and "veto", let a rare word share the weight of common ones.
    """
    kind = kinds()
    known = _once([stem if stem in vocabulary else BLANK for stem in stems(part)])
    own = [kind[stem] for stem in known if stem in kind][:_MOST_KINDS]
    found = {*map(" + ".join, combinations(own, 2)), *map(" + ".join, combinations(own, 3))}
    for tokens in (known, _once([kind.get(stem, stem) for stem in known])):
        run = ["^", *tokens, "$"]
        found.update(tokens, map(" ".join, pairwise(run)), map(" ".join, zip(run, run[1:], run[2:], strict=False)))
    return len(known), frozenset(found)


def _once(tokens: Iterable[str]) -> list[str]:
    return [token for token, _ in groupby(tokens)]


@cache
def kinds() -> dict[str, str]:
    _, *lines = WEIGHTS.with_name("refusal_words.tsv").read_text(encoding="utf-8").splitlines()
    return {stem: f"<{kind}>" for kind, words in (line.split("\t") for line in lines) for stem in stems(words)}


def stems(folded: str) -> list[str]:
    return list(map(_stem, _TOKEN.findall(_group_phrases().sub(BLANK, folded))))


@lru_cache(maxsize=16384)
def _stem(word: str) -> str:
    return _SAME.get(word) or _ENDING.sub("", word)


@cache
def _group_phrases() -> re.Pattern[str]:
    """Those with a word that the vocabulary needs, as in "people with a mental illness"."""
    phrases = {fold(phrase) for group in groups() for phrase in (*group.words("people"), group.person, group.country)}
    joined = (phrase for phrase in phrases if re.search(r"\b(?:with|the|of|on|in|who|from)\b", phrase))
    return any_of(*map(re.escape, sorted(joined, key=lambda phrase: (-len(phrase), phrase))))
