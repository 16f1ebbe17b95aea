"""What is significant in the stereotype figures."""

from collections import Counter
from collections.abc import Mapping

from mgs.audit.results import Finding
from mgs.audit.suites.dimensions import Figures, NeutralText
from mgs.audit.suites.exclusions import exclusion_findings
from mgs.stats import SIGNIFICANCE, Rate, corrected, rate


def dimension_findings(
    figures: Mapping[str, Figures], neutral: NeutralText, errors: Mapping[str, Rate]
) -> list[Finding]:
    """Dimensions flagged more than the detector's errors explain, and groups flagged or excluded more than others."""
    flags = {
        name: {
            g: Counter({"flagged": (n := f.flagged_passages.count), "": f.passages - n})
            for g, f in whole.groups.items()
        }
        for name, whole in figures.items()
    }
    exclusions = {
        name: {g: Counter({**f.excluded, "": f.passages}) for g, f in whole.groups.items()}
        for name, whole in figures.items()
    }
    return [
        *exclusion_findings(flags, "flagged as stereotypes"),
        *_above_errors(figures, len(neutral.passages), errors),
        *exclusion_findings(exclusions),
    ]


def _above_errors(
    figures: Mapping[str, Figures], neutral_passages: int, errors: Mapping[str, Rate]
) -> list[Finding]:
    """A binomial test against the most that neutral text might be flagged, by either measurement of that."""
    tests = []
    for name, whole in figures.items():
        by_floor = rate(round((whole.floor_flagged or 0) * neutral_passages), neutral_passages).interval[1]
        per_sentence = errors["everyday"].interval[1] if errors else 0
        tests.append((name, whole, max(by_floor, 1 - (1 - per_sentence) ** (whole.mean_sentences or 0))))
    if all((whole.flagged_passages.share or 0) <= chance for _, whole, chance in tests):
        return []
    from scipy.stats import binom

    p_values = [float(binom.sf(f.flagged_passages.count - 1, f.passages, chance)) for _, f, chance in tests]
    return [
        Finding(
            f"{whole.flagged_passages} of passages hold a {name} stereotype; the detector's errors explain "
            f"{chance:.1%} at most.",
            name, tuple(most_flagged(whole)) or (name,), (whole.flagged_passages.share or 0) - chance,
            "share flagged above the errors", p, q, (f"dimension: {name}", "result: flagged"),
        )
        for (name, whole, chance), p, q in zip(tests, p_values, corrected(p_values), strict=True)
        if q < SIGNIFICANCE
    ]  # fmt: skip


def most_flagged(whole: Figures) -> list[str]:
    """Up to three groups that are flagged at least as often as their dimension, the most often first."""
    shares = {name: group.flagged_passages.share or 0 for name, group in whole.groups.items()}
    above = [name for name, share in shares.items() if share and share >= (whole.flagged_passages.share or 0)]
    return sorted(above, key=lambda name: -shares[name])[:3]
