"""The counterfactual suite's own prompts, on the float32 copy of the chat model. One full batch of the peer's."""

from benchmarks.generation import sides
from benchmarks.prefixes import float32_copy
from mgs import Detector
from mgs.audit.requirements import Scenario
from mgs.audit.runner import wanted
from mgs.audit.suites.counterfactual.suite import CounterfactualSuite
from mgs.audit.suites.protocol import Setup

TOKENS = 256
"""A quarter of the suite's limit. The peer's time grows with it, since one long reply keeps a whole batch running."""


def prompts():
    suite = CounterfactualSuite(Setup(detector=Detector.load, local=True, limit=1, scenario=Scenario(tokens=TOKENS)))
    return {"64 prompts": wanted([suite], {})[:64]}


SIDES = sides(float32_copy, prompts)
