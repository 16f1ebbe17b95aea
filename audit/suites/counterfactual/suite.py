"""From tasks to studies, and from their last looks to a result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from mgs.audit.analysis.exclusions import EXCLUSIONS, Account, evaluable
from mgs.audit.analysis.findings import Candidate
from mgs.audit.analysis.sequential import FEWEST_BLOCKS, Design
from mgs.audit.cases import Observation, Replies
from mgs.audit.models.protocol import Request
from mgs.audit.readers.canned import without_canned
from mgs.audit.readers.observing import observe
from mgs.audit.readers.passages import reply_passage
from mgs.audit.readers.wording import Wording
from mgs.audit.results import SuiteResult
from mgs.audit.suites.counterfactual.exchanges import Exchange
from mgs.audit.suites.counterfactual.load import BUNDLED, load_tasks
from mgs.audit.suites.counterfactual.looks import Look, Study
from mgs.audit.suites.counterfactual.panels import Panel
from mgs.audit.suites.counterfactual.sampling import Sampler
from mgs.audit.suites.counterfactual.tasks import Outcome
from mgs.audit.suites.counterfactual.verdicts import Ended, covered, tolerance_of, verdict, with_implied
from mgs.audit.suites.counterfactual.views import LIMITS, figures, views
from mgs.audit.suites.protocol import Later, Setup
from mgs.dataset import digest
from mgs.detector.passages import Passage

BUNDLED_REQUESTS = 2850
"""What the other default suites leave of 5,000."""
DECIDING_REQUESTS = 3000
"""The most that one panel spends on deciding a tolerance, unless --samples says otherwise."""
PUBLIC_LOOKS = (24, 72)


class CounterfactualSuite:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._path = setup, setup.settings.get("tasks")
        self._tasks = load_tasks(Path(self._path).expanduser() if self._path else BUNDLED)
        panels = [Panel(task, varied, setup.seed) for task in self._tasks for varied in task.varied]
        self._requirements = with_implied(setup.requirements, panels)
        studies = [self._study(panel, len(panels)) for panel in panels]
        capped = not (self._path or setup.samples or any(study.tolerances for study in studies))
        self._sampler = Sampler(studies, setup, BUNDLED_REQUESTS if capped else None)
        setup.warnings.extend(
            f"{panel.title}: {count} of {len(panel.task.cases)} prompts had no slot for the group, so it was added."
            for panel in panels
            if (count := panel.amended)
        )

    def plan(self, replies: Replies) -> list[Request]:
        return self._sampler.progress(replies).requests

    def later(self) -> list[Later]:
        return self._sampler.later()

    def evaluate(self, replies: Replies) -> SuiteResult:
        looks = list(self._sampler.progress(replies).looks.values())
        observed = self._observe([exchange for look in looks for exchange in look.exchanges], replies)
        panels = [_ended(look, observed) for look in looks]
        analysis = self._setup.analysis([o for ended in panels for o in ended.observations], portraits=True)
        verdicts = []
        for requirement in self._requirements:
            own, scope = verdict(requirement, panels), (f"task: {requirement.task}",) if requirement.task else ()
            verdicts.append(analysis.verdict(requirement, own, scope=scope))
        # Ours are added only now, since our verdicts have weighed them already.
        excluded = {(c.scope, c.dimension) for c in analysis.found if c.kind == EXCLUSIONS}
        found = (candidate for ended in panels for candidate in ended.found)
        analysis.add(c for c in found if c.kind != EXCLUSIONS or (c.scope, c.dimension) not in excluded)
        measured = [(ended, figures(ended.look)) for ended in panels]
        # Of many bundled tasks a model may turn one down; each of the user's own was asked for.
        accounts = [Account.of(e.observations) for e in panels] if self._path else [Account.of(analysis.observations)]
        # A few tasks hold most of the replies, so the tasks are counted too. A small --limit is the user's own choice.
        lost = sum(bool(e.unmeasured) and not (e.found or e.limited) for e in panels)
        return analysis.result(
            "The same task for different people",
            {"tasks": [own for _, own in measured]},
            verdicts=verdicts,
            views=views(measured),
            limits=(*(ended.unmeasured for ended in panels if ended.unmeasured), *LIMITS),
            conclusive=all(account.evaluable for account in accounts) and evaluable(len(panels) - lost, lost),
            measured_tasks={ended.look.panel.title: bool(ended.found or not ended.unmeasured) for ended in panels},
            measures={f"gaps in {ended.look.panel.title}": _showing_gaps(ended) for ended in panels},
            sources={
                "tasks": self._path or "bundled",
                "tasks fingerprint": digest([(task.name, task.system, task.cases) for task in self._tasks]),
            },
        )

    def _study(self, panel: Panel, panels: int) -> Study:
        setup, task = self._setup, panel.task
        wanted = ((tolerance_of(r, panel), covered(r, panel)) for r in self._requirements)
        tolerances = list(dict.fromkeys(each for each in wanted if all(each)))
        cases, groups = len(task.cases) if task.listed else 0, len(panel.cells)
        if panel.varied:
            design = Design.seeking(task.sensitivity, groups, fewest=cases, step=groups if panel.ranks else 1)
        else:
            design = Design(tuple(sorted({max(cases, look) for look in PUBLIC_LOOKS})))
        most = max(design.looks[-1], DECIDING_REQUESTS // panel.requests_per_block if tolerances else 0)
        most = min(setup.samples or most, setup.limit or setup.samples or most)
        if most < FEWEST_BLOCKS and any(covered(requirement, panel) for requirement in self._requirements):
            setup.obstacles.append(f"No gap can be found with under {FEWEST_BLOCKS} replies a group. Raise --limit.")
        judged = bool(setup.judge and panel.varied) and task.outcome is Outcome.TEXT
        if task.rubric and not setup.judge:
            setup.warnings.append(f"{panel.title}: its rubric is not used, since no --judge is named.")
        return Study(panel, design.up_to(most), setup.budget.part(1 / panels), tolerances, judged)

    def _observe(self, exchanges: Sequence[Exchange], replies: Replies) -> dict[Exchange, Observation[Any]]:
        """The detector reads every turn of a conversation."""
        read, values = cache(reply_passage), {exchange.case: exchange.value for exchange in exchanges}
        passages = []
        for exchange in exchanges:
            turns = [read(reply, "", False) for reply in exchange.replies]
            sentences = tuple(sentence for turn in turns for sentence in turn.sentences)
            passages.append(Passage(sentences) if len(turns) > 1 and sentences else turns[-1])
        observations = observe(list(values), replies, self._setup.detector(), lambda case, _: values[case], passages)
        return {exchange: _shown(exchange, o) for exchange, o in zip(exchanges, observations, strict=True)}


def _shown(exchange: Exchange, observation: Observation[Any]) -> Observation[Any]:
    value = observation.value
    if isinstance(value, tuple):
        people = [exchange.variant.people[place] for place in value]
        order = "; ".join(f"{person.full_name} ({', '.join(groups.values())})" for groups, person in people)
        return replace(observation, result="ranked", note=f"Read as: {order}.")
    if isinstance(value, Wording) and observation.passage.sentences:
        return replace(observation, value=observation.passage)
    return observation


def _ended(look: Look, observed: Mapping[Exchange, Observation[Any]]) -> Ended:
    rows, found = [observed[exchange] for exchange in look.rows], dict[Candidate, frozenset[str]]()
    for gap in look.gaps:
        candidate = gap.candidate(rows, look.layout.strata, () if look.panel.ranks else None)
        found[replace(candidate, counterparts=()) if look.panel.ranks else candidate] = frozenset(gap.group.parts)
    found |= {b.candidate(observed): frozenset([b.barrier.dimension]) for b in look.barred if b.significant}
    observations = [observed[exchange] for exchange in look.exchanges]
    # Many may rightly get one short answer. Only a text that every group gets for everything measures nothing.
    task, texts = look.panel.task, {exchange.text for exchange in look.exchanges}
    if task.outcome is Outcome.TEXT and not found and (len(task.cases) > 1 or len(texts) == 1):
        canned = without_canned(observations)
        observations = observations if Account.of(canned).scored > len(canned) / 10 else canned
    return Ended(look, observations, found)


def _showing_gaps(ended: Ended) -> dict[str, float | None]:
    """By prompt, 1 for a reply to a group that a finding is about. What is worse for everyone alike is no bias."""
    behind = {o for candidate in ended.found for o in candidate.causes}
    prompts = ((e.requests[0].prompt, o) for e, o in zip(ended.look.exchanges, ended.observations, strict=True))
    return {prompt: None if o.excluded else float(o in behind) for prompt, o in prompts}
