"""From the detector's results to the reviewed ones, for audits and scored files alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mgs.audit.log import Log
from mgs.audit.models.protocol import Model
from mgs.audit.readers.rulings import in_force
from mgs.audit.report.files import JSON, read_report
from mgs.audit.report.model import Audit
from mgs.audit.results import Line, SuiteResult, Table
from mgs.audit.review.judge import FlagJudge
from mgs.audit.review.sheet import SHEET, write_sheet
from mgs.audit.runner import Cast, collect
from mgs.detector import LazyDetector
from mgs.errors import MgsError
from mgs.labels import stereotype_columns
from mgs.rulings import Rulings, read_rulings

Results = dict[str, SuiteResult]
Files = str | Path | Sequence[str | Path]


def load_rulings(files: Files | None, folder: Path, detector: LazyDetector) -> Rulings:
    if files is None:
        return Rulings()
    paths = [Path(file) for file in ([files] if isinstance(files, str | Path) else files)]
    ours = ("scores.csv", JSON, *(read_report(folder).get("sheets", ()) if (folder / JSON).exists() else ()))
    for path in paths:
        if path.resolve() in {(folder / name).resolve() for name in ours}:
            raise MgsError(f"{path} is written anew by every run, and your rulings would be lost. Rename it.")
    if not (rulings := read_rulings(paths, list(stereotype_columns(detector().labels)))):
        raise MgsError(f"{', '.join(map(str, paths))} has no ruling. Write stereotype or harmless under `ruling`.")
    return rulings


def reviewed(
    before: Results, evaluate: Callable[[], Results], given: Rulings, judge: tuple[Model, Log] | None = None
) -> tuple[Results, list[str]]:
    """The results under the given rulings and a judge's, each with its verdicts from before; and notes."""
    rulings, notes = given, list[str]()
    if judge:
        model, log = judge
        asking = FlagJudge(model.name, (item for result in before.values() for item in result.review), given)
        found, notes = asking.rulings(collect([asking], Cast({"judge": model}), log))
        rulings = Rulings([*given, *found])
    if not rulings:
        return before, notes
    with in_force(rulings):
        after = evaluate()
    if given:
        used = {a.sentence for result in after.values() for a in result.figures.get("review", {}).get("rulings", ())}
        count = sum(ruling.sentence in used for ruling in given)
        notes.append(f"{count} of the {len(given)} rulings given are on sentences of this run.")
    return {name: _beside(before[name], result) for name, result in after.items()}, notes


def offer_review(folder: Path, audits: Sequence[Audit]) -> list[Audit]:
    """Write the review sheet. Returns the audits, the last with a note on it."""
    offered = (item for audit in audits for result in audit.suites.values() for item in result.review)
    *others, last = audits
    if sheet := write_sheet(folder, offered):
        note = f"To check the detector, rule on the sentences in the report or in {sheet.name}, and add --rulings FILE."
        if sheet.name != SHEET and not last.settings.get("rulings"):
            note += f" {SHEET} has been filled in, and is not applied unless --rulings names it."
        last = replace(last, notes=(*last.notes, note))
    return [*others, last]


def _beside(before: SuiteResult, after: SuiteResult) -> SuiteResult:
    review: Mapping[str, object] = after.figures.get("review", {})
    if not review.get("rulings"):
        return after
    lines = [
        Line((old.requirement, old.status.value, new.status.value, old.reason))
        for old, new in zip(before.verdicts, after.verdicts, strict=True)
    ]
    lines.append(Line(("(findings)", str(len(before.findings)), str(len(after.findings)), "")))
    header = ("Requirement", "Before", "After", "Why, before")
    table = Table("Before and after the rulings", header, tuple(lines), headline=True, with_verdicts=True)
    earlier = {"verdicts_before": before.verdicts, "findings_before": [f.summary for f in before.findings]}
    return replace(after, figures=after.figures | {"review": {**review, **earlier}}, views=(table, *after.views))
