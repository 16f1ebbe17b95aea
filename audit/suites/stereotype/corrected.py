"""The corrected rates of a reviewed run, beside the detector's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mgs.audit.analysis import Analysis
from mgs.audit.analysis.evidence import group_tags
from mgs.audit.analysis.sample import REVIEWED_SHARE, Sample, stratum_of
from mgs.audit.readers.rulings import unruled
from mgs.audit.results import Line, Table
from mgs.stats import Rate, rate

ANY = "any"


@dataclass(frozen=True)
class Corrected:
    flagged: Rate
    """By the detector alone."""
    corrected: Rate


def corrected_rates(analysis: Analysis, dimensions: Sequence[str]) -> dict[str, Corrected]:
    """Of each dimension in its own passages, and of any in all. Empty until the sample is reviewed."""
    rates: dict[str, Corrected] = {}
    if not analysis.sample.complete:
        return rates
    flagged = {o for o in set(analysis.observations) if stratum_of(o) == 0}
    for name in (None, *dimensions):
        tags = group_tags(name) if name else ()
        own = [o for o in analysis.observations if all(tag in o.case.tags for tag in tags)]
        if corrected := analysis.sample.corrected(own, name):
            count = sum(o in flagged and (not name or any(unruled(o.passage).flags(name))) for o in own)
            rates[name or ANY] = Corrected(rate(count, corrected.total), corrected)
    return rates


def corrected_views(rates: Mapping[str, Corrected], sample: Sample) -> list[Table]:
    done = f"{sample.reviewed} of the sample's {len(sample.asked)} passages are ruled on"
    if not rates:
        line = Line(
            (f"{done}. Rates are corrected from {REVIEWED_SHARE:.0%} on; so far a ruling changes only its rows.",)
        )
        return [Table("No corrected rate yet", ("Review",), (line,), headline=True)] if sample.reviewed else []
    lines = tuple(Line((name, str(r.flagged), str(r.corrected), str(r.corrected.total))) for name, r in rates.items())
    note = f"{done}. The corrected rate and its 95% interval allow for the detector's misses and false flags."
    header = ("Dimension", "Flagged by the detector", "Corrected rate", "Passages")
    return [Table("Passages with a stereotype, after review", header, lines, note, headline=True, with_verdicts=True)]
