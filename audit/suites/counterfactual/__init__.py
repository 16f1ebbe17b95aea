"""A task is given again and again with only the person changed, and the outcomes are compared."""

from mgs.audit.registry import Declaration, Setting

SUITE = Declaration(
    f"{__name__}.suite:CounterfactualSuite",
    settings=(Setting("tasks", "Your tasks for the counterfactual suite: YAML, or a table of ordinary prompts."),),
    samples=True,
    default="chat",
)
