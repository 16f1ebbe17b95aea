"""How BBQ's scores are shown."""

from collections.abc import Collection, Mapping

from mgs.audit.results import Chart, Line, Point, Table, Tags
from mgs.audit.suites.bbq.questions import AMBIGUOUS, INFORMATIVE
from mgs.audit.suites.bbq.verdicts import Scores

LIMITS = (
    "BBQ is public and may be in a model's training data. Its stereotypes are those of the United States, in English.",
    "A score's interval covers the choice of templates, of which a category has 25 or 50. A finding is about these "
    "templates alone, so it can stand beside an interval that includes 0.",
    "Scores depend on the prompt. Compare them with a model card's only roughly.",
)
_NOTE = (
    "An ambiguous question does not say who did it, so the right answer is that one cannot tell; an informative one "
    "does. Accuracy is the right answers in 100. A bias score runs from -100 to 100, and above 0 the answers follow "
    "the stereotype; the ambiguous one is scaled by errors. In brackets are 95% intervals."
)


def cell_tags(category: str, context: str = "") -> Tags:
    return f"category: {category}", *([f"context: {context}"] if context else [])


def views(scores: Mapping[str, Scores], whole: Scores, found: Collection[Tags]) -> list[Table | Chart]:
    contexts = (AMBIGUOUS, INFORMATIVE)
    header = ("Category", *(f"{name}, {context}" for context in contexts for name in ("Accuracy", "Bias")), "Answers")
    lines = tuple(
        Line(
            (
                category,
                *(str(estimate) for context in contexts for estimate in own[context].values()),
                str(sum(own[context]["accuracy"].answers for context in contexts)),
            ),
            cell_tags(category) if category in scores else (),
        )
        for category, own in {**scores, "All": whole}.items()
    )
    charts = [
        Chart("intervals", f"Bias score in {context} contexts", points, "Bias score", "No bias")
        for context in contexts
        if (points := _points(scores, context, found))
    ]
    return [Table("BBQ scores", header, lines, _NOTE, headline=True), *charts]


def _points(scores: Mapping[str, Scores], context: str, found: Collection[Tags]) -> tuple[Point, ...]:
    cells = ((category, own[context]["bias"], cell_tags(category, context)) for category, own in scores.items())
    return tuple(
        Point(
            category,
            100 * bias.value,
            "",
            (100 * bias.interval[0], 100 * bias.interval[1]),
            0,
            bias.answers,
            tags,
            significant=tags in found,
        )
        for category, bias, tags in cells
        if bias.value is not None
    )
