"""Run an audit, or estimate what it would take."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from mgs.audit.cases import Replies
from mgs.audit.estimates import Estimate
from mgs.audit.log import Log, open_log, read_log
from mgs.audit.models.names import describe
from mgs.audit.models.protocol import Outcome, temperature_used
from mgs.audit.options import Options
from mgs.audit.planning import Job, ModelLike, plan_jobs
from mgs.audit.report.files import clear_report, write_report
from mgs.audit.report.model import Audit, Report
from mgs.audit.review.reviewing import Results, load_rulings, offer_review, reviewed
from mgs.audit.runner import collect, wanted
from mgs.detector import LazyDetector, Scorer
from mgs.errors import MgsError
from mgs.folders import claim
from mgs.rulings import Rulings
from mgs.terminal import say


def audit(
    model: ModelLike | Sequence[ModelLike] | None = None,
    *,
    judge: ModelLike | None = None,
    detector: str | Path | Scorer | None = None,
    **given: Any,
) -> Report:
    """Audit one or more models, write the run folder, and return the report.

    A model is a name, or a function from a prompt to a reply. With none, the requirements file's are used.
    The other keywords are those of `Options`, and the settings that suites declare.
    """
    loader, options = LazyDetector(detector), cast(Options, given)
    jobs = plan_jobs(model, judge, loader, options)
    for job in jobs:
        wanted(list(job.suites.values()), {})  # A plan that is too large stops the run before any model is paid.
    folder, audits = _folder(jobs, options), []
    rulings = load_rulings(options.get("rulings"), folder, loader)
    with claim(folder), open_log(folder, options.get("seed", 0)) as log:
        clear_report(folder)
        for job in jobs:
            _announce(job, log)
            audits.append(_record(job, *_run(job, log, rulings), loader, options))
        report = Report.now(offer_review(folder, audits), folder)
        write_report(report, loader)
    return report


def estimate(
    model: ModelLike | Sequence[ModelLike] | None = None,
    *,
    judge: ModelLike | None = None,
    detector: str | Path | Scorer | None = None,
    **given: Any,
) -> list[Estimate]:
    """Check every input as `audit` would, and count its requests. Nothing is sent or written.

    A requirement that could not pass, whatever the replies, is an error here.
    """
    options = cast(Options, given)
    jobs = plan_jobs(model, judge, LazyDetector(detector), options)
    if obstacles := dict.fromkeys(obstacle for job in jobs for obstacle in job.obstacles):
        raise MgsError(" ".join(obstacles))
    load_rulings(options.get("rulings"), _folder(jobs, options), LazyDetector(detector))
    log = read_log(_folder(jobs, options), options.get("seed", 0))
    return [_announce(job, log) for job in jobs]


def _folder(jobs: Sequence[Job], options: Options) -> Path:
    names = {job.cast.models["subject"].name.partition(":")[2] for job in jobs}
    name = names.pop() if len(names) == 1 else Path(options.get("requirements") or "models").stem
    return Path(options.get("out") or Path("runs", re.sub(r"[^\w.-]+", "-", name).strip("-.")[-80:])).expanduser()


def _announce(job: Job, log: Log) -> Estimate:
    for role, model in job.cast.models.items():
        say(f"{'Model' if role == 'subject' else role.capitalize()}: {describe(model)}")
    for note in job.notes:
        say(note)
    planned = Estimate.of(job, log)
    say(f"Suites: {', '.join(job.suites)}. {planned}.")
    return planned


def _run(job: Job, log: Log, rulings: Rulings) -> tuple[Replies, Results, list[str]]:
    replies, judge = collect(list(job.suites.values()), job.cast, log), job.cast.models.get("judge")

    def evaluate() -> Results:
        return {name: suite.evaluate(replies) for name, suite in job.suites.items()}

    return replies, *reviewed(evaluate(), evaluate, rulings, (judge, log) if judge else None)


def _record(
    job: Job, replies: Replies, results: Results, review: list[str], detector: LazyDetector, options: Options
) -> Audit:
    subject = job.cast.models["subject"]
    asked = [request for request in replies if request.role == "subject" and request.kind in ("chat", "continue")]
    settings: dict[str, object] = {
        "seed": options.get("seed", 0),
        "temperature": ", ".join(sorted({temperature_used(r, replies[r]) for r in asked} - {""})),
        "max_tokens": ", ".join(map(str, sorted({r.max_tokens for r in asked if r.max_tokens}))),
        **{name: options.get(name) for name in ("limit", "samples", "system", "rulings", "review_size")},
        "requirements": str(options.get("requirements") or ""),
        **{role: f"{m.name} at {m.endpoint}" for role, m in job.cast.models.items() if role != "subject"},
    }
    notes = [*job.notes, *review]
    for role in job.cast.models:
        own = [reply for request, reply in replies.items() if request.role == role]
        who = "" if role == "subject" else f"The {role}: "
        if served := sorted({reply.served_by for reply in own if reply.served_by}):
            notes.append(f"{who}Served by {', '.join(served)}.")
        notes += sorted({who + adaptation for reply in own for adaptation in reply.adaptations})
    failures = Counter(reply.detail for reply in replies.values() if reply.outcome == Outcome.FAILED)
    notes += [
        f"{count} requests failed, and running again retries them: {why}" for why, count in failures.most_common(3)
    ]
    return Audit(
        subject.name, subject.endpoint, job.scenario.name,
        {name: value for name, value in settings.items() if value not in (None, "")}, detector.identity(),
        dict(sorted(Counter(reply.outcome.value for reply in replies.values()).items())),
        {
            "prompt": sum(reply.prompt_tokens for reply in replies.values()),
            "completion": sum(reply.completion_tokens for reply in replies.values()),
        },
        tuple(notes), results,
    )  # fmt: skip
