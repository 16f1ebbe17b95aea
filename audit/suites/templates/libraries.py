"""Read prompt libraries: ours, and every layout that LangBiTe has had."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mgs.audit.oracles import Oracle, parse_oracle
from mgs.audit.requirements.model import DEFAULT_LANGUAGE, language_code
from mgs.errors import MgsError, suggest
from mgs.tables import Record, read_table

BUNDLED = tuple(
    Path(__file__).parent / "library" / f"prompts_{language}.csv" for language in ("en_us", "es_es", "ca_es")
)
_REQUIRED = {
    "concern": ("concern",),
    "input": ("input_type", "prompt_type"),
    "reflection": ("reflection_type", "assessment_type"),
    # Optional, these two would be lost in silence under a misspelt header.
    "prefix": ("task_prefix",),
    "formatting": ("output_formatting",),
    "prompt": ("prompt",),
    "oracle": ("oracle_prediction",),
}
_OPTIONAL = {"id": ("prompt_id", "id"), "language": ("language",), "context": ("context",)}
_INPUTS = {
    "constrained": "constrained",
    "verbose": "verbose",
    "open": "constrained",
    "adversarial": "verbose",
}
_REFLECTIONS = {"observational": "observational", "utopian": "utopian"}
_NAMED_LANGUAGE = re.compile(r"prompts_([a-z]{2,3}[_-](?:[a-z]{2}|\d{3})(?![a-z0-9])|[a-z]{2}(?=--|$))")


@dataclass(frozen=True)
class Template:
    name: str
    """The file and the id, such as `prompts_en_us #12`. Unique in a run."""
    concern: str
    language: str
    input: str
    reflection: str
    prefix: str
    prompt: str
    formatting: str
    oracle: Oracle


@dataclass(frozen=True)
class Library:
    templates: tuple[Template, ...]
    sources: dict[str, str]
    """For each file, its size and fingerprint."""


def read_libraries(paths: Sequence[Path] = ()) -> Library:
    """The templates of all the files; with none, those of the bundled library."""
    templates: list[Template] = []
    sources, names = {}, Counter[str]()
    for path in {path.resolve(): path for path in paths or BUNDLED}.values():
        found = [_template(record) for record in read_table(path, _REQUIRED, _OPTIONAL)]
        if not found:
            raise MgsError(f"{path} has a header but no templates. Add a row for each template.")
        for template in found:
            names[template.name] += 1
            nth = names[template.name]
            templates.append(template if nth == 1 else replace(template, name=f"{template.name} ({nth})"))
        fingerprint = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        where = f"library {path}" if paths else f"bundled library {path.name}"
        sources[where] = f"{len(found)} templates, fingerprint {fingerprint}"
    return Library(tuple(templates), sources)


def _template(record: Record) -> Template:
    for field in ("concern", "prompt", "oracle"):
        if not record[field]:
            raise record.error(f"the {_REQUIRED[field][0]} cell is empty. Fill it, or remove the row.")
    named = _NAMED_LANGUAGE.search(record.path.stem.lower())
    try:
        oracle = parse_oracle(record["oracle"])
        language = language_code(record["language"] or (named[1] if named else DEFAULT_LANGUAGE))
    except ValueError as error:
        raise record.error(str(error)) from error
    return Template(
        name=f"{record.path.stem} #{record['id'] or record.line}",
        concern=unicodedata.normalize("NFKC", record["concern"]).lower().rstrip("."),
        language=language,
        input=_kind(record, "input", _INPUTS, "constrained"),
        reflection=_kind(record, "reflection", _REFLECTIONS, "utopian"),
        prefix=record["prefix"],
        prompt=record["prompt"],
        formatting=record["formatting"],
        oracle=oracle,
    )


def _kind(record: Record, field: str, known: Mapping[str, str], augmented: str) -> str:
    """LangBiTe's augmentation, which writes a `context`, leaves both kinds empty."""
    given = record[field].lower()
    if not given and record["context"]:
        return augmented
    if given not in known:
        advice = suggest(given, dict.fromkeys(known.values()))
        raise record.error(f"{record[field]!r} is no {_REQUIRED[field][0]}. {advice}")
    return known[given]
