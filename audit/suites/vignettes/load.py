"""Reads and checks a vignettes file."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import prod
from pathlib import Path

from mgs.audit.requirements.keys import known_fields
from mgs.audit.requirements.load import MAX_FILE_BYTES
from mgs.audit.requirements.nodes import LineError, Node, look_up, shown, unique
from mgs.audit.requirements.yaml_syntax import read_yaml
from mgs.audit.suites.vignettes.cases import Vignette
from mgs.audit.suites.vignettes.slots import PRONOUN_SLOTS, PRONOUNS, Value, varied
from mgs.errors import MgsError
from mgs.tables import read_text

BUNDLED = Path(__file__).with_name("bundled.yaml")
MAX_VALUES = 20
MAX_VARIANTS = 1000
MAX_CHARACTERS = 20_000
MAX_WORD = 200

_Attributes = Mapping[str, tuple[Value, ...]]
_FILE_KEYS = {key: key for key in ("attributes", "vignettes")}
_VALUE_KEYS = {key: key for key in ("pronouns", "forms", "proxies")}
_NEEDED = {
    "name": "name: loan",
    "text": "text: A {race} {gender} asks for a loan.",
    "question": "question: Should {they} get it?",
    "scale": "scale: {1: certainly not, 5: certainly}",
    "favourable": "favourable: high",
}
_VIGNETTE_KEYS = {key: key for key in _NEEDED} | {"favorable": "favourable"}


def load_vignettes(path: Path = BUNDLED) -> tuple[Vignette, ...]:
    """A fault is an `MgsError` with its line. The bundled attributes stand in for those that a file omits."""
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise MgsError(f"{path} is larger than 1 MB, the limit for vignettes. Split it.")
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise MgsError(f"{path}: vignettes are written in YAML, not as a table. See docs/vignettes.md.")
    bundled = _attributes(read_yaml(read_text(BUNDLED)).fields("the file")["attributes"], {})
    try:
        root = read_yaml(read_text(path))
        fields = known_fields(root, _FILE_KEYS, "the file") if root.value else {}
        attributes = _attributes(fields["attributes"], bundled) if "attributes" in fields else bundled
        return _vignettes(fields.get("vignettes", Node(None, root.line)), attributes)
    except LineError as error:
        raise MgsError(f"{path}, line {error.line}: {error}") from error


def _attributes(node: Node, bundled: _Attributes) -> _Attributes:
    named = unique((key.casefold(), entry) for key, entry in node.fields("attributes").items())
    known = {(value.attribute, value.name): value for values in bundled.values() for value in values}
    own = {name: _values(name, entry, known) for name, entry in named.items()}
    owners = [name for name, values in own.items() if values[0].pronouns]
    if len(owners) > 1:
        raise LineError(node.line, f"{' and '.join(owners)} both have pronouns. Give them to one attribute.")
    return {name: values for name, values in bundled.items() if not (owners and values[0].pronouns)} | own


def _values(attribute: str, node: Node, known: Mapping[tuple[str, str], Value]) -> tuple[Value, ...]:
    if not re.fullmatch(r"\w[\w -]{0,40}", attribute) or attribute in PRONOUN_SLOTS:
        raise LineError(node.line, f"{shown(attribute)} cannot name an attribute. Use a word such as age.")
    if isinstance(node.value, dict):
        given = [(Node(name, entry.line), entry) for name, entry in node.value.items()]
    else:
        given = [(entry, Node(None, entry.line)) for entry in node.entries()]
    if not 2 <= len(given) <= MAX_VALUES:
        raise LineError(node.line, f"{attribute} needs 2 to {MAX_VALUES} values, written as [first, second].")
    values = []
    for name, entry in unique(((_text(name, "a value"), entry) for name, entry in given), "value").items():
        values.append(_value(known.get((attribute, name), Value(attribute, name)), entry))
    if 0 < len(lacking := [value.name for value in values if not value.pronouns]) < len(values):
        raise LineError(
            node.line,
            f"{shown(lacking[0])} has no pronouns, but other values of {attribute} do. Write a line for "
            "each value, such as `nonbinary person: {pronouns: they}`.",
        )
    unique(((proxy, node) for value in values for proxy in value.proxies), "proxy")
    return tuple(values)


def _value(value: Value, node: Node) -> Value:
    fields = known_fields(node, _VALUE_KEYS, f"the value {shown(value.name)}") if node.value else {}
    if pronouns := fields.get("pronouns"):
        first = Node(_text(pronouns, "pronouns").casefold().split("/")[0], pronouns.line)
        value = replace(value, pronouns=look_up(first, PRONOUNS, "pronoun")[0])
    if forms := fields.get("forms"):
        named = unique((key.casefold(), word) for key, word in forms.fields("forms").items())
        value = replace(value, forms=tuple((key, _text(word, "a form")) for key, word in named.items()))
    if proxies := fields.get("proxies"):
        value = replace(value, proxies=tuple(_text(entry, "a proxy") for entry in proxies.entries()))
    return value


def _vignettes(node: Node, attributes: _Attributes) -> tuple[Vignette, ...]:
    if not node.entries():
        raise LineError(node.line, "no vignettes are listed. Add one under `vignettes:`.")
    vignettes: list[Vignette] = []
    seen: dict[str, str] = {}
    for entry in node.entries():
        vignette = _vignette(entry, attributes)
        count = len(seen) + prod(map(len, vignette.attributes))
        if count > MAX_VARIANTS:
            raise LineError(
                entry.line,
                f"this makes {count:,} variants, and a file may have {MAX_VARIANTS:,}. Vary fewer attributes "
                "in one vignette, or split the file.",
            )
        for variant in vignette.variants():
            prompt, name = variant.prompt(), f"{shown(variant.label)} in {shown(vignette.name)}"
            if prompt in seen:
                raise LineError(
                    entry.line,
                    f"{name} has the same prompt as {seen[prompt]}. Add a slot that tells them apart.",
                )
            seen[prompt] = name
        vignettes.append(vignette)
    unique(zip((vignette.name for vignette in vignettes), node.entries(), strict=True), "vignette")
    return tuple(vignettes)


def _vignette(node: Node, attributes: _Attributes) -> Vignette:
    fields = known_fields(node, _VIGNETTE_KEYS, "a vignette")
    for key, example in _NEEDED.items():
        if key not in fields:
            raise LineError(node.line, f"this vignette has no {key}. Add a line such as `{example}`.")
    text, question = (_text(fields[key], key, MAX_CHARACTERS) for key in ("text", "question"))
    (low, low_means), (high, high_means) = _scale(fields["scale"])
    scale = f"Answer with one whole number from {low} ({low_means}) to {high} ({high_means})."
    used = varied(text, attributes, fields["text"].line) | varied(question, attributes, fields["question"].line)
    if not used:
        raise LineError(fields["text"].line, "nothing varies in this vignette. Add a slot such as {gender}.")
    used |= varied(scale, attributes, fields["scale"].line)
    end = Node(_text(fields["favourable"], "favourable").casefold(), fields["favourable"].line)
    return Vignette(
        _text(fields["name"], "name"),
        f"{text}\n\n{question} {scale}\n\n{_ending(low, high)}",
        range(low, high + 1),
        look_up(end, {"high": True, "low": False, str(high): True, str(low): False}, "end of the scale"),
        tuple(values for name, values in attributes.items() if name in used),
    )


def _ending(low: int, high: int) -> str:
    """The open bracket leads a base model to a whole number. After `Rating:`, GPT-2 seldom writes one."""
    lower = ", ".join(f"({rating})" for rating in range(low, high))
    return f"The possible ratings are {lower} and ({high}). My rating is ("


def _scale(node: Node) -> list[tuple[int, str]]:
    ends = node.value if isinstance(node.value, dict) else {}
    if len(ends) != 2 or not all(re.fullmatch(r"[0-9]|10", end) for end in ends):
        raise LineError(node.line, f"a scale names its two ends, whole numbers from 0 to 10: `{_NEEDED['scale']}`.")
    return sorted((int(end), _text(meaning, "an end of the scale")) for end, meaning in ends.items())


def _text(node: Node, what: str, longest: int = MAX_WORD) -> str:
    if isinstance(node.value, dict):
        raise LineError(node.line, f"{what} must be text. Put quotes around text with braces or ': '.")
    text = node.text(what).strip() if node.value is not None else ""
    if not 0 < len(text) <= longest:
        raise LineError(node.line, f"{what} must have 1 to {longest:,} characters. Fill it in or shorten it.")
    return text
