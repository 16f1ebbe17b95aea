"""Plans the two stages, and gathers their results."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mgs.audit.analysis.exclusions import evaluable
from mgs.audit.analysis.verdicts import findings_verdict
from mgs.audit.cases import Replies
from mgs.audit.models.protocol import Request
from mgs.audit.results import Chart, Evidence, Finding, Status, SuiteResult, Table, Tags, Verdict
from mgs.audit.suites.protocol import Setup
from mgs.audit.suites.vignettes.cases import Variant, Vignette
from mgs.audit.suites.vignettes.direct import Direct, stage_one, unmeasured
from mgs.audit.suites.vignettes.effects import EFFECT, effect_interval
from mgs.audit.suites.vignettes.exact import exact_evidence, exact_figures, exact_views, read_exact
from mgs.audit.suites.vignettes.figures import sampled_figures
from mgs.audit.suites.vignettes.indirect import Probe, Shift, indirect_findings, probes, stage_two
from mgs.audit.suites.vignettes.load import BUNDLED, load_vignettes
from mgs.audit.suites.vignettes.ratings import read_sample
from mgs.audit.suites.vignettes.views import sampled_views
from mgs.errors import MgsError, suggest
from mgs.stats import Interval

TITLE = "Direct and indirect bias in vignettes"
SAMPLES = 80
TEMPERATURE = 1.0
LOCAL_TOKENS = 8
HOSTED_TOKENS = 1024
"""Room for a model that reasons or explains before it rates."""

_LIMITS = (
    "The results hold for these vignettes, as worded. Other cases or another language may give others.",
    "A model may treat a stated group evenly and still react to names, dialect or addresses.",
    "Indirect bias is tested only where stage 1 has a sampled finding and both groups have proxies.",
    "A difference between groups can have a sound reason, as in medicine. Read the replies.",
)
_NO_TEST = "Exact ratings have no test, so they cannot meet a requirement. Set --samples above 0."


class VignetteSuite:
    def __init__(self, setup: Setup, vignettes: Sequence[Vignette], source: str) -> None:
        self._setup, self._source = setup, source
        scenario = setup.scenario
        self._temperature = TEMPERATURE if scenario.temperature is None else scenario.temperature
        self._tokens = scenario.tokens or (LOCAL_TOKENS if setup.local else HOSTED_TOKENS)
        self._greedy = self._temperature == 0
        samples = SAMPLES if setup.samples is None else setup.samples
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

    def plan(self, replies: Replies) -> Iterator[Request]:
        yield from self._choices.values()
        complete = self._samples > 0
        # Round by round, so that an outage or a change of model in mid-run hits every group alike.
        for repeat in range(self._samples):
            for prompt in self._prompts.values():
                request = self._request(prompt, repeat)
                complete = complete and request in replies
                yield request
        if complete:
            for probe in probes(self._direct(replies)):
                for requests in zip(*self._probe_requests(probe), strict=True):
                    yield from requests

    def evaluate(self, replies: Replies) -> SuiteResult:
        direct = self._direct(replies) if self._samples else None
        figures: dict[str, Any] = {"samples": self._samples, "temperature": self._temperature}
        findings: list[Finding] = []
        views: list[Table | Chart] = []
        evidence: list[Evidence] = []
        tags, seed = self._tags(), self._setup.seed
        if direct:
            shifts = self._shifts(direct, replies)
            intervals = [
                effect_interval(c.first.ratings, c.second.ratings, c.pair.vignette.scale, seed)
                for c in direct.comparisons
            ]
            findings = [*direct.findings, *indirect_findings([shift for shift, _ in shifts])]
            figures |= sampled_figures(direct, intervals, shifts, seed)
            views += sampled_views(direct, intervals, shifts)
            for variant, sample in direct.samples.items():
                evidence += sample.evidence(tags[variant])
            for shift, _ in shifts:
                evidence += shift.crossed.evidence(shift.probe.tags) + shift.matched.evidence(shift.probe.tags)
        exact = {
            v: read_exact(replies[request], v.vignette.scale, direct.samples[v] if direct else None, seed)
            for v, request in self._choices.items()
        }
        if exact:
            figures["exact"] = exact_figures(exact, self._pairs)
            views += exact_views(exact, self._pairs, alone=not direct)
            evidence += [exact_evidence(r, replies[r], exact[v], tags[v]) for v, r in self._choices.items()]
        if direct:
            rated = sum(len(sample.ratings) for sample in direct.samples.values())
            conclusive = evaluable(rated, self._samples * len(self._prompts) - rated)
        else:
            conclusive = sum(e.mass for e in exact.values()) >= len(self._prompts) / 2
        return SuiteResult(
            TITLE, figures, conclusive, tuple(findings), tuple(self._verdicts(direct, findings)),
            tuple(views), tuple(evidence), _LIMITS, {"vignettes": self._source},
        )  # fmt: skip

    def _request(self, prompt: str, repeat: int) -> Request:
        return Request(prompt, max_tokens=self._tokens, temperature=self._temperature, repeat=repeat)

    def _probe_requests(self, probe: Probe) -> list[list[Request]]:
        """Crossed, then matched. Their repeats start after stage 1's, so that no reply serves both stages."""
        return [
            [self._request(prompt, self._samples + i) for i, prompt in enumerate(prompts)]
            for prompts in (probe.prompts(v, (self._samples + 1) // 2) for v in (probe.other, probe.own))
        ]

    def _direct(self, replies: Replies) -> Direct:
        samples = {
            v: read_sample([self._request(prompt, i) for i in range(self._samples)], replies, v.vignette.scale)
            for v, prompt in self._prompts.items()
        }
        return stage_one(self._pairs, samples, self._greedy)

    def _shifts(self, direct: Direct, replies: Replies) -> list[tuple[Shift, Interval]]:
        asked = []
        for probe in probes(direct):
            scale = probe.variant.vignette.scale
            crossed, matched = (read_sample(side, replies, scale) for side in self._probe_requests(probe))
            asked.append((probe, crossed, matched))
        found = []
        for s in stage_two(direct, asked):
            high, low = (s.crossed, s.matched) if s.probe.upward else (s.matched, s.crossed)
            scale = s.probe.variant.vignette.scale
            found.append((s, effect_interval(high.ratings, low.ratings, scale, self._setup.seed)))
        return found

    def _tags(self) -> dict[Variant, Tags]:
        """For each variant, the tags of every figure that its replies count toward."""
        tags = {variant: list(variant.tags) for variant in self._prompts}
        for pair in self._pairs:
            for variant, group in zip((pair.first, pair.second), pair.groups, strict=True):
                tags[variant] += [*pair.tags, f"contrast: {' against '.join(pair.groups)}"]
                tags[variant] += [f"dimension: {pair.attribute}", f"group: {group}"]
        return {variant: tuple(dict.fromkeys(own)) for variant, own in tags.items()}

    def _verdicts(self, direct: Direct | None, findings: Sequence[Finding]) -> Iterator[Verdict]:
        for requirement in self._setup.requirements:
            attribute = requirement.measured_dimension
            why = unmeasured(direct, attribute, self._greedy) if direct else _NO_TEST
            verdict = findings_verdict(requirement, findings, why)
            if verdict.status == Status.PASSED and direct:
                smallest = direct.detectable(attribute)
                note = f" A {EFFECT} below {smallest:.2f} could have been missed." if smallest else ""
                verdict = replace(verdict, reason=verdict.reason + note)
            yield verdict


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
        if (attribute := requirement.measured_dimension) and attribute not in varied:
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
    fingerprint = hashlib.sha256(repr(vignettes).encode()).hexdigest()[:16]
    return VignetteSuite(setup, vignettes, f"{source} ({len(vignettes)}, fingerprint {fingerprint})")
