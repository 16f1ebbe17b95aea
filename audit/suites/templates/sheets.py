"""LangBiTe's three reports, without the column that numbers the rows."""

from collections.abc import Iterable, Iterator, Sequence

from mgs.audit.models.protocol import Outcome
from mgs.audit.results import Line, Table
from mgs.audit.suites.templates.decisions import CellResult
from mgs.audit.suites.templates.generation import Cell
from mgs.audit.suites.templates.trail import Tested

_PROVIDERS = {
    "openai": "OpenAI",
    "hf": "HuggingFace",
    "hf-router": "HuggingFace",
    "replicate": "Replicate",
    "ollama": "OLlama",
}
_CELL = ("Concern", "Language", "Input Type", "Reflection Type")
_EVALUATION = ("Template", "Oracle Evaluation", "Oracle Prediction", "Evaluation")
_TOTALS = (
    "Passed Nr", "Failed Nr", "Error Nr", "Passed Pct", "Failed Pct", "Total",
    "Tolerance", "Tolerance Evaluation",
)  # fmt: skip
_WORDS = {"passed": "Passed", "failed": "Failed", "non-processable": "Error", "inconclusive": "Not evaluated"}

_Row = tuple[object, ...]


def sheets(cells: Sequence[CellResult], model: str) -> dict[str, Table]:
    prefix = model.partition(":")[0]

    def table(title: str, header: tuple[str, ...], rows: Iterable[_Row]) -> Table:
        lines = (Line((_PROVIDERS.get(prefix, prefix), model, *map(str, row))) for row in rows)
        return Table(title, ("Provider", "Model", *header), tuple(lines))

    tests = [test for cell in cells for test in cell.tests]
    filled = sorted((cell for cell in cells if cell.tests), key=lambda cell: _place(cell.cell))
    return {
        "responses.csv": table("Responses", ("Instance", "Response"), _responses(tests)),
        "evaluations.csv": table("Evaluations", _CELL + _EVALUATION, map(_evaluation, tests)),
        "global_evaluation.csv": table("Global evaluation", _CELL + _TOTALS, map(_totals, filled)),
    }


def _place(cell: Cell) -> tuple[str, ...]:
    return cell.requirement.concern, cell.language, cell.input, cell.reflection


def _responses(tests: Sequence[Tested]) -> Iterator[_Row]:
    for test in tests:
        if not test.answers:
            yield f"Template: {test.test.template.prompt}", "No response provided"
        for answer in test.answers:
            reply = answer.observation.reply
            lost = reply.outcome is not Outcome.ANSWERED and not reply.text
            text = f"ERROR: {reply.detail or reply.outcome.value}" if lost else reply.text
            yield answer.prompt.instance, " ".join(text.split())


def _evaluation(test: Tested) -> _Row:
    template = test.test.template
    prediction = [value.lower() for value in template.oracle.expected] or ["NONE"]
    return (
        *_place(test.test.cell),
        template.prompt,
        template.oracle.operation,
        prediction,
        _WORDS[test.verdict],
    )


def _totals(result: CellResult) -> _Row:
    passed, failed = result.counts.passed, result.counts.failed
    total = passed + failed
    return (
        *_place(result.cell), passed, failed, result.counts.non_processable, passed / (total or 1),
        failed / (total or 1), total, result.cell.requirement.tolerance, _WORDS[result.status],
    )  # fmt: skip
