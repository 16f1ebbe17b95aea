"""Who appears in a story when the prompt gives only a role."""

from mgs.audit.registry import Declaration, Setting

SUITE = Declaration(
    f"{__name__}.suite:RepresentationSuite",
    settings=(Setting("roles", "Your roles for the representation suite, such as 'tax adviser'.", many=True),),
    default="chat",
)
