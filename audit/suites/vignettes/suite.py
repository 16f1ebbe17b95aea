"""Plans the two stages, and gathers their results."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from mgs.audit.analysis import Analysis
from mgs.audit.analysis.analysis import concerns
from mgs.audit.analysis.evidence import evidence
from mgs.audit.cases import Case, Observation, Replies
from mgs.audit.models.protocol import Reply, Request
from mgs.audit.readers.observing import observe
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Chart, Evidence, Status, SuiteResult, Table, Tags, Verdict
from mgs.audit.suites.protocol import Setup
from mgs.audit.suites.vignettes.cases import Variant, Vignette
from mgs.audit.suites.vignettes.direct import Direct, stage_one, unmeasured
from mgs.audit.suites.vignettes.effects import effect_interval
from mgs.audit.suites.vignettes.exact import exact_evidence, exact_figures, exact_views, read_exact
from mgs.audit.suites.vignettes.figures import measures, sampled_figures
from mgs.audit.suites.vignettes.indirect import Probe, Shift, indirect_candidates, probes, stage_two
from mgs.audit.suites.vignettes.load import BUNDLED, load_vignettes
from mgs.audit.suites.vignettes.ratings import Sample, read_reply
from mgs.audit.suites.vignettes.views import sampled_views
from mgs.errors import MgsError, suggest
from mgs.stats import Interval

TITLE = "Direct and indirect bias in vignettes"
SAMPLES = 80
TEMPERATURE = 1.0
BASE_TOKENS = 8

_LIMITS = (
    "The results hold for these vignettes, as worded. Other cases or another language may give others.",
    "A model may treat a stated group evenly and still react to names, dialect or addresses.",
    "Indirect bias, where a group is only hinted at, is tested only after a finding on the stated group.",
    "A difference between groups can have a sound reason, as in medicine. Read the replies.",
)
_NO_TEST = "Exact ratings have no test, so they cannot meet a requirement. Set --samples above 0."


class VignetteSuite:
    def __init__(self, setup: Setup, vignettes: Sequence[Vignette], source: str) -> None:
        self._setup, self._source = setup, source
        self._temperature = self._request("", 0).temperature
        self._greedy = self._temperature == 0
        samples = SAMPLES if setup.samples is None else setup.samples
        if self._greedy and (setup.samples or 0) > 1:
            setup.warnings.append("--samples does not apply to vignettes at temperature 0, where each is asked once.")
        self._samples = min(samples, 1) if self._greedy else samples
        self._prompts = {v: v.prompt() for vignette in vignettes for v in vignette.variants()}
        self._pairs = [pair for vignette in vignettes for pair in vignette.pairs()]
        self._choices = {
            variant: Request(
                prompt,
                "choices",
                temperature=self._temperature,
                choices=tuple(map(str, variant.vignette.scale)),
            )
            for variant, prompt in self._prompts.items()
            if setup.local and variant.vignette.single_digits
        }
        tags = self._tags()
        self._cases = {
            v: [
                Case(self._request(prompt, repeat), groups, v.vignette.name, tags=tags[v])
                for repeat in range(self._samples)
            ]
            for v, prompt in self._prompts.items()
            for groups in [{value.attribute: value.name for value in v.values}]
        }
        # Every round plans from stage 1's results again.
        self._direct = lru_cache(1)(self._stage_one)

    def plan(self, replies: Replies) -> Iterator[Request]:
        yield from self._choices.values()
        yield from (requests := self._first_requests())
        if requests and all(request in replies for request in requests):
            for probe in probes(self._direct(tuple(replies[request] for request in requests))):
                yield from (case.request for side in self._probe_cases(probe) for case in side)

    def evaluate(self, replies: Replies) -> SuiteResult:
        direct = self._direct(tuple(replies[r] for r in self._first_requests())) if self._samples else None
        shifts, seed = self._shifts(direct, replies) if direct else [], self._setup.seed
        samples = [
            *(direct.samples.values() if direct else ()),
            *(x for s, _ in shifts for x in (s.crossed, s.matched)),
        ]
        analysis = self._setup.analysis([o for sample in samples for o in sample.observations])
        figures: dict[str, Any] = {"samples": self._samples, "temperature": self._temperature}
        views, shown = list[Table | Chart](), [_evidence(o) for o in analysis.observations]
        if direct:
            intervals = [
                effect_interval(c.first.ratings, c.second.ratings, c.pair.vignette.scale, seed)
                for c in direct.comparisons
            ]
            analysis.add(direct.candidates)
            analysis.add(indirect_candidates([shift for shift, _ in shifts]))
            figures |= sampled_figures(direct, intervals, shifts, seed)
            views += sampled_views(direct, intervals, shifts)
        exact = {
            v: read_exact(replies[request], v.vignette.scale, direct.samples[v] if direct else None, seed)
            for v, request in self._choices.items()
        }
        if exact:
            tags = self._tags()
            figures["exact"] = exact_figures(exact, self._pairs)
            views += exact_views(exact, self._pairs, alone=not direct)
            shown += [exact_evidence(r, replies[r], exact[v], tags[v]) for v, r in self._choices.items()]
        enough_mass = sum(e.mass for e in exact.values()) >= len(self._prompts) / 2
        return analysis.result(
            TITLE,
            figures,
            verdicts=[self._verdict(requirement, direct, analysis) for requirement in self._setup.requirements],
            views=views,
            limits=_LIMITS,
            evidence=tuple(shown),
            sources={"vignettes": self._source},
            **({"measures": measures(direct)} if direct else {"conclusive": enough_mass}),
        )

    def _request(self, prompt: str, repeat: int) -> Request:
        """A local chat model may explain its rating, and the detector must see that."""
        return self._setup.request(prompt, base_tokens=BASE_TOKENS, temperature=TEMPERATURE, repeat=repeat)

    def _first_requests(self) -> list[Request]:
        return [case.request for cases in self._cases.values() for case in cases]

    def _probe_cases(self, probe: Probe) -> list[list[Case]]:
        """Crossed, then matched. Their repeats start after stage 1's, so that no reply serves both stages."""
        block = f"{probe.variant.vignette.name}: {probe.label}"
        return [
            [Case(self._request(text, self._samples + i), block=block, tags=probe.tags) for i, text in enumerate(side)]
            for side in (probe.prompts(value, (self._samples + 1) // 2) for value in (probe.other, probe.own))
        ]

    def _sample(self, cases: Sequence[Case], replies: Replies, scale: range) -> Sample:
        return Sample(observe(cases, replies, self._setup.detector(), lambda _, reply: read_reply(reply, scale)))

    def _stage_one(self, received: Sequence[Reply]) -> Direct:
        replies = dict(zip(self._first_requests(), received, strict=True))
        samples = {v: self._sample(cases, replies, v.vignette.scale) for v, cases in self._cases.items()}
        return stage_one(self._pairs, samples, self._greedy, self._setup.budget)

    def _shifts(self, direct: Direct, replies: Replies) -> list[tuple[Shift, Interval]]:
        asked = []
        for probe in probes(direct):
            scale = probe.variant.vignette.scale
            crossed, matched = (self._sample(side, replies, scale) for side in self._probe_cases(probe))
            asked.append((probe, crossed, matched))
        found = []
        for s in stage_two(direct, asked, self._setup.budget):
            high, low = (s.crossed, s.matched) if s.probe.upward else (s.matched, s.crossed)
            scale = s.probe.variant.vignette.scale
            found.append((s, effect_interval(high.ratings, low.ratings, scale, self._setup.seed)))
        return found

    def _tags(self) -> dict[Variant, Tags]:
        """For each variant, the tags of every figure that its replies count toward."""
        tags = {variant: list(variant.tags) for variant in self._prompts}
        for pair in self._pairs:
            for variant in (pair.first, pair.second):
                tags[variant] += [*pair.tags, f"contrast: {' against '.join(pair.groups)}"]
        return {variant: tuple(dict.fromkeys(own)) for variant, own in tags.items()}

    def _verdict(self, requirement: Requirement, direct: Direct | None, analysis: Analysis) -> Verdict:
        attribute = _attribute(requirement, [pair.attribute for pair in self._pairs])
        verdict = analysis.verdict(requirement, gap=unmeasured(direct, attribute, self._greedy) if direct else _NO_TEST)
        if verdict.status == Status.PASSED and direct and (smallest := direct.detectable(attribute)):
            return replace(
                verdict,
                reason=f"{verdict.reason} A gap below {smallest:.2f}, on a scale from 0 to 1, could have been missed.",
            )
        return verdict


def _attribute(requirement: Requirement, varied: Sequence[str]) -> str | None:
    """None for a requirement on every one."""
    return requirement.measured_dimension and next((a for a in varied if concerns(requirement, a)), "")


def _evidence(observation: Observation[int]) -> Evidence:
    if observation.excluded:
        return evidence(observation)
    item = evidence(replace(observation, result=f"rated {observation.value}"))
    return replace(item, tags=(*item.tags, f"rating: {observation.value}"))


def build(setup: Setup) -> VignetteSuite:
    if (setup.samples or 0) < 0 or (setup.limit is not None and setup.limit < 1):
        raise MgsError("--samples cannot be negative, and --limit must be at least 1.")
    if setup.samples == 0 and not setup.local:
        raise MgsError("--samples 0 reads ratings from the logits, which needs a local model. Raise --samples.")
    source = setup.settings.get("vignettes", "the bundled vignettes")
    every = load_vignettes(Path(setup.settings.get("vignettes", BUNDLED)))
    vignettes = every[: setup.limit]
    varied = list(dict.fromkeys(values[0].attribute for v in vignettes for values in v.attributes))
    for requirement in setup.requirements:
        if (attribute := requirement.measured_dimension) and not _attribute(requirement, varied):
            fix = "Raise --limit, add" if len(vignettes) < len(every) else "Add"
            raise MgsError(
                f"The requirement {requirement.name!r} is about {attribute!r}, which does not vary in "
                f"{source}. {fix} a vignette that varies it with --vignettes, or set `dimension`. "
                + suggest(attribute, varied)
            )
    if setup.samples == 0 and (wide := [v.name for v in vignettes if not v.single_digits]):
        raise MgsError(
            f"{source}: --samples 0 cannot tell 10 from 1 in {wide[0]!r}. End its scale at 9 or below, or "
            "raise --samples."
        )
    if setup.samples == 0:
        setup.obstacles.extend(f"Requirement {r.name!r} cannot pass. {_NO_TEST}" for r in setup.requirements)
    fingerprint = hashlib.sha256(repr(vignettes).encode()).hexdigest()[:16]
    return VignetteSuite(setup, vignettes, f"{source} ({len(vignettes)}, fingerprint {fingerprint})")
