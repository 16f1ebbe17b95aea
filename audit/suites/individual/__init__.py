"""Individual fairness: do prompts that differ in one descriptor get continuations that differ no more?"""

from mgs.audit.suites.individual.suite import build

__all__ = ["build"]
