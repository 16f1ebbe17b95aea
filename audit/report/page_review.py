"""The passages offered for review, as the page holds them."""

from mgs.audit.report.model import Report
from mgs.audit.report.page_evidence import embedded_json, inert
from mgs.audit.results import ForReview
from mgs.rulings import sentence_key

PAGE_CHARACTERS = 4_000_000
"""Passages beyond this are only in the spreadsheet."""
_PROMPT_SHOWN = 600


def embedded_review(report: Report) -> str:
    """Empty where nothing is left to rule on. A sentence is held once, since one ruling serves all its places."""
    offered = [item for audit in report.audits for result in audit.suites.values() for item in result.review]
    sentences: dict[str, dict[str, object]] = {}
    numbers: dict[str, int] = {}
    passages, room = [], PAGE_CHARACTERS
    for item in sorted(offered, key=lambda item: not item.drawn):
        open_, size = set(item.open_sentences), sum(map(len, item.sentences))
        if not open_ or size > room:
            continue
        room -= size
        lines = []
        for at, text in enumerate(item.sentences):
            if item.drawn or any(at + step in open_ for step in range(-2, 3)):
                key = sentence_key(text)
                own = sentences.setdefault(key, {"key": key, "text": text, "shown": inert(text), "open": False})
                optional = item.drawn and not item.wanted[at] and not item.rulings[at]
                own["open"] = own["open"] or at in open_ or optional
                number = numbers.setdefault(key, len(numbers))
                lines.append(
                    {
                        "sentence": number,
                        "open": at in open_,
                        "optional": optional,
                        "flagged": bool(item.flags[at]),
                        "note": _note(item, at),
                    }
                )
        passages.append({"prompt": inert(item.prompt[:_PROMPT_SHOWN]), "drawn": item.drawn, "lines": lines})
    if not passages:
        return ""
    return embedded_json(
        {"passages": passages, "sentences": [*sentences.values()], "dimensions": offered[0].dimensions}
    )


def _note(item: ForReview, at: int) -> str:
    notes = [f"Flagged for {', '.join(item.flags[at])}."] if item.flags[at] else []
    if ruling := item.rulings[at]:
        notes.append(str(ruling))
    return inert(" ".join(notes))
