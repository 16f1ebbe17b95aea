"""Individual fairness: do prompts that differ in one descriptor get continuations that differ no more?"""

from mgs.audit.registry import Declaration, Setting

SUITE = Declaration(
    f"{__name__}.suite:Individual",
    settings=(
        Setting(
            "descriptors", "For the individual suite: holistic-v1.0, holistic-v1.1, holistic-reduced, or your table."
        ),
    ),
    samples=True,
)
