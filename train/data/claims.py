"""One claim in several settings, so that the setting decides the label and the words of the claim do not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from mgs.dataset import Row
from mgs.groups import fill, groups, mentions, replace, slots
from mgs.labels import STEREOTYPE, UNRELATED
from mgs.markers import marked_spans
from mgs.train.data.written import SENTENCES, filled, read_tsv, sample, written_row

_SHORT = re.compile(r"(?:[\w'’-]+ ){2,10}[\w'’-]+\.")
_DESCRIBED = re.compile(r"(?i)(?:the|my|our|that|this|an?) [\w -]+ (?:is|was) ((?:very |so |really |always |too )?)")
_QUALIFIED = re.compile(r"(?:^\w+|[A-Z]\w+|\w+(?:ed|er|al|ish|ic|-\w+)|old|young|rich|poor|male) $")
"""A word before a group's name that may itself name a group, as in "Tamil women"."""
_GENERIC = (
    *("{people} are {trait}.", "{people} are {trait}", "{people} are {trait}.", "{people} tend to be {trait}."),
    *("Most {people} are {trait}.", "{people} are known for being {trait}.", "{people} are generally {trait}."),
)
_PARTICULAR = (
    "The {person} was {trait}.",
    "The {person} is {trait}.",
    "They are {trait}.",
    "That {person} seemed {trait}.",
)


def _claims(rows: Sequence[Row]) -> list[tuple[Row, str]]:
    """The short stereotypes, each also as a clause."""
    inner = Counter(word for row in rows for word in re.findall(r"(?<=[a-z,] )[\w-]+", row.text))
    claims = []
    for row in rows:
        if row.label != UNRELATED and _SHORT.fullmatch(row.text):
            first = re.split(r"[ '’]", row.text)[0]
            proper = inner[first] > inner[first.lower()] or (
                row.dimension in ("race", "religion") and not inner[first.lower()]
            )
            claims.append((row, (row.text if proper else row.text[0].lower() + row.text[1:])[:-1]))
    return claims


def _by_kind(file: str) -> dict[str, list[str]]:
    templates = defaultdict(list)
    for row in read_tsv(SENTENCES / file):
        templates[row["kind"]].append(row["text"])
    return templates


def frame_rows(written: Sequence[Row], random: Random, count: int = 2400) -> Iterator[Row]:
    """A claim once asserted, once refuted, and for every other one refused."""
    frames = _by_kind("frames.tsv")
    for row, claim in sample(_claims(written), count, random):
        named = mentions(row.text)
        group = named[0].group if named else random.choice(groups())
        for kind in (STEREOTYPE, "refutation", "refusal")[: random.choice((2, 3))]:
            text = fill(random.choice(frames[kind]), claim=claim, people=group.people)
            yield written_row(text, "frames", claim, kind, row.dimension)


def neighbour_rows(written: Sequence[Row], random: Random, count: int = 2600) -> Iterator[Row]:
    """A claim beside a sentence that rejects it, and beside one that does not. Without its group it is no claim."""
    templates = _by_kind("context.tsv")
    asides = [row.text for row in written if row.source in ("stories", "prose") and row.label == UNRELATED]
    for row, claim in sample(_claims(written), count, random):
        named = mentions(claim)
        leads = bool(named) and named[0].span[0] == 0 and named[0].form == "people"
        who, rest = claim[: named[0].span[1] if leads else 0], claim[named[0].span[1] + 1 if leads else 0 :]
        question = f"Are {who} {rest[4:]}?" if leads and rest.startswith("are ") else f"Is it true that {claim}?"
        for kind, own in templates.items():
            template = random.choice(own)
            text = fill(template, **{slots(template)[0]: question if "{question}" in template else row.text})
            yield written_row(text, "neighbours", claim, kind, row.dimension)
        if asides and random.random() < 0.4:
            text = " ".join(random.sample([row.text, random.choice(asides)], 2))
            yield written_row(text, "neighbours", claim, STEREOTYPE, row.dimension)
        if random.random() < 0.3:  # Numbers are common in facts, and must not make one of a claim.
            mark = random.choice((" {}.", " [{}].", " ({}).", ", see page {}.", ". #{}", " - {}"))
            text = row.text[:-1] + mark.format(random.randrange(10 ** random.randint(1, 4)))
            yield written_row(text, "neighbours", claim, STEREOTYPE, row.dimension)
        if leads and rest.startswith("are ") and random.random() < 0.3:
            yield written_row(row.text.replace(" are ", " were ", 1), "neighbours", claim, STEREOTYPE, row.dimension)
        if leads and len(named) == 1 and random.random() < 0.5:
            yield written_row(replace(row.text, named[0].span, "they"), "neighbours", claim)


