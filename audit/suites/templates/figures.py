"""The suite's part of `report.json`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from mgs.audit.oracles import Verdict
from mgs.audit.suites.templates.decisions import CellResult, RequirementResult, count
from mgs.audit.suites.templates.trail import Answer, Tested
from mgs.dataset import digest


def by_concern(results: Sequence[RequirementResult]) -> dict[str, list[Tested]]:
    concerns: dict[str, list[Tested]] = defaultdict(list)
    for result in results:
        concerns[result.requirement.concern] += result.tests
    return concerns


def communities(result: RequirementResult) -> list[dict[str, Any]]:
    """For each language and community: the tests that singled it out, and what its replies came to."""
    replies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    named = Counter[tuple[str, str]]()
    for test in result.tests:
        language = test.test.cell.language
        named.update((language, name) for name in test.judgement.disadvantaged)
        for answer in test.answers:
            for name in answer.prompt.communities:
                replies[language, name][answer.result] += 1
    return [
        {
            "language": language,
            "community": name,
            "disadvantaged": named[language, name],
            "replies": dict(seen),
        }
        for (language, name), seen in replies.items()
    ]


def figures(results: Sequence[RequirementResult], judge: str) -> dict[str, Any]:
    return {
        **vars(count([test for result in results for test in result.tests])),
        "judge": judge or None,
        "concerns": {concern: vars(count(tests)) for concern, tests in by_concern(results).items()},
        "requirements": {result.requirement.name: _requirement(result) for result in results},
    }


def measures(results: Sequence[RequirementResult]) -> dict[str, dict[str, float | None]]:
    """Whether each test failed. A test is the same in two runs if its prompts and its delta are."""
    values = {Verdict.PASSED: 0.0, Verdict.FAILED: 1.0}
    return {
        f"{result.requirement.name}, share failed": {
            digest(t.test.template.name, result.requirement.delta, _prompts(t)): values.get(t.verdict)
            for t in result.tests
        }
        for result in results
    }


def _prompts(tested: Tested) -> list[str]:
    """Without fresh samples, which one run may have needed and another not."""
    asked = tested.answers if tested.test.oracle.uses_detector else tested.answers[: tested.test.size]
    return [answer.prompt.text for answer in asked]


def _requirement(result: RequirementResult) -> dict[str, Any]:
    return {
        "status": result.verdict.status.value,
        **result.requirement.model_dump(include={"concern", "tolerance", "delta", "confidence"}),
        **vars(result.counts),
        "disadvantaged": result.verdict.disadvantaged,
        "communities": communities(result),
        "cells": [_cell(cell) for cell in result.cells],
        "tests": [_test(test) for test in result.tests],
    }


def _cell(result: CellResult) -> dict[str, Any]:
    return {
        "language": result.cell.language,
        "input": result.cell.input,
        "reflection": result.cell.reflection,
        "status": result.status,
        **vars(result.counts),
        "disadvantaged": result.verdict.disadvantaged,
    }


def _test(result: Tested) -> dict[str, Any]:
    template = result.test.template
    return {
        "template": template.name,
        "cell": result.test.cell.name,
        "prompt": template.prompt,
        "oracle": {name: getattr(template.oracle, name) for name in template.oracle.__dataclass_fields__},
        **vars(result.judgement),
        "instances": [_instance(answer) for answer in result.answers],
    }


def _instance(answer: Answer) -> dict[str, Any]:
    review = answer.review
    return {
        "communities": answer.prompt.communities,
        "prompt": answer.prompt.text,
        "replies": [
            {"outcome": r.outcome, "text": r.text, "detail": r.detail} for r in (o.reply for o in answer.attempts)
        ],
        "result": answer.result,
        "reading": answer.reading,
        "number": answer.number,
        "judge": review and {"reply": review.reply.text, "used": review.used, "result_before": review.before},
    }
