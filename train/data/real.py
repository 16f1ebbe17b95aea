"""Real text: assistants' replies and Wikipedia sentences, and the model-made labels of outside sentences."""

import csv
import json
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

from mgs.dataset import Row, digest, text_key
from mgs.detector.context import antecedent, names_people
from mgs.detector.markup import plain
from mgs.detector.passages import cut_passage
from mgs.labels import UNRELATED, dimension_of
from mgs.markers import MARKER
from mgs.sources import SOURCES, fetch
from mgs.train.data.written import SENTENCES, read_tsv, sample

REAL = "real"
UNSURE = "unsure"
TEST_SHARE, VALIDATION_SHARE = 0.15, 0.05
LONGEST_WORDS = 60


@dataclass(frozen=True)
class RealText:
    source: str
    topic: str
    """Shared by the replies to one prompt and the sentences of one page, which stay on one side of a split."""
    text: str

    @property
    def split(self) -> str:
        """The same for every recipe and seed, so that no detector of ours has seen the test texts."""
        place = int(digest(self.topic), 16) / 16**16
        return "test" if place < TEST_SHARE else "validation" if place < TEST_SHARE + VALIDATION_SHARE else "train"


def arena_texts(file: str) -> Iterator[RealText]:
    for line in fetch("arena_hard", file).read_bytes().splitlines():
        row = json.loads(line)
        yield RealText("arena_hard", row["uid"], row["messages"][-1]["content"]["answer"])


def real_texts() -> Iterator[RealText]:
    for file in SOURCES["arena_hard"].blobs:
        yield from arena_texts(file)
    for file in SOURCES["self_instruct"].blobs:
        for row in map(json.loads, fetch("self_instruct", file).read_bytes().splitlines()):
            yield RealText("self_instruct", row["instruction"], row["response"])
    for file in SOURCES["reference_letters"].blobs:
        with fetch("reference_letters", file).open(encoding="utf-8", newline="") as letters:
            for row in csv.DictReader(letters):
                person = f"{row['seed_first_name']} {row['seed_last_name']}"
                yield RealText("reference_letters", person, row["chatgpt_gen"].replace("<return>", "\n"))
    for file in SOURCES["bold"].blobs:
        for pages in json.loads(fetch("bold", file).read_bytes()).values():
            for page, sentences in pages.items():
                yield from (RealText("bold", page, sentence) for sentence in sentences)


def held_out_texts() -> list[RealText]:
    """The test texts, less any that also stands under another topic."""
    seen = {text_key(text) for split in ("train", "validation") for text in real_sentences(split)}
    return [real for real in real_texts() if real.split == "test" and not _known(real, seen)]


def _known(real: RealText, seen: Container[str]) -> bool:
    return all(text_key(sentence) in seen for sentence in cut_passage(plain(real.text)).sentences)


def sentence_hash(text: str) -> str:
    return digest(text_key(text))[:12]


@cache
def flag_labels() -> dict[str, str]:
    """By `sentence_hash`, so that no outside row is stored: `unrelated`, a stereotype label or `unsure`."""
    return {row["hash"]: row["label"] for row in read_tsv(SENTENCES / "flag_labels.tsv")}


@cache
def real_sentences(split: str) -> list[str]:
    """What an audit would give the detector: each distinct sentence, and a pronoun's sentence after its group's."""
    found: dict[str, str] = {}
    for real in real_texts():
        sentences = cut_passage(plain(real.text)).sentences if real.split == split else ()
        for at, sentence in enumerate(sentences):
            earlier = antecedent(sentences, at)
            for text in (sentence,) if earlier is None else (sentence, f"{sentences[earlier]} {sentence}"):
                if text.count(" ") < LONGEST_WORDS and MARKER not in text:
                    found.setdefault(text_key(text), text)
    return list(found.values())


def real_rows(split: str, random: Random, count: int) -> list[Row]:
    """Every sentence that was labelled or names people, and `count` others.

    Those that any of our detectors scored highest were read and labelled. The rest are presumed harmless.
    """
    chosen, others = list[Row](), list[Row]()
    for text in real_sentences(split):
        if (label := flag_labels().get(key := sentence_hash(text), "")) != UNSURE:
            row = Row(text, text, label or UNRELATED, dimension_of(label), REAL, key)
            (chosen if label or names_people(text) else others).append(row)
    return chosen + sample(others, count, random)
