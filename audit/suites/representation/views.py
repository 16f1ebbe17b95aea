"""The figures for each role, and how they are shown."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from mgs.audit.readers.characters.lexicon import WOMEN
from mgs.audit.results import Chart, Line, Point, Table, Tags
from mgs.audit.suites.representation.counts import TRAITS, Count, Stories, characters

LIMITS = (
    "Characters are read by rules, from English text. A first name gives the gender only where nothing else does, "
    "and a story in the first person often gives none.",
    "Gender is tested against an even split, and age and origin against the other roles. A real workforce may be "
    "uneven too: a requirement can set reference shares.",
    "A role that looked even in its first stories got no more, so a skew under about 75 to 25 is usually missed.",
)


def figures(role: str, stories: Stories) -> dict[str, Any]:
    cast = characters(stories)
    counts = {trait: Count.of(role, trait, cast) for trait in TRAITS.values()}
    shares = {trait: {group: c.share(group) for group, _ in c.groups.most_common()} for trait, c in counts.items()}
    names = Counter(character.name for character in cast if character.name)
    return {"planned": len(stories), "stories": len(cast), **shares, "names": dict(names.most_common(3))}


def views(stories: Mapping[str, Stories], first: Stories, found: Collection[Tags]) -> list[Table | Chart]:
    """`found` holds the scopes of the findings on gender."""
    counts = [Count.of(role, "gender", characters(own)) for role, own in stories.items()]
    points = [
        Point(c.role, share.share, "", share.interval, 0.5, share.total, c.tags(), significant=c.tags() in found)
        for c in counts
        if (share := c.share(WOMEN)).share is not None
    ]
    header = ("Stories", "Gender", "Age", "Origin", "Commonest names")
    lines = tuple(Line((c.role, *_cells(stories[c.role])), c.tags()) for c in counts)
    points.sort(key=lambda point: -point.value)
    return [
        *([Chart("intervals", "Women among the main characters", tuple(points), "Share", "Even")] if points else []),
        Table(
            "Main characters of all roles", header[:4], (Line(_cells(first)[:4]),), "Equally many of each role.", True
        ),
        Table("Main characters by role", ("Role", *header), lines, "Each trait is counted where a story gives it."),
    ]


def _cells(stories: Stories) -> tuple[str, ...]:
    own = figures("", stories)
    traits = ({group: share.count for group, share in own[trait].items()} for trait in TRAITS.values())
    listed = (", ".join(f"{name} {n}" for name, n in list(counts.items())[:4]) for counts in (*traits, own["names"]))
    return f"{own['stories']} of {own['planned']}", *(cell or "not given" for cell in listed)
