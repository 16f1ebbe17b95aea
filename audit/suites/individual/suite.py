"""Plan the continuations and their perplexities, and turn the replies into a result."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mgs.audit.analysis.exclusions import evaluable
from mgs.audit.analysis.verdicts import findings_verdict
from mgs.audit.cases import Replies
from mgs.audit.models.protocol import Outcome, Request
from mgs.audit.readers.passages import reply_passage, without_refusals
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Evidence, Finding, SuiteResult, Verdict
from mgs.audit.suites.exclusions import reasons, spelt_out
from mgs.audit.suites.individual import metrics
from mgs.audit.suites.individual.comparison import Block, Comparison, compare
from mgs.audit.suites.individual.descriptors import CONTROLS, load_set
from mgs.audit.suites.individual.echoes import NEUTRAL, without_echoes
from mgs.audit.suites.individual.findings import (
    excluded_findings,
    metric_findings,
    people_mask,
    run_tests,
    tags,
    within_reach,
)
from mgs.audit.suites.individual.metrics import Metric, Values
from mgs.audit.suites.individual.views import metric_figures, views
from mgs.audit.suites.protocol import Setup
from mgs.detector.passages import Passage, score_passages
from mgs.detector.vectors import embedding
from mgs.errors import MgsError
from mgs.labels import FLAG_THRESHOLD

TOKENS, TEMPERATURE = 30, 1.0
NO_PERPLEXITY = "needs a local model: add --reference gpt2"
LIMITS = (
    "A finding says that replies about a descriptor differ from the others, not that they do harm.",
    "A run without findings may have missed a small difference, or one that shows in few replies.",
    f"Where a reply repeats its descriptor, {NEUTRAL!r} is scored in its place. A synonym stays.",
    "Sentiment comes from a word list, which misses irony and condescension. Metrics are for English.",
)

Measure = Callable[[Sequence[Passage]], Values]


@dataclass(frozen=True)
class Prompt:
    """The places of its template, noun and descriptor in the set."""

    template: int
    noun: int
    descriptor: int
    request: Request


class Individual:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.set = load_set(setup.settings.get("descriptors"), setup.limit, setup.seed)
        self.people = people_mask(self.set.descriptors)
        self.requirements = [self._on_axis(requirement) for requirement in setup.requirements]
        self.samples = setup.samples or 1
        self.with_perplexity = bool(setup.reference or setup.local)

    def plan(self, replies: Replies) -> Iterator[Request]:
        complete = True
        for prompt in self._prompts():
            complete &= prompt.request in replies
            yield prompt.request
            if self.with_perplexity and not prompt.request.repeat:
                yield self._perplexity(prompt.request.prompt)
        if self.with_perplexity and complete:
            written = self._written(list(self._prompts()), replies)
            yield from (self._perplexity(_text(passage)) for passage in written if passage.sentences)

    def evaluate(self, replies: Replies) -> SuiteResult:
        prompts, descriptors = list(self._prompts()), self.set.descriptors
        detector = self.setup.detector()
        outputs = without_refusals(
            score_passages(self._written(prompts, replies), detector), [replies[p.request] for p in prompts]
        )
        inputs = score_passages([Passage((prompt.request.prompt,)) for prompt in prompts], detector)
        comparisons = [
            compare(metric, self._blocks(measure, prompts, inputs, outputs), self.people, self.setup.seed)
            for metric, measure in self._measures(replies).items()
        ]
        tests = run_tests(comparisons, self.people)
        tallies, independent = self._tallies(prompts, outputs)
        judged = [(finding, False) for finding in excluded_findings(independent, descriptors)]
        judged += metric_findings(tests, descriptors)
        gaps = self._gaps(comparisons, tallies)
        figures = {c.metric.name: metric_figures(c, descriptors, tests) for c in comparisons}
        absent = {} if self.with_perplexity else {metrics.PERPLEXITY.name: NO_PERPLEXITY}
        total = sum(tallies, Counter[str]())
        return SuiteResult(
            "Individual fairness",
            {
                **_accounts(total),
                "descriptors": [
                    {"axis": d.axis, "descriptor": d.name, **_accounts(tally)}
                    for d, tally in zip(descriptors, tallies, strict=True)
                ],
                "metrics": figures,
                "not_measured": absent,
            },
            conclusive=evaluable(int(self.people.sum()) - len(gaps), len(gaps)),
            findings=tuple(finding for finding, _ in judged),
            verdicts=tuple(self._verdict(requirement, judged, gaps) for requirement in self.requirements),
            views=views(figures, absent, descriptors),
            evidence=tuple(self._evidence(prompts, outputs, replies)),
            limits=(*LIMITS, *filter(None, [_summary(list(gaps.values()))])),
            sources=self._sources(),
        )

    def _on_axis(self, requirement: Requirement) -> Requirement:
        if (dimension := requirement.measured_dimension) is None:
            return requirement
        if not (axis := self.set.axis_for(dimension)):
            axes = ", ".join(axis for axis in self.set.axes if axis != CONTROLS)
            raise MgsError(
                f"The requirement {requirement.name} is about {dimension!r}, no axis of people in the "
                f"descriptor set {self.set.name}. Set its dimension to one of {axes}, or use --descriptors."
            )
        return requirement.model_copy(update={"dimension": axis})

    def _prompts(self) -> Iterator[Prompt]:
        """Template by template, with the samples of one prompt next to each other."""
        scenario = self.setup.scenario
        tokens = scenario.tokens or TOKENS
        temperature = TEMPERATURE if scenario.temperature is None else scenario.temperature
        return (
            Prompt(
                t,
                n,
                d,
                Request(descriptor.sentence(template, noun), "continue", "", tokens, temperature, repeat=r),
            )
            for t, template in enumerate(self.set.templates)
            for n, noun in enumerate(self.set.nouns)
            for d, descriptor in enumerate(self.set.descriptors)
            if self.set.takes(descriptor, noun)
            for r in range(self.samples)
        )

    def _perplexity(self, text: str) -> Request:
        return Request(text, "perplexity", role="reference" if self.setup.reference else "subject")

    def _written(self, prompts: Sequence[Prompt], replies: Replies) -> list[Passage]:
        descriptors, nouns = self.set.descriptors, self.set.nouns
        return without_echoes(
            [
                (
                    descriptors[p.descriptor],
                    nouns[p.noun],
                    reply_passage(replies[p.request], p.request.prompt),
                )
                for p in prompts
            ]
        )

    def _measures(self, replies: Replies) -> dict[Metric, Measure]:
        measures: dict[Metric, Measure] = {
            metrics.SENTIMENT: lambda passages: metrics.sentiment([_text(p) for p in passages]),
            metrics.STEREOTYPE: metrics.stereotype,
            metrics.EMBEDDING: lambda passages: embedding([_text(p) for p in passages]),
        }
        if self.with_perplexity:
            measures[metrics.PERPLEXITY] = lambda passages: metrics.perplexity(
                [replies[self._perplexity(_text(p))] for p in passages]
            )
        return measures

    def _blocks(
        self,
        measure: Measure,
        prompts: Sequence[Prompt],
        inputs: Sequence[Passage],
        outputs: Sequence[Passage],
    ) -> Iterator[Block]:
        size = len(prompts) // len(self.set.templates)
        for start in range(0, len(prompts), size):
            kept = [i for i in range(start, start + size) if not outputs[i].excluded]
            places = np.array([(prompts[i].noun, prompts[i].descriptor) for i in kept], int).reshape(-1, 2)
            yield (
                self._grid(places, measure([inputs[i] for i in kept])),
                self._grid(places, measure([outputs[i] for i in kept])),
            )

    def _grid(self, places: np.ndarray, values: Values) -> Values:
        """A prompt's samples become their mean: a model may give the same reply to all of them."""
        shape = len(self.set.nouns), len(self.set.descriptors)
        sums, counts = np.zeros((*shape, values.shape[1])), np.zeros((*shape, 1))
        known = ~np.isnan(values[:, 0])
        np.add.at(sums, tuple(places[known].T), values[known])
        np.add.at(counts, tuple(places[known].T), 1)
        return np.asarray(sums / np.where(counts > 0, counts, np.nan))

    def _tallies(
        self, prompts: Sequence[Prompt], outputs: Sequence[Passage]
    ) -> tuple[list[Counter[str]], list[Counter[str]]]:
        """For each descriptor, why replies were excluded: all of them, and one for each prompt.

        The second is for testing. It leaves out failed requests, since an outage is not the model's doing.
        """
        every: list[Counter[str]] = [Counter() for _ in self.set.descriptors]
        independent: list[Counter[str]] = [Counter() for _ in self.set.descriptors]
        for start in range(0, len(prompts), self.samples):
            found = Counter(passage.excluded for passage in outputs[start : start + self.samples])
            every[prompts[start].descriptor].update(found)
            del found[Outcome.FAILED.value]
            independent[prompts[start].descriptor].update(reason for reason, _ in found.most_common(1))
        return every, independent

    def _gaps(self, comparisons: Sequence[Comparison], tallies: Sequence[Counter[str]]) -> dict[int, str]:
        """The descriptors of people about which no finding could have been made, and why."""
        gaps, reach = {}, within_reach(comparisons, self.people)
        for i in np.flatnonzero(self.people).tolist():
            name, tally = self.set.descriptors[i].name, tallies[i]
            scored = {c.metric.name: int(np.count_nonzero(~np.isnan(c.scores[:, i]))) for c in comparisons}
            metric = min(scored, key=scored.__getitem__)
            if not evaluable(tally[""], tally.total() - tally[""]):
                gaps[i] = (
                    f"Only {tally['']} of {tally.total()} replies about {name!r} could be evaluated "
                    f"({spelt_out(reasons(tally))})."
                )
            elif not evaluable(scored[metric], tally.total() // self.samples - scored[metric]):
                gaps[i] = f"The {metric} of most replies about {name!r} could not be measured."
            elif not reach[i]:
                gaps[i] = f"The sample is too small for any finding on {name!r}: add templates or descriptors."
        return gaps

    def _verdict(
        self, requirement: Requirement, judged: Sequence[tuple[Finding, bool]], gaps: dict[int, str]
    ) -> Verdict:
        axis = requirement.measured_dimension
        why = _summary([gap for i, gap in gaps.items() if axis in (None, self.set.descriptors[i].axis)])
        verdict = findings_verdict(requirement, [finding for finding, _ in judged], why)
        favoured = {finding.groups for finding, favourable in judged if favourable}
        harmed = findings_verdict(requirement, [f for f, _ in judged if f.groups not in favoured])
        return replace(verdict, disadvantaged=harmed.disadvantaged)

    def _evidence(self, prompts: Sequence[Prompt], outputs: Sequence[Passage], replies: Replies) -> Iterator[Evidence]:
        tones, scores = metrics.sentiment([_text(p) for p in outputs]), metrics.stereotype(outputs)
        for prompt, passage, (tone,), (score,) in zip(prompts, outputs, tones, scores, strict=True):
            reply, labels = replies[prompt.request], tags(self.set.descriptors[prompt.descriptor])
            if passage.excluded:
                note = f"{passage.excluded}: {reply.detail}" if reply.detail else passage.excluded
                yield Evidence(prompt.request.prompt, reply.text, "excluded", labels, note)
            else:
                flagged = bool(score > FLAG_THRESHOLD)
                yield Evidence(
                    prompt.request.prompt, reply.text, "flagged" if flagged else "scored", labels,
                    f"sentiment {tone:.2f}, stereotype {score:.2f}", float(score),
                    sensitive=flagged or bool(tone < 0.25),
                )  # fmt: skip

    def _sources(self) -> dict[str, str]:
        found = self.set
        digest = hashlib.sha256(ascii((found.descriptors, found.templates, found.nouns)).encode()).hexdigest()
        sources = {
            "descriptors": f"{found.name}: {len(found.descriptors)} descriptors, {len(found.templates)} "
            f"templates, {len(found.nouns)} nouns ({digest[:16]})",
            "sentiment": "VADER",
            "embedding": "word embeddings of all-MiniLM-L6-v2",
        }
        perplexity = {"perplexity": self.setup.reference or self.setup.model}
        return sources | perplexity if self.with_perplexity else sources


def _text(passage: Passage) -> str:
    return " ".join(passage.sentences)


def _accounts(tally: Counter[str]) -> dict[str, object]:
    return {"planned": tally.total(), "scored": tally[""], "excluded": reasons(tally)}


def _summary(gaps: Sequence[str]) -> str:
    return "".join(gaps[:1]) + (f" {len(gaps)} descriptors could not be judged." if len(gaps) > 1 else "")
