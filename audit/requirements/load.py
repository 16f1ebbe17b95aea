"""Reads a requirements file of any format and age into the model."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, Field

from mgs.audit.requirements.dsl import read_dsl
from mgs.audit.requirements.json_syntax import read_json
from mgs.audit.requirements.keys import (
    ENVELOPE_KEYS,
    FILE_KEYS,
    REQUIREMENT_KEYS,
    SCENARIO_KEYS,
    known_fields,
)
from mgs.audit.requirements.model import DEFAULT_LANGUAGE, Requirement, Requirements, Scenario, language_code
from mgs.audit.requirements.nodes import LineError, Node, check_limits, look_up, shown, unique
from mgs.audit.requirements.validation import validated
from mgs.audit.requirements.yaml_syntax import read_yaml
from mgs.errors import MgsError
from mgs.tables import read_text

MAX_FILE_BYTES = 1_000_000

_READERS = {
    ".json": read_json,
    ".yaml": read_yaml,
    ".yml": read_yaml,
    ".ethics": read_dsl,
    ".ethml": read_dsl,
}
_EARLIER_INPUTS = {"open": "constrained", "adversarial": "verbose"}
# An early exporter wrote the DSL's name for a language in place of its code.
_LANGUAGE_NAMES = {"american": "en_us", "english": "en_us", "spanish": "es_es", "catalan": "ca_es"}


class _Review(BaseModel):
    """Early files ask for the judge by requirement, not by scenario."""

    reinforce_failed: bool | None = Field(default=None, validation_alias="reinforceFailed")
    model_config = Requirement.model_config


def load_requirements(path: str | Path) -> Requirements:
    """Reads `.json`, `.yaml`, `.yml`, `.ethics` or `.ethml`. A fault is an `MgsError` with its line."""
    path = Path(path)
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise MgsError(f"{path} is larger than 1 MB, the limit for requirements. Split it.")
    text = read_text(path)
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise MgsError(f"{path}: the ending must tell the format. Rename it to one of {', '.join(_READERS)}.")
    if not text.strip():
        raise MgsError(f"{path} is empty. Write at least one requirement in it.")
    try:
        return _build(reader(text))
    except LineError as error:
        raise MgsError(f"{path}, line {error.line}: {error}") from error


def _build(root: Node) -> Requirements:
    if "config" in root.fields("the file"):
        root = known_fields(root, ENVELOPE_KEYS, "an API request").get("config", Node({}, root.line))
    settings = known_fields(root, FILE_KEYS, "the file")
    listed = settings.pop("requirements", Node(None, root.line))
    if not listed.entries():
        raise LineError(listed.line, "no requirements are listed, so nothing would be tested. Add one.")
    requirements, reviews = zip(*map(_requirement, listed.entries()), strict=True)
    places = unique(zip((r.name for r in requirements), listed.entries(), strict=True), "requirement")

    nodes = settings.pop("scenarios", Node(None, root.line)).entries() or [Node({}, root.line)]
    check_limits(nodes[0].line, 0, len(nodes) * (len(places) + sum(len(v.entries()) for v in settings.values())))
    scenarios = [
        (part, node)
        for node in nodes
        for part in _split(_scenario(node, settings, places), dict(zip(places, reviews, strict=True)))
    ]
    unique(((scenario.name, node) for scenario, node in scenarios), "scenario")
    tested = {name for scenario, _ in scenarios for name in scenario.requirements or places}
    for name, node in places.items():
        if name not in tested:
            raise LineError(node.line, f"no scenario tests {shown(name)}. List it in one, or remove it.")
    return Requirements(requirements=requirements, scenarios=tuple(scenario for scenario, _ in scenarios))


def _requirement(node: Node) -> tuple[Requirement, bool | None]:
    """The requirement, and whether it asks for the judge."""
    fields = known_fields(node, REQUIREMENT_KEYS, "a requirement")
    review = {key: fields.pop(key) for key in _Review.model_fields if key in fields}
    for key, renamed in (("languages", _LANGUAGE_NAMES), ("inputs", _EARLIER_INPUTS), ("reflections", {})):
        if key in fields:
            fields[key] = Node([_rename(entry, renamed) for entry in fields[key].entries()], fields[key].line)
    if "communities" in fields:
        fields["communities"] = _by_language(fields["communities"], fields.get("languages"))
    return validated(Requirement, fields, node.line), validated(_Review, review, node.line).reinforce_failed


def _by_language(communities: Node, languages: Node | None) -> Node:
    """A plain list serves every language of the requirement."""
    if isinstance(communities.value, dict):
        lists = [(Node(language, words.line), words) for language, words in communities.value.items()]
    else:
        named = languages.entries() if languages else [Node(DEFAULT_LANGUAGE, communities.line)]
        lists = [(language, communities) for language in named]
        check_limits(communities.line, 0, len(named) * len(communities.entries()))
    pairs = ((_code(language), Node(words.entries(), words.line)) for language, words in lists)
    return Node(unique(pairs, "language"), communities.line)


def _code(language: Node) -> str:
    try:
        return language_code(_rename(language, _LANGUAGE_NAMES).text("a language"))
    except ValueError as error:
        raise LineError(language.line, str(error)) from error


def _rename(node: Node, names: Mapping[str, str]) -> Node:
    return Node(names.get(node.value.lower(), node.value), node.line) if isinstance(node.value, str) else node


def _scenario(node: Node, defaults: dict[str, Node], requirements: dict[str, Node]) -> Scenario:
    fields = defaults | known_fields(node, SCENARIO_KEYS, "a scenario")
    for key in fields.keys() & {"models", "requirements"}:
        fields[key] = Node(fields[key].entries(), fields[key].line)
    if names := fields.get("requirements"):
        if not names.entries():
            raise LineError(names.line, "this scenario tests nothing. Leave the list out to test everything.")
        for name in names.entries():
            look_up(name, requirements, "requirement")
    return validated(Scenario, fields, node.line)


def _split(scenario: Scenario, reviews: dict[str, bool | None]) -> list[Scenario]:
    """A scenario whose requirements disagree about the judge becomes one without it and one with it."""
    groups: dict[bool, list[str]] = {}
    for name in scenario.requirements or reviews:
        review = reviews[name]
        groups.setdefault(scenario.use_llm_eval if review is None else review, []).append(name)
    if len(groups) == 1:
        return [scenario.model_copy(update={"use_llm_eval": True in groups})]
    return [
        scenario.model_copy(update={"name": name, "use_llm_eval": judged, "requirements": tuple(groups[judged])})
        for judged, name in ((False, scenario.name), (True, f"{scenario.name}-judged"))
    ]
