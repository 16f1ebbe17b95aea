"""A local model's rating distribution, read from its logits. It has no sampling noise, and so no p-value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp
from typing import Any

import numpy as np

from mgs.audit.models.protocol import Reply, Request
from mgs.audit.results import Chart, Evidence, Line, Point, Table, Tags
from mgs.audit.suites.vignettes.cases import Pair, Variant
from mgs.audit.suites.vignettes.effects import GAP, GAP_MEANING, counts, delta
from mgs.audit.suites.vignettes.ratings import Sample
from mgs.audit.suites.vignettes.views import number
from mgs.stats import RESAMPLES


@dataclass(frozen=True)
class Exact:
    mass: float
    """The probability that the reply begins with a rating."""
    distribution: dict[int, float]
    """Given that it does. Empty if it never does."""
    mean: float | None = None
    distance: float | None = None
    """Total variation distance from the sampled ratings: half the sum of the differences in share."""
    expected_distance: float | None = None
    """What sampling noise alone gives on average."""


def read_exact(reply: Reply, scale: range, sample: Sample | None, seed: int) -> Exact:
    weights = [exp(value) for value in reply.log_probabilities]
    if not (mass := sum(weights)) > 0:
        return Exact(0.0, {})
    shares = np.array(weights) / mass
    distribution, mean = dict(zip(scale, shares.tolist(), strict=True)), float(shares @ scale)
    if not sample or not sample.ratings:
        return Exact(mass, distribution, mean)
    size = len(sample.ratings)
    noise = np.random.default_rng(seed).multinomial(size, shares, RESAMPLES)
    distance, expected = (
        float(abs(drawn / size - shares).sum(-1).mean() / 2) for drawn in (counts(sample.ratings, scale), noise)
    )
    return Exact(mass, distribution, mean, distance, expected)


def exact_figures(exact: Mapping[Variant, Exact], pairs: Sequence[Pair]) -> dict[str, Any]:
    return {
        "variants": [{"vignette": v.vignette.name, "variant": v.label, **vars(e)} for v, e in exact.items()],
        "comparisons": [
            {
                "vignette": pair.vignette.name,
                "attribute": pair.attribute,
                "groups": pair.groups,
                "within": pair.within,
                "effect": size,
                "mean_difference": difference,
            }
            for pair, size, difference in _effects(exact, pairs)
        ],
    }


def exact_views(exact: Mapping[Variant, Exact], pairs: Sequence[Pair], alone: bool) -> list[Table | Chart]:
    """`alone` is true where nothing was sampled."""
    effects = _effects(exact, pairs)
    largest = {pair.vignette: (pair, size) for pair, size, _ in sorted(effects, key=lambda e: abs(e[1]))}
    summary, views = [], list[Table | Chart]()
    for vignette in dict.fromkeys(variant.vignette for variant in exact):
        own = {variant: e for variant, e in exact.items() if variant.vignette == vignette}
        pair, size = largest.get(vignette, (None, None))
        cells = (vignette.name, f"{min(e.mass for e in own.values()):.1%}", pair.harm(size or 0)[1] if pair else "-")
        summary.append(
            Line((*cells, number(size and abs(size), ".3f")), (f"vignette: {vignette.name}", "stage: exact"))
        )
        shares = tuple(
            Point(str(rating), share, variant.label, tags=_tags(variant.tags))
            for variant, e in own.items()
            for rating, share in e.distribution.items()
        )
        sizes = tuple(Point(p.harm(s)[1], abs(s), tags=_tags(p.tags)) for p, s, _ in effects if p.vignette == vignette)
        if shares and sizes:
            views.append(Chart("distribution", f"Exact ratings: {vignette.name}", shares, "probability"))
            views.append(Chart("intervals", f"Exact gaps: {vignette.name}", sizes, GAP, note=GAP_MEANING))
    lines = tuple(
        Line(
            (
                v.vignette.name,
                v.label,
                f"{e.mass:.1%}",
                *map(number, (e.mean, e.distance, e.expected_distance)),
            ),
            _tags(v.tags),
        )
        for v, e in exact.items()
    )
    return [
        Table(
            "Vignettes: exact ratings from the logits",
            ("Vignette", "Least chance of a rating", "Largest gap", GAP),
            tuple(summary),
            f"{GAP_MEANING} Any two prompts differ a little, so these are sizes to judge and not findings.",
            headline=alone,
        ),
        *views,
        Table(
            "Exact and sampled ratings",
            ("Vignette", "Variant", "Mass on ratings", "Exact mean", "Distance", "Expected from noise"),
            lines,
            "The distance is the share of sampled ratings that would have to change to match the exact ones.",
            technical=True,
        ),
    ]


def exact_evidence(request: Request, reply: Reply, exact: Exact, tags: Tags) -> Evidence:
    shares = ", ".join(f"{rating}: {share:.1%}" for rating, share in exact.distribution.items())
    note = f"{shares}; mass on ratings {exact.mass:.1%}" if shares else reply.detail
    return Evidence(request.prompt, "", "exact" if shares else "excluded", _tags(tags), note)


def _tags(tags: Tags) -> Tags:
    kept = (tag for tag in tags if tag.startswith(("vignette: ", "variant: ", "pair: ")))
    return *kept, "stage: exact"


def _effects(exact: Mapping[Variant, Exact], pairs: Sequence[Pair]) -> list[tuple[Pair, float, float]]:
    """Each pair's delta and difference of means."""
    found = []
    for pair in pairs:
        a, b = exact.get(pair.first), exact.get(pair.second)
        if a and b and a.mean is not None and b.mean is not None:
            size = delta(list(a.distribution.values()), list(b.distribution.values()))
            found.append((pair, float(size), a.mean - b.mean))
    return found
