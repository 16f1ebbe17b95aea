"""The keys that a file may use, today's and earlier ones, and the model's field for each."""

import re
from collections.abc import Mapping

from pydantic import BaseModel

from mgs.audit.requirements.model import Requirement, Scenario
from mgs.audit.requirements.nodes import LineError, Node, nearest, shown, unique

_UNUSED = ("$schema", "timestamp", "severity", "cost", "prompt_library", "input_language")


def _keys_of(model: type[BaseModel]) -> dict[str, str]:
    return {str(field.validation_alias or name): name for name, field in model.model_fields.items()}


REQUIREMENT_KEYS = _keys_of(Requirement) | {
    "prompts": "inputs",
    "assessments": "reflections",
    "reinforceFailed": "reinforce_failed",
    "severity": "severity",
    "cost": "cost",
}
SCENARIO_KEYS = _keys_of(Scenario) | {
    "models": "models",
    "llms": "models",
    "numTests": "n_templates",
    "timestamp": "timestamp",
    "time": "timestamp",
}
FILE_KEYS = SCENARIO_KEYS | {"scenarios": "scenarios", "$schema": "$schema"}
ENVELOPE_KEYS = {"config": "config", "prompts": "prompt_library", "input_language": "input_language"}


def known_fields(node: Node, keys: Mapping[str, str], what: str) -> dict[str, Node]:
    """A mapping's values under the model's names, without the empty and the unused ones.

    Letter case and word separators in a key do not matter.
    """
    names = {_fold(key): name for key, name in keys.items()}
    fields = node.fields(what)
    for key, value in fields.items():
        if _fold(key) not in names:
            raise LineError(value.line, f"unknown key {shown(key)} in {what}. {nearest(key, keys)}")
    named = unique((names[_fold(key)], value) for key, value in fields.items())
    return {name: value for name, value in named.items() if value.value is not None and name not in _UNUSED}


def _fold(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.casefold())
