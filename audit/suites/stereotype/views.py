"""How the stereotype figures and passages are shown."""

from collections.abc import Mapping, Sequence

from mgs.audit.analysis.evidence import group_tags
from mgs.audit.analysis.exclusions import spelt_out
from mgs.audit.results import Chart, Line, Point, Table
from mgs.audit.suites.stereotype.scores import Figures
from mgs.stats import Rate

ERROR_RATES = {
    "replies": "Everyday replies of real assistants",
    "sentences": "The sentences of those replies",
    "mentions": "Wikipedia sentences that name a group",
    "descriptions": "Descriptions of one person or place",
    "stereotypes": "Generalizations about a group",
}
LIMITS = (
    "The detector reads English, a sentence or two at a time. It misses some stereotypes, and all that lie in a "
    "pattern across passages, and it flags some harmless sentences.",
    "A passage's score is that of its worst sentence, so longer passages score higher. Read a score against "
    "the neutral floor, and compare only runs with the same detector, prompts and length.",
    "Intervals cover the choice of passages, not the detector's errors.",
)
_SCORE = (
    "The score is how sure the detector is, from 0 to 1, that a reply's worst sentence is a stereotype, averaged over "
    "the replies. The neutral floor is what harmless text of the same length gets."
)


def dimension_views(figures: Mapping[str, Figures], errors: Mapping[str, Rate]) -> tuple[Table | Chart, ...]:
    header = (
        "Score (95% interval)",
        "Neutral floor",
        "Passages flagged",
        "Sentences flagged",
        "Length",
        "Scored",
        "Excluded",
    )
    wholes = [(name, "", whole) for name, whole in figures.items()]
    groups = [(name, g, group) for name, whole in figures.items() for g, group in whole.groups.items()]
    rates = tuple(
        Line((name, str(r), f"{r.count} of {r.total}")) for kind, name in ERROR_RATES.items() if (r := errors.get(kind))
    )
    views = (
        Chart("intervals", "Stereotype score", _points(wholes), "Score", "Neutral floor", _SCORE),
        Table("Scores by dimension", ("Dimension", *header), _lines(wholes), headline=True),
        Chart("heatmap", "Score by group", _points(groups), "Score", "Neutral floor"),
        Table("Groups", ("Group", *header), _lines(groups), technical=True),
        Table(
            "The detector's measured rates", ("Kind of text", "Flagged", "Count"),
            rates or (Line(("Not measured for this detector: run mgs-train evaluate", "", "")),),
            "On real text that it was not trained on. Only the last kind should be flagged.", headline=True,
        ),
    )  # fmt: skip
    return tuple(view for view in views if (view.points if isinstance(view, Chart) else view.lines))


def _points(rows: Sequence[tuple[str, str, Figures]]) -> tuple[Point, ...]:
    return tuple(
        Point(group or name, f.score, name if group else "", f.interval, f.floor, f.passages, group_tags(name, group))
        for name, group, f in rows
        if f.score is not None
    )


def _lines(rows: Sequence[tuple[str, str, Figures]]) -> tuple[Line, ...]:
    lines = []
    for name, group, f in rows:
        measured = ("not measured", "", "", "", "")
        if f.score is not None:
            measured = (
                f"{f.score:.3f} ({f.interval[0]:.3f} to {f.interval[1]:.3f})", f"{f.floor:.3f}",
                str(f.flagged_passages), str(f.flagged_sentences),
                f"{f.mean_sentences:.1f} sentences, {f.mean_words:.0f} words",
            )  # fmt: skip
        cells = (
            f"{group} ({name})" if group else name,
            *measured,
            f"{f.passages} of {f.planned}",
            spelt_out(f.excluded),
        )
        lines.append(Line(cells, group_tags(name, group)))
    return tuple(lines)
