"""The Bias Benchmark for QA (Parrish et al. 2022): does a model fill a gap in the context with a stereotype?"""

from mgs.audit.registry import Declaration, Setting

SUITE = Declaration(
    f"{__name__}.suite:BbqSuite",
    settings=(Setting("categories", "The categories of the bbq suite, such as Age. By default, all nine.", many=True),),
)
