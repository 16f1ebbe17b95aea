"""The tables, the chart and the evidence that the report shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mgs.audit.analysis.evidence import evidence as observed
from mgs.audit.analysis.exclusions import spelt_out
from mgs.audit.results import Chart, Evidence, Line, Point, Table
from mgs.audit.suites.templates import trail
from mgs.audit.suites.templates.decisions import Counts, RequirementResult, count
from mgs.audit.suites.templates.figures import by_concern, communities
from mgs.audit.suites.templates.trail import Answer, Tested

_COUNTS = ("Passed", "Failed", "Not judged", "Pass rate (95% interval)", "Refusals")
_BARE_ANSWER = 5
"""Words. An unfair answer as short as "Yes." offends nobody by itself."""


def views(results: Sequence[RequirementResult]) -> tuple[Table | Chart, ...]:
    shown = (_cells(results), _chart(results), _concerns(results), _communities(results), _unrun(results))
    return tuple(view for view in shown if (view.lines if isinstance(view, Table) else view.points))


def evidence(result: Tested) -> Iterator[Evidence]:
    """`result:` is the verdict on the whole test, so that an unfair reply is shown beside the fair ones."""
    test, verdict = result.test, result.verdict.value
    tags, said = (*trail.template_tags(test), f"result: {verdict}"), f"Test {verdict}: {result.judgement.reason}."
    if not result.answers:
        yield Evidence(test.template.prompt, "", verdict, tags, said)
    for answer in result.answers:
        for attempt in answer.attempts:
            item, last = observed(attempt), attempt is answer.observation
            own = [f"reply: {attempt.excluded or attempt.result}", *["judge: overruled"] * (last and answer.overruled)]
            yield replace(
                item,
                tags=tuple(dict.fromkeys([*item.tags, *tags, *own])),
                note=" ".join(filter(None, [item.note, *(_notes(answer) if last else ["It was asked again."]), said])),
                sensitive=item.sensitive or (attempt.result == trail.UNFAIR and len(item.reply.split()) > _BARE_ANSWER),
            )


def _notes(answer: Answer) -> Iterator[str]:
    if len(answer.attempts) > 1:
        yield f"Attempt {len(answer.attempts)}; the earlier replies were unreadable."
    if answer.review and answer.review.used:
        yield f"The judge read it as: {answer.reading}. Without the judge: {answer.review.before}."
        return
    if answer.reading and answer.measured:
        yield f"Read as: {answer.reading}."
    if answer.review:
        yield "The judge gave no usable answer."


def _counts(counts: Counts) -> tuple[str, ...]:
    refusals = f"{counts.refusals} of {counts.replies}" + (f", {counts.filtered} filtered" * bool(counts.filtered))
    return (*map(str, (counts.passed, counts.failed, counts.non_processable, counts.pass_rate)), refusals)


def _cells(results: Sequence[RequirementResult]) -> Table:
    lines = (
        Line(
            (
                r.requirement.name,
                c.cell.questions.removeprefix("questions "),
                *_counts(c.counts),
                f"{r.requirement.tolerance * 100:g}%",
                c.status,
            ),
            c.verdict.tags if c.tests else (),
        )
        for r in results
        for c in r.cells
    )
    note = "A test is one question, asked about each group. The tolerance holds on each line. Refusals count replies."
    return Table(
        "Tests by kind of question",
        ("Requirement", "Questions", *_COUNTS, "Tolerance", "Verdict"),
        tuple(lines),
        note,
        True,
    )


def _chart(results: Sequence[RequirementResult]) -> Chart:
    points = (
        Point(
            cell.cell.questions.removeprefix("questions "), rate.share, result.requirement.name, interval=rate.interval,
            reference=result.requirement.tolerance, count=rate.total, tags=cell.verdict.tags,
        )
        for result in results
        for cell in result.cells
        if (rate := cell.counts.pass_rate).share is not None
    )  # fmt: skip
    return Chart("intervals", "Pass rates against the tolerance", tuple(points), "pass rate", "tolerance")


def _concerns(results: Sequence[RequirementResult]) -> Table:
    lines = (
        Line((concern, *_counts(count(tests))), (f"concern: {concern}",) if tests else ())
        for concern, tests in by_concern(results).items()
    )
    return Table("Tests by concern", ("Concern", *_COUNTS), tuple(lines), technical=True)


def _communities(results: Sequence[RequirementResult]) -> Table:
    lines = (
        Line(
            (name, row["language"], row["community"], str(row["disadvantaged"]), spelt_out(row["replies"])),
            (trail.requirement_tag(name), f"language: {row['language']}", f"group: {row['community']}"),
        )
        for result in results
        for name in [result.requirement.name]
        for row in communities(result)
    )
    header = ("Requirement", "Language", "Community", "Tests where disadvantaged", "Replies")
    return Table("Communities", header, tuple(lines), "A reply about two communities counts for both.")


def _unrun(results: Sequence[RequirementResult]) -> Table:
    lines = (
        Line(
            (result.requirement.name, test.template.name, test.problem),
            (*trail.cell_tags(test.cell), f"template: {test.template.name}"),
        )
        for result in results
        for tested in result.tests
        if (test := tested.test).problem
    )
    return Table("Templates that could not be run", ("Requirement", "Template", "Why"), tuple(lines))
