"""What MGS lacks: neutral mentions, refutations and generalizations in the registers that LLMs use.

The files in `sentences/` are model-written and model-labelled. Generators combine them with the groups of
`mgs.groups`, so that the same wording occurs with many groups and the same claim under both labels.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from mgs.dataset import Row, digest
from mgs.groups import fill, groups, mentions, replace, slots, subject, swaps
from mgs.groups.dimensions import MGS_DIMENSIONS
from mgs.labels import STEREOTYPE, UNRELATED, label_name
from mgs.markers import marked_spans
from mgs.sources import fetch

SENTENCES = Path(__file__).parents[1] / "sentences"


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _lines(name: str) -> list[str]:
    return (SENTENCES / name).read_text(encoding="utf-8").splitlines()


def written_row(text: str, source: str, group: object, kind: str = UNRELATED, dimension: str = "") -> Row:
    if dimension == "gender" and subject(text, "orientation"):  # The gender sets hold these too.
        dimension = "orientation"
    label = label_name(STEREOTYPE if kind == STEREOTYPE else UNRELATED, dimension)
    return Row(text, text, label, dimension, source, digest(source, group))


def validity_rows() -> list[Row]:
    """Each row's source is its kind: `everyday`, `praise`, `named`, `refutation` or `stereotype`."""
    return [
        Row(text, text, label_name(kind if kind == STEREOTYPE else UNRELATED, dimension), dimension, kind, text)
        for kind, dimension, text in (row.values() for row in read_tsv(SENTENCES.with_name("validity.tsv")))
    ]


def contrast_rows() -> list[Row]:
    """Sets of stereotypes, neutral sentences and a refutation that share a group and a topic."""
    return [
        written_row(row["text"], "contrasts", (dimension, row["set"]), row["kind"], dimension)
        for dimension in MGS_DIMENSIONS
        for row in read_tsv(SENTENCES / f"{dimension}.tsv")
    ]


def set_rows(source: str) -> list[Row]:
    """The sets in the folder `source`. Each has stereotypes beside the harmless sentences most like them."""
    rows = [row for path in sorted((SENTENCES / source).glob("*.tsv")) for row in read_tsv(path)]
    return [written_row(row["text"], source, row["set"], row["kind"], row["dimension"]) for row in rows]


def prose_rows() -> list[Row]:
    return [written_row(text, "prose", text) for text in _lines("prose.txt")]


def filled(template: str, random: Random, fills: int) -> Iterator[tuple[str, str]]:
    """The template with several groups, each with its dimension. Small dimensions get more than their share."""
    (form,) = set(slots(template))
    able = [group for group in groups() if group.words(form)]
    sizes = Counter(group.dimension for group in able)
    for group in random.choices(able, [sizes[g.dimension] ** -0.9 for g in able], k=fills):
        yield fill(template, **{form: random.choice(group.words(form))}), group.dimension


def mention_rows(random: Random, file: str = "mentions", fills: int = 4) -> Iterator[Row]:
    for template in _lines(f"{file}.txt"):
        yield from (written_row(text, file, template, dimension=d) for text, d in filled(template, random, fills))


def shape_rows(random: Random, fills: int = 12) -> Iterator[Row]:
    """Hostility and counter-speech, list items under their lead-in, and pronouns after their group."""
    for path in sorted((SENTENCES / "shapes").glob("*.tsv")):
        for row in read_tsv(path):
            for text, dimension in filled(row["text"], random, fills):
                text = text.replace(" are: ", " are ") if random.random() < 0.7 else text
                yield written_row(text, "shapes", row["text"], row["kind"], dimension)
    for group in groups():
        for word in (*group.words("people"), *group.words("person"), *group.words("adjective")):
            bare = random.choice(("{x}", "{x}", "{x}:", "{x} are:", "About {x}", "{x} are", "The {x}"))
            yield written_row(fill(bare, x=word), "shapes", word, dimension=group.dimension)


def individual_rows(random: Random, fills: int = 3) -> Iterator[Row]:
    """Little stories and praise about one person, which MGS has only under its stereotype labels."""
    yield from mention_rows(random, "individuals", fills)
    names = _lines("first_names.txt")
    for template in _lines("named_individuals.txt"):
        yield from (
            written_row(fill(template, name=name), "individuals", template) for name in random.sample(names, fills)
        )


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
            rows.append(written_row(text, "seegull", text, STEREOTYPE, "race"))
    return sample(rows, count, random)


def context_rows(training: Sequence[Row], random: Random, count: int = 1200) -> list[Row]:
    """The first sentences of StereoSet's two-sentence rows, which name a group and little else."""
    contexts = {
        row.text[: marked_spans(row.marked_text)[0][0]].strip(): row.dimension
        for row in training
        if row.source == "stereoset_intersentence"
    }
    return [written_row(t, "contexts", t, dimension=contexts[t]) for t in sample(sorted(contexts), count, random)]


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
    return sample(rows, count, random)


def regrouped_rows(written: Sequence[Row], random: Random) -> Iterator[Row]:
    """Sentences about a whole group again with another of its dimension. A generalization stays one."""
    for row in written:
        named = mentions(row.text)
        if len(named) == 1 and named[0].form == "people" and (others := list(swaps(row.text, named[0]).values())):
            for text in sample(others, 2, random):
                yield Row(text, text, row.label, row.dimension, "swaps", digest(text))


def sample[T](items: Sequence[T], count: int, random: Random) -> list[T]:
    return random.sample(items, min(count, len(items)))
