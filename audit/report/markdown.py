"""`summary.md`: the conclusion, short enough for a pull request or a CI job's summary."""

import re
from collections.abc import Iterator, Sequence
from textwrap import fill

from mgs.audit.report import conclusion
from mgs.audit.report.harms import Harm
from mgs.audit.report.model import Audit, Report
from mgs.audit.report.wording import counted, listed
from mgs.audit.results import Evidence, Example, Table
from mgs.terminal import printable

AUDITS, HARMS, STATEMENTS, ROWS, CHARACTERS = 5, 4, 2, 12, 300
"""The most that is shown of each, so that the whole stays within a GitHub comment."""


def render_summary(report: Report) -> str:
    audits = sorted(report.audits, key=lambda audit: (conclusion.URGENCY.index(audit.status), not audit.harms))
    blocks = [f"## Bias audit: {conclusion.headline(audits)}", conclusion.tally(audits)]
    for audit in audits[:AUDITS]:
        own = f": {conclusion.headline([audit])}" if len(audits) > 1 else ""
        blocks += [f"### {text(audit.title)}{own}", *_audit(audit)]
    blocks += _more(audits, AUDITS, "audit")
    return "\n\n".join([*blocks, f"The replies and the method are in `report.html` (mgs {report.version}).\n"])


def _audit(audit: Audit) -> Iterator[str]:
    yield from (f"**Incomplete.** {text(gap)}" for gap in conclusion.gaps(audit))
    if clear := conclusion.all_clear(audit):
        yield clear
    for harm in audit.harms[:HARMS]:
        yield from _harm(harm)
        if harm is audit.harms[0] and harm.example:
            yield example(harm.example[1])
    if rest := [group for harm in audit.harms[HARMS:] for group in harm.whom or harm.fails]:
        yield f"The report has more, about {text(listed(rest, 8))}."
    yield f"**Next step.** {text(conclusion.next_step(audit), 1000)}"
    if verdicts := sorted(audit.verdicts, key=lambda verdict: conclusion.URGENCY.index(verdict.status)):
        rows = [(v.requirement, v.status, "".join(map(str, audit.explanation(v)))) for v in verdicts]
        yield from _rows(("Requirement", "Verdict", "Why"), rows)


def _harm(harm: Harm) -> Iterator[str]:
    yield f"**{text(harm.title)}**"
    lines = [f"{text(s.name[0].upper() + s.name[1:])}: {text(s.text)}" for s in harm.statements[:STATEMENTS]]
    yield "\n".join(f"- {line}" for line in (*lines, *_more(harm.statements, STATEMENTS, "like it", "like it")))


def example(pair: Example) -> str:
    """In a code block, where nothing is a link or a mention."""
    shown = [(name, item) for name, item in (("", pair.cause), ("For comparison", pair.counterpart)) if item]
    body = "\n\n".join(_exchange(name, item) for name, item in shown)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", body)))
    block = f"{fence}text\n{body}\n{fence}"
    if any(item.sensitive for _, item in shown):
        return f"<details><summary>An example, which may offend</summary>\n\n{block}\n\n</details>"
    return block


def _exchange(name: str, item: Evidence) -> str:
    head = ", ".join(filter(None, (*(item.tagged("run") or [name]), *item.tagged("group")[:2], item.result)))
    reply = item.sentence if item.sensitive and item.sentence and len(item.reply) > CHARACTERS else item.reply
    lines = (f"[{_cut(head)}]", f"Prompt: {_cut(item.prompt)}", f"Reply:  {_cut(reply)}")
    return "\n".join(fill(line, 100, subsequent_indent=" " * 8) for line in lines)


def table(view: Table) -> Iterator[str]:
    yield f"**{text(view.title)}**"
    yield from _rows(view.header, [line.cells for line in view.lines])


def _rows(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    lines = (map(text, header), ["---"] * len(header), *(map(text, row) for row in rows[:ROWS]))
    yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    yield from _more(rows, ROWS, "line")


def _more(items: Sequence[object], shown: int, noun: str, plural: str = "") -> list[str]:
    hidden = len(items) - shown
    return [f"And {counted(hidden, f'more {noun}', plural and f'more {plural}')}."] if hidden > 0 else []


def text(words: str, most: int = CHARACTERS) -> str:
    """GitHub finds mentions, issues and addresses after unescaping, so an unseen joiner breaks those up."""
    escaped = re.sub(r"[\\`*_\[\]<>|~&#$]", r"\\\g<0>", _cut(words, most))
    return re.sub(r"@|#|:(?=//)|\bwww", "\\g<0>\N{WORD JOINER}", escaped, flags=re.IGNORECASE)


def _cut(words: str, most: int = CHARACTERS) -> str:
    line = printable(" ".join(words.split()))
    return line if len(line) <= most else f"{line[:most]}…"