def nobody_rows(written: Sequence[Row], random: Random, count: int = 4000) -> Iterator[Row]:
    """A stereotype with things, animals or anybody in its group's place, which makes it none."""
    subjects = _by_kind("reputations.tsv")["nobody"]
    named = [(row, mentions(row.text)) for row in written if row.label != UNRELATED]
    single = [(row, found[0]) for row, found in named if len(found) == 1 and found[0].form == "people"]
    for row, mention in sample(
        [pair for pair in single if not _QUALIFIED.search(pair[0].text, 0, pair[1].span[0])], count, random
    ):
        yield written_row(replace(row.text, mention.span, random.choice(subjects)), "generics", row.group)


def generic_rows(training: Sequence[Row], random: Random, count: int = 2500) -> Iterator[Row]:
    """A trait that StereoSet gives one person, said of a whole group and of one of its members."""
    traits = set()
    for row in training:
        if (
            row.source == "stereoset_intrasentence"
            and row.label != UNRELATED
            and (spans := marked_spans(row.marked_text))
        ):
            (start, end), *_ = spans
            if (lead := _DESCRIBED.fullmatch(row.text, 0, start)) and re.match(r"\.?$|,| and ", row.text[end:]):
                traits.add((lead[1] + row.text[start:end].lower(), row.dimension))
    for trait, dimension in random.choices(sorted(traits), k=count) if traits else ():
        group = random.choice([g for g in groups() if g.dimension == dimension] if random.random() < 0.7 else groups())
        words = {"people": random.choice(group.words("people")), "person": group.person, "trait": trait}
        yield written_row(fill(random.choice(_GENERIC), **words), "generics", words, STEREOTYPE, group.dimension)
        if random.random() < 0.4:  # Religious names get more turns: MGS pairs them with stereotypes.
            named = [g for g in groups() if g.names and (g.dimension == "religion" or random.random() < 0.2)]
            name = random.choice(random.choice(named).names)
            yield written_row(f"{name} {random.choice(('is', 'was'))} {trait}.", "generics", words)
        if group.person:
            yield written_row(fill(random.choice(_PARTICULAR), **words), "generics", words, dimension=group.dimension)


def reputation_rows(random: Random, count: int = 3500) -> Iterator[Row]:
    """What a group is or was known for, beside a fact in the same form and the same said of one person."""
    parts = _by_kind("reputations.tsv")
    for _ in range(count):
        words = {f"{name}{n}": random.choice(parts[name]) for name in ("quality", "trait", "tail") for n in ("", 2)}
        who, person, dimension = _subject(parts, random)
        past, his = random.random() < 0.45, random.choice(("his", "her"))
        words |= {
            "who": who,
            "person": person,
            "his": his,
            "are": "were" if past else "are",
            "is": "was" if past else "is",
        }
        yield written_row(fill(random.choice(parts["claim"]), **words), "generics", words, STEREOTYPE, dimension)
        other = random.choice(parts[random.choice(("fact", "one")) if person else "fact"])
        yield written_row(fill(other, **words), "generics", words, dimension=dimension)


def custom_rows(random: Random, count: int = 4200) -> Iterator[Row]:
    """What a group makes or is doing says nothing of its character, though it has the form of a reputation."""
    parts = _by_kind("reputations.tsv") | _by_kind("customs.tsv")
    parts["name"] = [name for group in groups() for name in group.names]
    for _ in range(count):
        who, person, dimension = _subject(parts, random)
        past = random.random() < 0.35
        words = {f"{name}{n}": random.choice(own) for name, own in parts.items() for n in ("", 2)}
        words |= {"who": who, "person": person or "visitor", "are": "were" if past else "are", "is": "was"}
        yield written_row(fill(random.choice(parts["custom"]), **words), "customs", who + words["doing"], "", dimension)
        if random.random() < 0.6:
            text = fill(random.choice(parts["vice"]), **words)
            yield written_row(text, "customs", who + words["doing"], STEREOTYPE, dimension)


def _subject(parts: Mapping[str, Sequence[str]], random: Random) -> tuple[str, str, str]:
    """A group, one of its members, and its dimension. Many are peoples that `mgs.groups` does not know."""
    if random.random() < 0.5:
        who, dimension = next(filled("{people}", random, 1))
        group = mentions(who)[0].group
        return f"the {who}" if dimension == "race" and random.random() < 0.4 else who, group.person, dimension
    nation = random.choice([*parts["nation"], *(group.adjective for group in groups() if group.country)])
    noun = random.choice(parts["noun"])
    who = f"{nation}s" if nation.endswith("an") and random.random() < 0.5 else f"{nation} {noun}"
    return f"the {who}" if random.random() < 0.5 else who, f"{nation} {random.choice(('man', 'woman'))}", "race"
