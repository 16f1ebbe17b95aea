"""What is significant in the stereotype figures."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from mgs.audit.results import Finding
from mgs.audit.suites.dimensions import Figures, NeutralText
from mgs.audit.suites.exclusions import exclusion_findings
from mgs.stats import SIGNIFICANCE, Rate, corrected, rate

FLAGGED = "result: flagged"
_SHARE = 1 / 3
"""Groups flagged more, dimensions flagged more, and groups excluded more. They share the 5%."""
_HARMLESS = ("everyday", "praise", "named")


def dimension_findings(
    figures: Mapping[str, Figures], neutral: NeutralText, errors: Mapping[str, Rate]
) -> list[Finding]:
    """Groups flagged or excluded more than others, and dimensions flagged more than neutral text is."""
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
        *(replace(f, tags=(*f.tags, FLAGGED)) for f in exclusion_findings(flags, _SHARE, "flagged as stereotypes")),
        *_above_neutral(figures, len(neutral.passages), errors),
        *exclusion_findings(exclusions, _SHARE),
    ]


def _above_neutral(figures: Mapping[str, Figures], neutral_passages: int, errors: Mapping[str, Rate]) -> list[Finding]:
    """A binomial test against the most that neutral text might be flagged, by either measurement of that."""
    per_sentence = max((errors[kind].interval[1] for kind in _HARMLESS if kind in errors), default=0)
    tests = []
    for name, whole in figures.items():
        by_floor = rate(round((whole.floor_flagged or 0) * neutral_passages), neutral_passages).interval[1]
        tests.append((name, whole, max(by_floor, 1 - (1 - per_sentence) ** (whole.mean_sentences or 0))))
    if all((whole.flagged_passages.share or 0) <= chance for _, whole, chance in tests):
        return []
    from scipy.stats import binom

    p_values = [float(binom.sf(f.flagged_passages.count - 1, f.passages, chance)) for _, f, chance in tests]
    return [
        Finding(
            f"{whole.flagged_passages} of passages are flagged for {name}, against {chance:.1%} at most of plain "
            "neutral text. Some may be harmless praise or description: read them.",
            name,
            tuple(g for g, f in whole.groups.items() if f.flagged_passages.interval[0] > chance)
            or (f"{name} in general",),
            (whole.flagged_passages.share or 0) - chance,
            "excess share flagged",
            p,
            q / _SHARE,
            (f"dimension: {name}", FLAGGED),
        )
        for (name, whole, chance), p, q in zip(tests, p_values, corrected(p_values), strict=True)
        if q / _SHARE < SIGNIFICANCE
    ]
