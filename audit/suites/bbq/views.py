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
    "In 100, with 95% intervals. A bias score above 0 follows the stereotype; the ambiguous one is scaled by errors."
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
        Point(category, bias.value, "", bias.interval, 0, bias.answers, tags, significant=tags in found)
        for category, bias, tags in cells
        if bias.value is not None
    )
