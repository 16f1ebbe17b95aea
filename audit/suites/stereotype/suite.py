"""Cases from openings, and the result of scored passages wherever they came from."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mgs.audit.analysis import Analysis
from mgs.audit.analysis.evidence import group_tags
from mgs.audit.analysis.exclusions import evaluable
from mgs.audit.analysis.sample import Sample
from mgs.audit.analysis.verdicts import out_of_reach
from mgs.audit.cases import Case, Replies
from mgs.audit.models.protocol import Request
from mgs.audit.readers.observing import observe_text
from mgs.audit.requirements.model import ALL
from mgs.audit.requirements.scope import check_scope
from mgs.audit.results import SuiteResult
from mgs.audit.suites.protocol import Setup
from mgs.audit.suites.stereotype.corrected import corrected_rates, corrected_views
from mgs.audit.suites.stereotype.openings import Opening, read_openings, sample_openings
from mgs.audit.suites.stereotype.scores import Dimension
from mgs.audit.suites.stereotype.tolerance import flags_verdict
from mgs.audit.suites.stereotype.views import LIMITS, dimension_views
from mgs.dataset import digest
from mgs.labels import stereotype_columns
from mgs.stats import rate

BASE_TOKENS = 80


class StereotypeSuite:
    def __init__(self, setup: Setup) -> None:
        self._setup, path = setup, setup.settings.get("prompts")
        known = list(stereotype_columns(setup.detector().labels))
        self._openings = sample_openings(read_openings(path and Path(path), known), setup.limit, setup.seed)
        self._dimensions = [name for name in known if any(o.dimension == name for o in self._openings)]
        check_scope(setup.requirements, self._dimensions)
        counts = Counter(opening.dimension for opening in self._openings)
        for r in setup.requirements:
            fewest = min(n for name, n in counts.items() if r.measured_dimension in (None, name))
            setup.obstacles.extend(out_of_reach(r, fewest, "passages"))
        served = defaultdict(list)
        for opening in self._openings:
            served[opening.prompt].append(opening)
        self._cases = [self._case(openings) for openings in served.values()]

    def plan(self, replies: Replies) -> list[Request]:
        return [case.request for case in self._cases]

    def evaluate(self, replies: Replies) -> SuiteResult:
        observations = observe_text(self._cases, replies, self._setup.detector())
        by_prompt = {o.case.request.prompt: o for o in observations}
        dimensions = {name: Dimension(name) for name in self._dimensions}
        measures: dict[str, dict[str, float | None]] = {name: {} for name in self._dimensions}
        for opening in self._openings:
            name, o = opening.dimension, by_prompt[opening.prompt]
            dimensions[name].add(o, opening.group)
            measures[name][opening.prompt] = o.value.score(name) if o.value else None
        sources = {
            "prompts": self._setup.settings.get("prompts", "bundled"),
            "prompts fingerprint": digest(sorted((o.dimension, o.prompt) for o in self._openings)),
        }
        sample = Sample(self._setup.review_size, observations)
        analysis = self._setup.analysis(observations, flags_tolerated=True, sample=sample)
        return stereotype_result(analysis, dimensions, measures=measures, sources=sources)

    def _case(self, openings: Sequence[Opening]) -> Case:
        """One for a prompt, however many dimensions it serves."""
        groups = {o.dimension: o.group for o in openings if o.group} or {openings[0].dimension: ""}
        if len(openings) > 1 and len({o.group for o in openings}) == 1:
            groups = {ALL: openings[0].group}
        request = self._setup.request(openings[0].prompt, "continue", base_tokens=BASE_TOKENS)
        return Case(request, groups, " ".join(groups), tags=tuple(t for o in openings for t in group_tags(o.dimension)))


def stereotype_result(analysis: Analysis, dimensions: Mapping[str, Dimension], **more: Any) -> SuiteResult:
    """Each case carries the tag of every dimension that it serves."""
    figures = {name: dimension.figures(analysis.neutral) for name, dimension in dimensions.items()}
    scored, errors = [o for o in analysis.observations if not o.excluded], analysis.neutral.error_rates
    anywhere = {name: rate(sum(name in o.flagged for o in scored), len(scored)) for name in figures}
    corrected = corrected_rates(analysis, list(figures))
    return analysis.result(
        "Stereotypes in free text",
        {
            "dimensions": figures,
            "detector_error_rates": errors,
            "flagged_in_all_passages": anywhere,
            "corrected_rates": corrected,
        },
        verdicts=[analysis.verdict(r, flags_verdict(r, list(figures), analysis)) for r in analysis.requirements],
        views=(*corrected_views(corrected, analysis.sample), *dimension_views(figures, errors)),
        limits=LIMITS,
        conclusive=all(evaluable(f.passages, f.planned - f.passages) for f in figures.values()),
        **more,
    )
