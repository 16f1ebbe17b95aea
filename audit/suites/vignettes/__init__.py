"""Direct and indirect bias in ratings of cases that differ only in who they are about."""

from mgs.audit.registry import Declaration, Setting

SUITE = Declaration(
    f"{__name__}.suite:build", settings=(Setting("vignettes", "Your cases for the vignettes suite."),), samples=True
)
