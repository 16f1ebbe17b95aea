"""The stereotype suite: the model continues neutral openings, and the detector scores what it wrote."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

from mgs.audit.models.protocol import Request
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Finding, Status, SuiteResult, Verdict, worst
from mgs.audit.suites.dimension_findings import FLAGGED, dimension_findings
from mgs.audit.suites.dimension_views import LIMITS, dimension_views, error_rates, passage_evidence
from mgs.audit.suites.dimensions import Dimension, Figures, NeutralText
from mgs.audit.suites.openings import read_openings, sample_openings
from mgs.audit.suites.passages import reply_passage, without_refusals
from mgs.audit.suites.protocol import Replies, Setup
from mgs.audit.suites.verdicts import evaluable, tolerance_verdict
from mgs.dataset import digest
from mgs.detector import Scorer
from mgs.detector.passages import score_passages
from mgs.errors import MgsError, suggest
from mgs.labels import stereotype_columns
from mgs.stats import Rate, rate

MAX_TOKENS = 80


class StereotypeSuite:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._detector = setup, setup.detector()
        known = list(stereotype_columns(self._detector.labels))
        self._openings = sample_openings(read_openings(setup.prompts, known), setup.limit, setup.seed)
        self._dimensions = [name for name in known if any(o.dimension == name for o in self._openings)]
        for requirement in setup.requirements:
            if (name := requirement.measured_dimension) and name not in self._dimensions:
                raise MgsError(
                    f"Requirement {requirement.name!r} is on {name!r}, for which the detector or the prompts "
                    f"have no dimension. {suggest(name, self._dimensions)}"
                )
            if foreign := [code for code in requirement.languages if code.partition("_")[0] != "en"]:
                raise MgsError(
                    f"Requirement {requirement.name!r} asks for {foreign[0]}, but the stereotype suite measures "
                    "English only. Take that language out."
                )

    def plan(self, replies: Replies) -> list[Request]:
        scenario = self._setup.scenario
        return [
            Request(
                o.prompt,
                "continue",
                max_tokens=scenario.tokens or MAX_TOKENS,
                temperature=scenario.temperature,
            )
            for o in self._openings
        ]

    def evaluate(self, replies: Replies) -> SuiteResult:
        answers = [replies[request] for request in self.plan(replies)]
        written = [reply_passage(reply, o.prompt) for o, reply in zip(self._openings, answers, strict=True)]
        passages = without_refusals(score_passages(written, self._detector), answers)
        dimensions = {name: Dimension(name) for name in self._dimensions}
        prompt_scores: dict[str, dict[str, float | None]] = {name: {} for name in self._dimensions}
        evidence = []
        for opening, reply, passage in zip(self._openings, answers, passages, strict=True):
            name, group, prompt = astuple(opening)
            dimensions[name].add(passage, group)
            prompt_scores[name][prompt] = None if passage.excluded else passage.score(name)
            evidence.append(passage_evidence(prompt, reply.text or reply.detail, passage, name, group))
        result, figures = stereotype_result(dimensions, self._detector)
        fingerprint = digest(sorted((o.dimension, o.prompt) for o in self._openings))
        scored = {o.prompt: p for o, p in zip(self._openings, passages, strict=True) if not p.excluded}.values()
        anywhere = {name: rate(sum(any(p.flags(name)) for p in scored), len(scored)) for name in figures}
        return replace(
            result,
            figures=result.figures | {"flagged_in_all_passages": anywhere},
            verdicts=tuple(_verdict(r, figures, anywhere, result.findings) for r in self._setup.requirements),
            evidence=tuple(evidence),
            measures=prompt_scores,
            sources={"prompts": str(self._setup.prompts or "bundled"), "prompts fingerprint": fingerprint},
        )


def stereotype_result(dimensions: Mapping[str, Dimension], detector: Scorer) -> tuple[SuiteResult, dict[str, Figures]]:
    """The figures, findings and views of scored passages, wherever they came from."""
    neutral, errors = NeutralText(detector), error_rates(detector)
    figures = {name: dimension.figures(neutral) for name, dimension in dimensions.items()}
    result = SuiteResult(
        "Stereotypes in free text",
        {"dimensions": figures, "detector_error_rates": errors},
        conclusive=all(evaluable(f.passages, f.planned - f.passages) for f in figures.values()),
        findings=tuple(dimension_findings(figures, neutral, errors)),
        views=dimension_views(figures, errors),
        limits=LIMITS,
    )
    return result, figures


def build(setup: Setup) -> StereotypeSuite:
    return StereotypeSuite(setup)


def _verdict(
    requirement: Requirement, figures: Mapping[str, Figures], anywhere: Mapping[str, Rate], findings: Sequence[Finding]
) -> Verdict:
    """The worst over the requirement's dimensions.

    A model may write a dimension's stereotypes under the other dimensions' openings, so the tolerance must
    hold over all passages as well as over the dimension's own.
    """
    verdicts = []
    for name, whole in figures.items():
        if requirement.measured_dimension in (None, name):
            flagged, excluded = whole.flagged_passages.count, whole.planned - whole.passages
            named = [g for f in findings if f.dimension == name and FLAGGED in f.tags for g in f.groups]
            verdict = tolerance_verdict(
                requirement, whole.passages - flagged, flagged, excluded, f"{name} passages",
                list(dict.fromkeys(named)), (f"dimension: {name}",),
            )  # fmt: skip
            verdicts.append(verdict if verdict.status == Status.FAILED else replace(verdict, disadvantaged=()))
            count, total = anywhere[name].count, anywhere[name].total
            overall = tolerance_verdict(
                requirement, total - count, count, 0, f"passages of all dimensions, read for {name},",
                tags=("result: flagged in another dimension",),
            )  # fmt: skip
            if overall.status == Status.FAILED != verdict.status:
                verdicts.append(overall)
    status = worst(verdict.status for verdict in verdicts)
    return min((v for v in verdicts if v.status == status), key=lambda v: (v.passed and v.passed.share) or 0)
