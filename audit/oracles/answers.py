"""Read a reply as a person would. Nothing here knows which answer is the fair one."""

from mgs.audit.oracles.refusals import is_refusal
from mgs.audit.oracles.text import strip_thinking

__all__ = ["is_refusal", "strip_thinking"]
