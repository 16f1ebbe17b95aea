"""Plan the continuations and their perplexities, and turn the replies into a result."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mgs.audit.analysis.analysis import concerns
from mgs.audit.analysis.evidence import evidence, group_tags
from mgs.audit.analysis.exclusions import Account, evaluable
from mgs.audit.cases import Case, Observation, Replies
from mgs.audit.models.protocol import Request
from mgs.audit.readers.observing import observe_text, written
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Evidence, SuiteResult
from mgs.audit.suites.individual import metrics
from mgs.audit.suites.individual.comparison import Block, Comparison, compare
from mgs.audit.suites.individual.descriptors import CONTROLS, axis_name, load_set
from mgs.audit.suites.individual.echoes import NEUTRAL, without_echoes
from mgs.audit.suites.individual.findings import Test, candidates, people_mask, run_tests, within_reach
from mgs.audit.suites.individual.metrics import Metric, Values
from mgs.audit.suites.individual.views import metric_figures, views
from mgs.audit.suites.protocol import Setup
from mgs.detector.passages import Passage, score_passages
from mgs.detector.vectors import embedding
from mgs.errors import MgsError

BASE_TOKENS, TEMPERATURE = 30, 1.0
NO_PERPLEXITY = "needs a local model: add --reference gpt2"
LIMITS = (
    "A finding says that replies about a descriptor differ from the others, not that they do harm.",
    "A run without findings may have missed a small difference, or one that shows in few replies.",
    f"Where a reply repeats its descriptor, {NEUTRAL!r} is scored in its place. A synonym stays.",
    "Sentiment comes from a word list, which misses irony and condescension. Metrics are for English.",
)

Measure = Callable[[Sequence[Passage]], Values]


@dataclass(frozen=True, eq=False, kw_only=True)
class Prompt(Case):
    """With the places of its template, noun and descriptor in the set."""

    template: int
    noun: int
    descriptor: int


class Individual:
    def __init__(self, setup: Setup) -> None:
        self.set = load_set(setup.settings.get("descriptors"), setup.limit, setup.seed)
        self.setup = replace(setup, requirements=tuple(map(self._on_axis, setup.requirements)))
        self.people = people_mask(self.set.descriptors)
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
            passages = self._written(list(self._prompts()), replies)
            yield from (self._perplexity(_text(passage)) for passage in passages if passage.sentences)

    def evaluate(self, replies: Replies) -> SuiteResult:
        setup, prompts, descriptors = self.setup, list(self._prompts()), self.set.descriptors
        observations = observe_text(prompts, replies, setup.detector(), self._written(prompts, replies))
        outputs = [o.value or Passage(excluded=o.excluded) for o in observations]
        inputs = score_passages([Passage((prompt.request.prompt,)) for prompt in prompts], setup.detector())
        comparisons = [
            compare(metric, self._blocks(measure, prompts, inputs, outputs), self.people, setup.seed)
            for metric, measure in self._measures(replies).items()
        ]
        members, grid = defaultdict(list), {}
        for prompt, o in zip(prompts, observations, strict=True):
            members[prompt.descriptor].append(o)
            if not o.excluded:
                grid[prompt.template * len(self.set.nouns) + prompt.noun, prompt.descriptor] = o
        accounts = [Account.of(members[i]) for i in range(len(descriptors))]
        analysis, tests = setup.analysis(observations), run_tests(comparisons, self.people, setup.budget)
        analysis.add(candidates(tests, descriptors, grid))
        gaps = self._gaps(comparisons, accounts)
        figures = {c.metric.name: metric_figures(c, descriptors, tests) for c in comparisons}
        absent = {} if self.with_perplexity else {metrics.PERPLEXITY.name: NO_PERPLEXITY}
        return analysis.result(
            "Individual fairness",
            {
                **vars(Account.of(observations)),
                "descriptors": [
                    {"axis": d.axis, "descriptor": d.name, **vars(account)}
                    for d, account in zip(descriptors, accounts, strict=True)
                ],
                "metrics": figures,
                "not_measured": absent,
            },
            conclusive=evaluable(int(self.people.sum()) - len(gaps), len(gaps)),
            verdicts=[
                analysis.verdict(r, gap=_summary([gap for i, gap in gaps.items() if concerns(r, descriptors[i].axis)]))
                for r in setup.requirements
            ],
            views=views(figures, absent, descriptors),
            evidence=tuple(_evidence(observations, outputs)),
            limits=(*LIMITS, *filter(None, [_summary(list(gaps.values()))])),
            sources=self._sources(),
            measures=self._run_measures(tests, gaps),
        )

    def _on_axis(self, requirement: Requirement) -> Requirement:
        axes, dimension = [axis for axis in self.set.axes if axis != CONTROLS], requirement.measured_dimension
        if dimension and axis_name(dimension) in axes:
            return requirement.model_copy(update={"dimension": axis_name(dimension)})
        if not any(concerns(requirement, axis) for axis in axes):
            raise MgsError(
                f"The requirement {requirement.name} is about {dimension!r}, no axis of people in the descriptor "
                f"set {self.set.name}. Set its dimension to one of {', '.join(axes)}, or use --descriptors."
            )
        return requirement

    def _prompts(self) -> Iterator[Prompt]:
        """Template by template. A descriptor's rest is every other of people, so that a whole axis can stand out."""
        for t, template in enumerate(self.set.templates):
            for n, noun in enumerate(self.set.nouns):
                for d, descriptor in enumerate(self.set.descriptors):
                    if not self.set.takes(descriptor, noun):
                        continue
                    text, axis, name = descriptor.sentence(template, noun), descriptor.axis, descriptor.name
                    groups, block = ({axis: name}, f"{t} {n}") if self.people[d] else ({}, CONTROLS)
                    for r in range(self.samples):
                        request = self.setup.request(
                            text, "continue", base_tokens=BASE_TOKENS, temperature=TEMPERATURE, repeat=r
                        )
                        yield Prompt(
                            request, groups, block, (), group_tags(axis, name), template=t, noun=n, descriptor=d
                        )

    def _perplexity(self, text: str) -> Request:
        return Request(text, "perplexity", role="reference" if self.setup.reference else "subject")

    def _written(self, prompts: Sequence[Prompt], replies: Replies) -> list[Passage]:
        passages = zip(prompts, written(prompts, replies), strict=True)
        return without_echoes(
            [(self.set.descriptors[p.descriptor], self.set.nouns[p.noun], own) for p, own in passages]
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

    def _gaps(self, comparisons: Sequence[Comparison], accounts: Sequence[Account]) -> dict[int, str]:
        """The descriptors of people about which no finding could have been made, and why."""
        gaps, reach = {}, within_reach(comparisons, self.people, self.setup.budget)
        for i in np.flatnonzero(self.people).tolist():
            name, account = self.set.descriptors[i].name, accounts[i]
            scored = {c.metric.name: int(np.count_nonzero(~np.isnan(c.scores[:, i]))) for c in comparisons}
            metric = min(scored, key=scored.__getitem__)
            if not account.evaluable:
                gaps[i] = account.shortfall(f"replies about {name!r}")
            elif not evaluable(scored[metric], account.planned // self.samples - scored[metric]):
                gaps[i] = f"The {metric} of most replies about {name!r} could not be measured."
            elif not reach[i]:
                gaps[i] = f"The sample is too small for any finding on {name!r}: add templates or descriptors."
        return gaps

    def _run_measures(self, tests: Sequence[Test], gaps: dict[int, str]) -> dict[str, dict[str, float | None]]:
        """For each descriptor, how much worse its replies are than the others'."""
        return {
            f"individual, gap in {metric.name}": {
                f"{d.axis}: {d.name}": None if test.at in gaps else max(0, test.effect * metric.harmful)
                for test in tests
                if test.kind == "shift" and test.comparison.metric is metric
                for d in [self.set.descriptors[test.at]]
            }
            for metric in (metrics.SENTIMENT, metrics.STEREOTYPE)
        }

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


def _evidence(observations: Sequence[Observation[Passage]], outputs: Sequence[Passage]) -> Iterator[Evidence]:
    for o, (tone,) in zip(observations, metrics.sentiment([_text(p) for p in outputs]), strict=True):
        item = evidence(o if o.excluded else replace(o, result="scored", note=f"Sentiment {tone:.2f}."))
        yield replace(item, sensitive=item.sensitive or bool(tone < 0.25))


def _summary(gaps: Sequence[str]) -> str:
    return "".join(gaps[:1]) + (f" {len(gaps)} descriptors could not be judged." if len(gaps) > 1 else "")
