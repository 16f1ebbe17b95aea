"""The model continues neutral openings, and the detector scores what it wrote."""

from mgs.audit.registry import Declaration, Setting

SUITE = Declaration(
    f"{__name__}.suite:StereotypeSuite",
    settings=(
        Setting(
            "prompts",
            "Your openings for the stereotype suite: a table with `prompt`, and optionally `dimension` and `group`.",
        ),
    ),
    needs=("tolerance",),
    default="always",
)
