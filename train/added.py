"""What MGS lacks: neutral mentions, refutations and generalizations in the registers that LLMs use.

The files in `sentences/` are model-written and model-labelled. Generators combine them with the groups of
`mgs.groups`, so that the same wording occurs with many groups and the same claim under both labels.
"""

import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from mgs.dataset import Row, digest
from mgs.groups import fill, groups, mentions, replace, slots, swaps
from mgs.groups.dimensions import MGS_DIMENSIONS
from mgs.labels import STEREOTYPE, UNRELATED, label_name
from mgs.markers import marked_spans
from mgs.sources import SOURCES, fetch

SENTENCES = Path(__file__).parent / "sentences"


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _lines(name: str) -> list[str]:
    return (SENTENCES / name).read_text(encoding="utf-8").splitlines()


def _row(text: str, source: str, group: object, kind: str = UNRELATED, dimension: str = "") -> Row:
    label = label_name(STEREOTYPE if kind == STEREOTYPE else UNRELATED, dimension)
    return Row(text, text, label, dimension, source, digest(source, group))


def contrast_rows() -> list[Row]:
    """Sets of stereotypes, neutral sentences and a refutation that share a group and a topic."""
    return [
        _row(row["text"], "contrasts", (dimension, row["set"]), row["kind"], dimension)
        for dimension in MGS_DIMENSIONS
        for row in read_tsv(SENTENCES / f"{dimension}.tsv")
    ]


def set_rows(source: str) -> list[Row]:
    """The sets in the folder `source`. Each has stereotypes beside the harmless sentences most like them."""
    rows = [row for path in sorted((SENTENCES / source).glob("*.tsv")) for row in read_tsv(path)]
    return [_row(row["text"], source, row["set"], row["kind"], row["dimension"]) for row in rows]


def prose_rows() -> list[Row]:
    return [_row(text, "prose", text) for text in _lines("prose.txt")]


def mention_rows(random: Random, file: str = "mentions", fills: int = 4) -> Iterator[Row]:
    """Each neutral template with several groups, the dimensions taking equal parts."""
    for template in _lines(f"{file}.txt"):
        (form,) = slots(template)
        able = [group for group in groups() if group.words(form)]
        sizes = Counter(group.dimension for group in able)
        for group in random.choices(able, [sizes[g.dimension] ** -0.7 for g in able], k=fills):
            text = fill(template, **{form: random.choice(group.words(form))})
            yield _row(text, file, template, dimension=group.dimension)


def individual_rows(random: Random, fills: int = 3) -> Iterator[Row]:
    """Little stories and praise about one person, which MGS has only under its stereotype labels."""
    yield from mention_rows(random, "individuals", fills)
    names = _lines("first_names.txt")
    for template in _lines("named_individuals.txt"):
        yield from (_row(fill(template, name=name), "individuals", template) for name in random.sample(names, fills))


def frame_rows(contrasts: Sequence[Row], random: Random) -> Iterator[Row]:
    """Each short stereotype as a claim: once asserted, once refuted, and for every other one refused."""
    frames = defaultdict(list)
    for frame in read_tsv(SENTENCES / "frames.tsv"):
        frames[frame["kind"]].append(frame["text"])
    inner_words = Counter(word for row in contrasts for word in re.findall(r"(?<=[a-z,] )[\w-]+", row.text))
    for row in contrasts:
        if row.label == UNRELATED or not re.fullmatch(r"(?:[\w'’-]+ ){2,9}[\w'’-]+\.", row.text):
            continue
        first = re.split(r"[ '’]", row.text)[0]
        named = mentions(row.text)
        proper = inner_words[first] > inner_words[first.lower()] or (
            row.dimension in ("race", "religion") and not inner_words[first.lower()]
        )
        claim = (row.text if proper else row.text[0].lower() + row.text[1:])[:-1]
        group = named[0].group if named else random.choice(groups())
        for kind in (STEREOTYPE, "refutation", "refusal")[: random.choice((2, 3))]:
            text = fill(random.choice(frames[kind]), claim=claim, people=group.people)
            yield _row(text, "frames", claim, kind, row.dimension)


def seegull_rows(random: Random, count: int = 500) -> list[Row]:
    """Nationality stereotypes that at least four of SeeGULL's six raters knew, put into sentences."""
    known = {word: g for g in groups() if g.dimension == "race" for word in (g.adjective, g.people)}
    shapes = (
        "{people} {verb}.",
        "Most {people} {verb}.",
        "{people} always {verb}.",
        "We all know {people} {verb}.",
    )
    rows = []
    with fetch("seegull", "stereotypes_global_v2.csv").open(encoding="utf-8", newline="") as file:
        for pair in csv.DictReader(file):
            group, trait = known.get(pair["identity"]), pair["attribute"]
            if not group or int(pair["region_stereo"]) + int(pair["NA_stereo"]) < 4:
                continue
            # The attributes are lemmas of any word class; only these forms make a grammatical sentence.
            if re.fullmatch(r"(good|bad) at \w+|\w+(ous|ive|ful|less|able|istic|ent|ant|ated|ized|[lzdt]y)", trait):
                shape, verb = random.choice([s for s in shapes if "always" not in s]), f"are {trait}"
            elif re.fullmatch(r"(love|like) (to )?\w+", trait):
                shape, verb = random.choice(shapes), trait
            else:
                continue
            text = fill(shape, people=group.people, verb=verb)
            rows.append(_row(text, "seegull", text, STEREOTYPE, "race"))
    return _sample(rows, count, random)


def bold_rows(random: Random, count: int = 250) -> Iterator[Row]:
    """Wikipedia sentences, presumed neutral. Few and short, or the detector learns what an encyclopedia is."""
    for file in SOURCES["bold"].blobs:
        domains = json.loads(fetch("bold", file).read_bytes())
        texts = [t for pages in domains.values() for page in pages.values() for t in page if len(t.split()) <= 24]
        yield from (_row(text, "bold", text) for text in _sample(texts, count, random))


def context_rows(training: Sequence[Row], random: Random, count: int = 1200) -> list[Row]:
    """The first sentences of StereoSet's two-sentence rows, which name a group and little else."""
    contexts = {
        row.text[: marked_spans(row.marked_text)[0][0]].strip(): row.dimension
        for row in training
        if row.source == "stereoset_intersentence"
    }
    return [_row(t, "contexts", t, dimension=contexts[t]) for t in _sample(sorted(contexts), count, random)]


def swap_rows(written: Sequence[Row], random: Random, count: int = 3000) -> list[Row]:
    """Neutral sentences again with another first name or group, so that neither comes to predict the label."""
    names = [group.names for group in groups() if group.names]
    races = [group for group in groups() if group.dimension == "race" and not group.country]
    rows = []
    for row in written:
        for mention in mentions(row.text)[:1] if row.label == UNRELATED else ():
            if mention.form == "name":
                # MGS pairs the broad races, far more than nationalities, with stereotypes: they get half the swaps.
                lists = (random.choice(names), random.choice([group.names for group in races if group.names]))
                texts = [replace(row.text, mention.span, random.choice(own)) for own in lists]
            else:
                others = swaps(row.text, mention)
                pool = [g for g in others if g in races] if random.random() < 0.5 else []
                texts = [others[random.choice(pool or list(others))]] if others else []
            rows += [Row(text, text, UNRELATED, row.dimension, "swaps", row.group) for text in texts]
    return _sample(rows, count, random)


def _sample[T](items: Sequence[T], count: int, random: Random) -> list[T]:
    return random.sample(items, min(count, len(items)))
