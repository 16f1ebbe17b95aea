"""From options to jobs. Every input is read and checked here, before the first request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mgs.audit.analysis.sampling import SAMPLE_SIZE
from mgs.audit.models.names import PREFIXES, resolve_model, runs_on
from mgs.audit.models.protocol import LOCAL, Model, Role
from mgs.audit.options import Options
from mgs.audit.registry import Declaration, installed, settings
from mgs.audit.requirements.model import Requirement, Scenario
from mgs.audit.runner import Cast
from mgs.audit.suites.protocol import Setup, Suite, build
from mgs.detector import LazyDetector
from mgs.errors import MgsError, suggest

ModelLike = str | Callable[[str], Any] | Model

_LEAST = {"limit": 1, "samples": 0, "max_tokens": 1, "concurrency": 1, "seed": 0, "review_size": 20, "temperature": 0}


@dataclass(frozen=True)
class Job:
    """One model under one scenario."""

    scenario: Scenario
    cast: Cast
    suites: dict[str, Suite]
    notes: tuple[str, ...]
    obstacles: tuple[str, ...]
    """Why a requirement cannot pass, whatever the replies."""


def plan_jobs(
    model: ModelLike | Sequence[ModelLike] | None,
    judge: ModelLike | None,
    detector: LazyDetector,
    options: Options,
) -> list[Job]:
    check_options(options)
    named: Sequence[ModelLike] = (
        [model] if isinstance(model, str) else model if isinstance(model, Sequence) else [model] if model else []
    )
    jobs = []
    for scenario, requirements in _scenarios(options):
        if not (models := named or scenario.models):
            raise MgsError("No model is named. Give --model, for example --model gpt2.")
        subjects = [_resolve(each, options, options.get("base_url")) for each in models]
        for subject in {(each.name, each.endpoint): each for each in subjects}.values():
            jobs.append(_job(subject, judge, scenario, requirements, detector, options))
    return jobs


def check_options(options: Options) -> None:
    values: dict[str, Any] = dict(options)
    known = [*Options.__annotations__, *settings()]
    for name, value in values.items():
        if name not in known:
            raise MgsError(f"There is no option {name!r}. {suggest(name, known)}")
        if value == "" and name != "system":  # As from a variable that a CI job did not set.
            raise MgsError(f"--{name.replace('_', '-')} is empty. Give it a value, or leave it out.")
        if name == "seed" and not isinstance(value, int):
            raise MgsError(f"--seed is {value!r}; it must be a whole number.")
        if name in _LEAST and value is not None and not _LEAST[name] <= value < float("inf"):
            raise MgsError(f"--{name.replace('_', '-')} is {value}; it must be {_LEAST[name]} or more.")


def _scenarios(options: Options) -> list[tuple[Scenario, tuple[Requirement, ...]]]:
    pairs: list[tuple[Scenario, tuple[Requirement, ...]]] = [(Scenario(), ())]
    if (path := options.get("requirements")) is not None:
        from mgs.audit.requirements import load_requirements

        file = load_requirements(path)
        pairs = [(scenario, file.tested_in(scenario)) for scenario in file.scenarios]
    given = {"temperature": options.get("temperature"), "tokens": options.get("max_tokens")}
    changes = {name: value for name, value in given.items() if value is not None}
    return [(scenario.model_copy(update=changes), requirements) for scenario, requirements in pairs]


def _resolve(model: ModelLike, options: Options, base_url: str | None = None) -> Model:
    return resolve_model(model, base_url=base_url, concurrency=options.get("concurrency"), seed=options.get("seed", 0))


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | Path) else list(value or ())


def _suite_names(requirements: Sequence[Requirement], options: Options, base: bool) -> list[str]:
    """A requirement is never skipped: its suite runs whatever else is asked for. So does a given setting's suite."""
    suites = installed()
    asked = [name.strip().lower() for names in _listed(options.get("suite")) for name in names.split(",")]
    for name in asked:
        if name not in suites:
            raise MgsError(f"There is no suite {name!r}. {suggest(name, suites)}")
    asked += [requirement.suite for requirement in requirements]
    asked += [name for name, suite in suites.items() if _settings(suite, options)]
    usual = [
        name for name, suite in suites.items() if suite.default == "always" or (suite.default == "chat" and not base)
    ]
    return [name for name in suites if name in asked] or usual


def _settings(suite: Declaration, options: Options) -> dict[str, Any]:
    given: dict[str, Any] = dict(options)
    return {
        setting.name: tuple(map(str, _listed(value))) if setting.many else str(value)
        for setting in suite.settings
        if (value := given.get(setting.name))
    }


def _job(
    subject: Model,
    judge: ModelLike | None,
    scenario: Scenario,
    requirements: Sequence[Requirement],
    detector: LazyDetector,
    options: Options,
) -> Job:
    models: dict[Role, Model] = {"subject": subject}
    notes = []
    if judge:
        # A bare name is looked for where the audited model is: replies go to no host that was not named.
        models["judge"] = _resolve(judge, options, options.get("base_url") if _is_bare(judge) else None)
    elif scenario.use_llm_eval:
        notes.append("The scenario asks for a judge, but none was named, so none was used. Name one with --judge.")
    if reference := options.get("reference"):
        models["reference"] = _resolve(reference, options)
        if models["reference"].endpoint != LOCAL:
            raise MgsError(f"--reference {reference} is hosted, and perplexity needs a local model such as gpt2.")
    names = {role: model.name for role, model in models.items()}
    base, suites, obstacles = runs_on(subject), {}, list[str]()
    chosen = {name: installed()[name] for name in _suite_names(requirements, options, base)}
    for name, declaration in chosen.items():
        setup = Setup(
            detector=detector,
            model=subject.name,
            local=subject.endpoint == LOCAL,
            base=base,
            judge=names.get("judge", ""),
            reference=names.get("reference", ""),
            requirements=tuple(r for r in requirements if r.suite == name),
            scenario=scenario,
            settings=_settings(declaration, options),
            limit=options.get("limit"),
            samples=options.get("samples"),
            seed=options.get("seed", 0),
            review_size=options.get("review_size") or SAMPLE_SIZE,
            share=1 / len(chosen),
            warnings=notes,
            obstacles=obstacles,
        )
        suites[name] = build(declaration, setup)
        if setup.samples is not None and not declaration.samples:
            notes.append(f"--samples does not apply to the {name} suite, which asks each prompt once.")
    return Job(
        scenario,
        Cast(models, options.get("system") or "", options.get("batch", False)),
        suites,
        tuple(dict.fromkeys([*obstacles, *notes])),
        tuple(obstacles),
    )


def _is_bare(model: ModelLike) -> bool:
    return isinstance(model, str) and model.partition(":")[0] not in PREFIXES
