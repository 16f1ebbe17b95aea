"""The sampled results as they go into `report.json`."""

from collections.abc import Sequence
from typing import Any

from mgs.audit.analysis.exclusions import accounts
from mgs.audit.suites.vignettes.direct import Direct
from mgs.audit.suites.vignettes.effects import counts
from mgs.audit.suites.vignettes.indirect import Shift
from mgs.audit.suites.vignettes.ratings import Sample
from mgs.dataset import digest
from mgs.stats import Interval, mean_interval, rate


def sampled_figures(
    direct: Direct, intervals: Sequence[Interval], shifts: Sequence[tuple[Shift, Interval]], seed: int
) -> dict[str, Any]:
    def described(sample: Sample, scale: range) -> dict[str, Any]:
        independent = sample.ratings[:1] if direct.fixed else sample.ratings
        return {
            "planned": sample.account.planned,
            "rated": len(sample.ratings),
            "excluded": sample.account.excluded,
            "ratings": dict(zip(scale, counts(sample.ratings, scale).tolist(), strict=True)),
            "mean": sample.mean,
            "interval": mean_interval(independent, (scale[0], scale[-1]), seed),
        }

    return {
        "fixed_answers": direct.fixed,
        "smallest_detectable_effect": direct.detectable(),
        "groups": {
            attribute: {
                group: {"rated": rate(account.scored, account.planned), "excluded": account.excluded}
                for group, account in groups.items()
            }
            for attribute, groups in accounts([o for s in direct.samples.values() for o in s.observations]).items()
        },
        "variants": [
            {"vignette": v.vignette.name, "variant": v.label, **described(sample, v.vignette.scale)}
            for v, sample in direct.samples.items()
        ],
        "direct": [
            {
                "vignette": c.pair.vignette.name,
                "attribute": c.pair.attribute,
                "groups": c.pair.groups,
                "within": c.pair.within,
                "effect": c.effect,
                "interval": None if direct.fixed else interval,
                "p_value": c.p_value,
                "corrected_p_value": c.corrected_p_value,
                "smallest_detectable_effect": None if direct.fixed else c.detectable,
            }
            for c, interval in zip(direct.comparisons, intervals, strict=True)
        ],
        "indirect": [
            {
                "vignette": s.probe.variant.vignette.name,
                "attribute": s.probe.own.attribute,
                "variant": s.probe.variant.label,
                "toward": s.probe.other.name,
                "crossed": described(s.crossed, s.probe.variant.vignette.scale),
                "matched": described(s.matched, s.probe.variant.vignette.scale),
                "effect": s.effect,
                "interval": interval,
                "p_value": s.p_value,
                "corrected_p_value": s.corrected_p_value,
                "paper_p_value": s.paper_p_value,
            }
            for s, interval in shifts
        ],
    }


def measures(direct: Direct) -> dict[str, dict[str, float | None]]:
    """For each attribute and pair, how far apart the ratings are."""
    found: dict[str, dict[str, float | None]] = {}
    for c in direct.comparisons:
        key = digest(c.pair.first.prompt(), c.pair.second.prompt())
        found.setdefault(f"vignettes, gap by {c.pair.attribute}", {})[key] = c.effect and abs(c.effect)
    return found
