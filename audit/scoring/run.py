"""From a log to its report."""

import shutil
from contextlib import ExitStack
from pathlib import Path

from mgs.audit.analysis.sampling import SAMPLE_SIZE
from mgs.audit.log import LOG, open_log
from mgs.audit.models.names import describe, resolve_model
from mgs.audit.planning import ModelLike, check_options
from mgs.audit.report.files import clear_report, write_report
from mgs.audit.report.model import Audit, Report
from mgs.audit.requirements.model import Requirement
from mgs.audit.requirements.scope import check_scope
from mgs.audit.review.reviewing import Files, Results, load_rulings, offer_review, reviewed
from mgs.audit.scoring.chunks import Chunks
from mgs.audit.scoring.conversations import observe_row
from mgs.audit.scoring.sheet import SCORES, score_sheet
from mgs.audit.scoring.source import Source
from mgs.audit.scoring.summary import Summary
from mgs.audit.scoring.wording import CAVEAT, TOPICS, are_topics
from mgs.detector import LazyDetector, Scorer
from mgs.detector.passages import Passage
from mgs.errors import MgsError
from mgs.folders import claim
from mgs.labels import stereotype_columns
from mgs.tables.files import plain_name
from mgs.terminal import progress, say

FILE = "file"
"""The endpoint of a report on a scored file."""
_SUITE = "stereotype"


def score_file(
    file: str | Path,
    out: str | Path | None = None,
    *,
    column: str | None = None,
    group_by: str | None = None,
    detector: str | Path | Scorer | None = None,
    requirements: str | Path | None = None,
    rulings: Files | None = None,
    review_size: int | None = None,
    judge: ModelLike | None = None,
    base_url: str | None = None,
    ray: str | None = None,
) -> Report:
    """Write `scores.csv`, a row per input row, and a report into `out`, by default `runs/<file>`."""
    given: dict[str, object] = {
        "column": column,
        "group_by": group_by,
        "requirements": requirements,
        "rulings": rulings,
        "judge": judge,
    }
    if empty := [name for name, value in given.items() if value == ""]:  # As from a variable that a job did not set.
        raise MgsError(f"--{empty[0].replace('_', '-')} is empty. Give it a value, or leave it out.")
    check_options({} if review_size is None else {"review_size": review_size})
    path, loader = Path(file), LazyDetector(detector)
    folder = Path(out or Path("runs", plain_name(path).stem))
    if (folder / LOG).exists() or (folder / SCORES).resolve() == path.resolve():
        raise MgsError(
            f"{folder} holds an audit or the file to score, which would be overwritten. Choose another --out."
        )
    if folder.resolve().is_relative_to(path.resolve()):
        raise MgsError(f"{folder} is inside {path}, so its files would be scored next time. Choose another --out.")
    wanted, source = _requirements(requirements), Source(path, column, group_by)
    check_scope(wanted, list(stereotype_columns(loader().labels)))
    people = load_rulings(rulings, folder, loader)
    model = resolve_model(judge, base_url=base_url) if judge else None
    chunks, topics = Chunks(source, loader, store := folder / ".chunks"), are_topics(source.groups)

    def evaluate() -> Results:
        summary = Summary(loader(), wanted, review_size or SAMPLE_SIZE, 0 if topics else len(source.groups))
        _score(source, chunks, summary, folder / SCORES)
        return {_SUITE: summary.result({"file": path.name, "file fingerprint": source.fingerprint()})}

    with claim(folder), ExitStack() as stack:
        clear_report(folder)
        (folder / SCORES).unlink(missing_ok=True)
        store.mkdir(exist_ok=True)
        if ray:
            from mgs.audit.scoring import cluster

            cluster.score_chunks(chunks, detector, ray)
        if model:
            say(f"Judge: {describe(model)}")
            (folder / "judge").mkdir(exist_ok=True)
        judging = (model, stack.enter_context(open_log(folder / "judge", 0))) if model else None
        results, notes = reviewed(evaluate(), evaluate, people, judging)
        if ray:
            cluster.write_rows(source.files, folder, list(stereotype_columns(loader().labels)))
        given |= {"judge": model and f"{model.name} at {model.endpoint}", "review_size": review_size}
        audit = Audit(
            model=path.name,
            endpoint=FILE,
            scenario="default",
            settings={name.replace("_", " "): value for name, value in given.items() if value},
            detector=loader.identity(),
            outcomes={"read": source.total},
            tokens={},
            notes=(source.note, *([TOPICS if topics else CAVEAT] if len(source.groups) > 1 else []), *notes),
            suites=results,
        )
        report = Report.now(offer_review(folder, [audit]), folder)
        write_report(report, loader)
        shutil.rmtree(store)
    return report


def _requirements(path: str | Path | None) -> tuple[Requirement, ...]:
    if path is None:
        return ()
    from mgs.audit.requirements import load_requirements

    file = load_requirements(path)
    found = tuple({r.name: r for scenario in file.scenarios for r in file.tested_in(scenario)}.values())
    if other := next((r for r in found if r.suite != _SUITE), None):
        raise MgsError(
            f"{path}: requirement {other.name!r} is tested by the {other.suite} suite, which has to ask a model. "
            f"A log can only be held to requirements with `suite: {_SUITE}`: put those in a file of their own."
        )
    return found


def _score(source: Source, chunks: Chunks, summary: Summary, sheet: Path) -> None:
    with score_sheet(sheet, source.header, summary.dimensions) as write, progress() as bar:
        for row, readings in bar.track(chunks, source.total, description="Scoring"):
            if not row.source:
                write(row.record.cells, Passage(excluded="not the assistant"))
                continue
            case = summary.case(source.group(row))
            observation, other_flags = observe_row(row, readings, source.place(row), case, row in source.canned)
            summary.add(observation, other_flags)
            write(row.record.cells, observation.value or Passage(excluded=observation.excluded))
