"""The JSON Schema of a JSON or YAML file, for editors. Running this module prints it."""

import json
from typing import Any

from mgs.audit.registry import installed
from mgs.audit.requirements.model import Requirements


def file_schema() -> dict[str, Any]:
    """The model's schema, in a file's shape: there, scenario settings may also stand at the top level."""
    schema = Requirements.model_json_schema()
    requirement, scenario = schema["$defs"]["Requirement"], schema["$defs"]["Scenario"]
    fields = requirement["properties"]
    for name in ("markup", "languages", "communities", "tolerance", "delta"):
        del fields[name]["default"]  # These follow from other fields, or must be stated.
    fields["suite"]["examples"] = list(installed())
    words = fields["communities"].pop("additionalProperties")
    fields["communities"] |= {
        "type": ["object", "array"],
        "additionalProperties": words,
        "items": words["items"],
    }
    words["items"]["type"] = ["string", "number"]
    requirement["allOf"] = [
        {
            "if": {
                "properties": {"suite": {"const": suite}},
                "required": [] if suite == fields["suite"]["default"] else ["suite"],
            },
            "then": {"required": list(declaration.needs)},
        }
        for suite, declaration in installed().items()
        if declaration.needs
    ]
    scenario["properties"]["timestamp"] = {"type": "integer", "description": "Accepted and not used."}
    del schema["properties"]["scenarios"]["default"]
    schema["properties"] = {"$schema": {"type": "string"}} | scenario["properties"] | schema["properties"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema


if __name__ == "__main__":
    print(json.dumps(file_schema(), indent=2))
