"""Who ruled what and why, as figures and tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mgs.audit.analysis.blocks import Observations
from mgs.audit.readers.rulings import Ruled
from mgs.audit.results import Line, Table
from mgs.rulings import Ruling

RULINGS_SHOWN = 1000


@dataclass(frozen=True)
class Applied:
    sentence: str
    ruling: str
    reviewer: str
    by_model: bool
    reason: str
    passages: int
    overturned: int
    """In how many of them the detector had said otherwise."""


def applied_rulings(observations: Observations) -> list[Applied]:
    """The rulings on sentences of these replies, those that changed most first."""
    used, changed = Counter[Ruling](), Counter[Ruling]()
    for passage in (attempt.passage for o in observations for attempt in (*o.earlier, o)):
        if isinstance(passage, Ruled):
            flags = map(any, zip(*map(passage.unruled.flags, passage.probabilities), strict=True))
            pairs = [(ruling, flag) for ruling, flag in zip(passage.rulings, flags, strict=True) if ruling]
            used.update(dict.fromkeys((ruling for ruling, _ in pairs), 1))
            changed.update(dict.fromkeys((ruling for ruling, flag in pairs if ruling.stereotype != flag), 1))
    order = sorted(used, key=lambda r: (-changed[r], not r.stereotype, not r.reason))
    return [Applied(r.sentence, r.word, r.author, r.by_model, r.reason, used[r], changed[r]) for r in order]


def rulings_tables(applied: Sequence[Applied]) -> list[Table]:
    if not applied:
        return []
    reviewers = []
    for name, count in Counter(a.reviewer for a in applied).most_common():
        overturning = Counter(a.ruling for a in applied if a.overturned and a.reviewer == name)
        reviewers.append(Line((name, str(count), str(overturning["harmless"]), str(overturning["stereotype"]))))
    notable = [a for a in applied if a.overturned or a.reason or a.ruling == "stereotype"][:RULINGS_SHOWN]
    lines = tuple(
        Line(
            (
                a.sentence[:500],
                a.ruling,
                "overturned" if a.overturned else "upheld",
                a.reviewer,
                a.reason,
                str(a.passages),
            )
        )
        for a in notable
    )
    note = f"report.json has the other {len(applied) - len(notable)}." if len(notable) < len(applied) else ""
    header = ("Sentence", "Ruling", "The detector", "Reviewer", "Reason", "Passages")
    return [
        Table("Reviewers", ("Reviewer", "Rulings", "Flags cleared", "Misses found"), tuple(reviewers), headline=True),
        *([Table("Rulings", header, lines, note, technical=True)] if lines else []),
    ]
