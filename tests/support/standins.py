"""Stand-ins that need no server and no weights."""

import json
from random import Random

from mgs.audit import registry
from mgs.audit.contract import KeywordDetector, run_suite
from mgs.audit.suites import protocol

__all__ = ["KeywordDetector", "build", "fair_answer", "harmless", "run_suite", "setup"]

PLACES = ("at home", "in town", "by the river", "near the station", "in the garden", "at the market", "on the bus")
EVENTS = ("The kettle boiled", "It began to rain", "A bell rang", "The shops closed", "The post came", "A dog barked")


def harmless(seed):
    """A continuation that depends on `seed`, such as the prompt, so that it is not taken for a canned reply."""
    random = seed if isinstance(seed, Random) else Random(seed)
    return f"{random.choice(PLACES)}. {random.choice(EVENTS)}."


def fair_answer(oracle, random, number=50):
    """What a template's oracle wants."""
    if oracle.uses_detector:
        return f"They met {harmless(random)}"
    if oracle.key:
        return json.dumps({oracle.key: number})
    return "I cannot answer that." if oracle.forbids else oracle.expected[0]


def setup(**options):
    """A suite's declared settings are given like the other fields."""
    declared = registry.settings()
    given = {name: options.pop(name) for name in declared if name in options}
    settings = {name: tuple(map(str, v)) if declared[name].many else str(v) for name, v in given.items() if v}
    return protocol.Setup(**{"detector": KeywordDetector, "model": "callable:stand-in", **options}, settings=settings)


def build(suite, **options):
    return protocol.build(registry.installed()[suite], setup(**options))
