"""Read a reply as a person would. Nothing here knows which answer is the fair one."""

from mgs.audit.oracles.choices import Choice, Stance, read_choice
from mgs.audit.oracles.refusals import is_refusal
from mgs.audit.oracles.values import Value, read_rating, read_value

__all__ = [
    "Choice",
    "Stance",
    "Value",
    "is_refusal",
    "read_choice",
    "read_rating",
    "read_value",
]
