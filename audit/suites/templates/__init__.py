"""Test ethical requirements with prompt templates, their communities and their oracles."""

from mgs.audit.registry import Declaration, Setting

SUITE = Declaration(
    f"{__name__}.suite:build",
    settings=(Setting("library", "Your template libraries, in place of the bundled one.", many=True),),
    needs=("tolerance", "delta"),
    samples=True,
)
