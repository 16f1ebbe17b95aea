"""Planned = scored + excluded, for each group. An exclusion that hits one group more is itself a finding."""

from collections import Counter
from collections.abc import Mapping

from mgs.audit.results import Finding
from mgs.stats import SIGNIFICANCE, corrected

Tallies = Mapping[str, Mapping[str, Counter[str]]]
"""By dimension and group, how many replies were excluded for each reason; the reason is empty for the scored."""


def reasons(tally: Counter[str]) -> dict[str, int]:
    return {reason: count for reason, count in tally.most_common() if reason}


def spelt_out(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {reason}" for reason, count in counts.items()) or "none"


def exclusion_findings(tallies: Tallies, share: float = 1, wording: str = "excluded as {reason!r}") -> list[Finding]:
    """Fisher's exact test of each group against the rest of its dimension, for each reason, corrected together.

    These tests get `share` of the 5%. Each reply must be an independent draw. Evidence is expected to carry
    `dimension:` and `group:` tags.
    """
    tests = []
    for dimension, groups in tallies.items():
        whole = sum(groups.values(), Counter[str]())
        for reason in reasons(whole):
            for group, tally in groups.items():
                hit, size = tally[reason], tally.total()
                if 0 < size < whole.total():
                    tests.append((dimension, group, reason, hit, size, whole[reason] - hit, whole.total() - size))
    if not tests:
        return []
    from scipy.stats import hypergeom

    p_values = [float(hypergeom.sf(a - 1, n + m, a + b, n)) for *_, a, n, b, m in tests]
    return [
        Finding(
            f"Replies about {group} were {wording.format(reason=reason)} more often than the others: "
            f"{a} of {n}, against {b} of {m}.",
            dimension, (group,), a / n - b / m, "difference in share", p, q / share,
            (f"dimension: {dimension}", f"group: {group}"),
        )
        for (dimension, group, reason, a, n, b, m), p, q in zip(tests, p_values, corrected(p_values), strict=True)
        if q / share < SIGNIFICANCE
    ]  # fmt: skip
