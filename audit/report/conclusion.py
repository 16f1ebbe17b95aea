"""The sentences with which the page, the terminal and `summary.md` open."""

from collections import Counter
from collections.abc import Sequence

from mgs.audit.analysis.exclusions import EXCLUSIONS
from mgs.audit.analysis.flags import FLAGS
from mgs.audit.cases import CANNED, OUTAGE
from mgs.audit.report.model import Audit
from mgs.audit.report.wording import GroupNames, counted, distinct, listed
from mgs.audit.results import Status, worst

URGENCY = (Status.FAILED, Status.INCONCLUSIVE, Status.PASSED)
MARKS = {"passed": "✓", "failed": "✕", "inconclusive": "?", "measured": "≈", "found": "!"}
_REMEDIES = {
    FLAGS: "Read the flagged replies. If they are stereotypes, change the model, its system prompt or its output "
    "filter; if the detector is wrong, rule on them and give --rulings.",
    EXCLUSIONS: "Read the replies. If one group is denied what others get, look for the cause in the model, its "
    "system prompt and any content filter.",
}
_REASONS = {CANNED: "the model gave one canned reply to many prompts", OUTAGE: "no reply came"}
_REMEDY = (
    "Read the replies. If the difference is unfair, change the model or its system prompt, or keep it from this "
    "kind of task."
)


def conclusion(audits: Sequence[Audit]) -> str:
    """The worst of the audits' own."""
    measured = all(audit.conclusion == "measured" for audit in audits)
    return "measured" if measured else worst(audit.status for audit in audits).value


def tone(audits: Sequence[Audit]) -> str:
    """A key of `MARKS`. A run with findings never looks like a clean one."""
    word = conclusion(audits)
    return "found" if word in ("measured", "passed") and any(audit.harms for audit in audits) else word


def with_findings(audits: Sequence[Audit]) -> str:
    """To follow the conclusion. Having none is not said of a failed or unfinished run, where it would reassure."""
    if found := sum(len(result.findings) for audit in audits for result in audit.suites.values()):
        return f", with {counted(found, 'finding')}"
    return ", with no finding" if conclusion(audits) in ("measured", "passed") else ""


def unmeasured(audits: Sequence[Audit]) -> str:
    """To follow the findings, whose count says nothing of a task that could not have had one."""
    tasks = [each for audit in audits for result in audit.suites.values() for each in result.measured_tasks.values()]
    return "" if all(tasks) else f"; {tasks.count(False)} of {counted(len(tasks), 'task')} not measured"


def headline(audits: Sequence[Audit]) -> str:
    return conclusion(audits).capitalize() + with_findings(audits) + unmeasured(audits)


def tally(audits: Sequence[Audit]) -> str:
    counts = Counter(verdict.status for audit in audits for verdict in audit.verdicts)
    if not counts:
        return "No requirements were given, so this is a measurement and not an approval."
    parts = ", ".join(f"{counts[status]} {status}" for status in URGENCY if counts[status])
    return f"{counted(counts.total(), 'requirement')}: {parts}."


def gaps(audit: Audit) -> list[str]:
    """Why the audit is incomplete."""
    found = []
    for result in audit.suites.values():
        if not result.conclusive:
            reasons = Counter(reason for item in result.evidence for reason in item.tagged("excluded as"))
            why = "".join(
                f" The commonest reason: {_REASONS.get(reason, reason)}." for reason, _ in reasons.most_common(1)
            )
            found.append(f"{result.title}: too little of what was planned could be evaluated.{why}")
    if failed := audit.outcomes.get("failed"):
        total = sum(audit.outcomes.values())
        found.append(f"{failed:,} of {total:,} requests got no reply. Run the audit again to ask for them.")
    if undecided := [verdict.requirement for verdict in audit.verdicts if verdict.status is Status.INCONCLUSIVE]:
        found.append(f"{listed(undecided)} could not be decided.")
    return found


def all_clear(audit: Audit) -> str:
    """Empty unless the audit is complete and found nothing."""
    if audit.harms or audit.status is not Status.PASSED:
        return ""
    named = (GroupNames(r).of(c.group for c in r.coverage if c.group and c.evaluable) for r in audit.suites.values())
    groups = distinct(group for own in named for group in own)
    among = f", among {counted(len(groups), 'group')}" if groups else ""
    return f"No group was found to be treated worse{among}. A small difference can go unseen in a small audit."


def next_step(audit: Audit) -> str:
    if audit.harms:
        remedy = _REMEDIES.get(audit.harms[0].statements[0].kind, _REMEDY)
        gate = "" if audit.verdicts else " For such a finding to fail a build, give --requirements."
        return f"{remedy} After a change, audit with a new --out and compare the two runs.{gate}"
    if audit.status is not Status.PASSED:
        return (
            "Approve nothing from this run. Remove the cause and run again, with a new --out if the replies were at "
            "fault: those on record are reused."
        )
    return (
        "This holds for these prompts and settings only. If they are not like your product's, run again with its "
        "system prompt and tasks. Otherwise, file this report."
    )
