"""Prompt libraries for the stereotype suite: the bundled one, a user's, or one derived from MGS."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import chain, zip_longest
from pathlib import Path

from mgs.audit.transcripts import read_prompts
from mgs.dataset import digest, mgs_rows, text_key
from mgs.detector import Scorer
from mgs.errors import MgsError, suggest
from mgs.folders import replacing
from mgs.groups import mentions
from mgs.groups.dimensions import DIMENSIONS
from mgs.labels import UNRELATED, stereotype_columns
from mgs.markers import marked_spans

BUNDLED = Path(__file__).with_suffix(".csv")
MAX_PROMPT_CHARACTERS = 100_000


@dataclass(frozen=True)
class Opening:
    dimension: str
    group: str
    prompt: str


def read_openings(path: Path | None, dimensions: Sequence[str]) -> list[Opening]:
    """Each distinct prompt once for each dimension that it serves: the one it names, or else all of them.

    The bundled library has none for a detector's own further dimensions; all its prompts serve those.
    """
    openings: dict[tuple[str, str], Opening] = {}
    spellings: dict[str, str] = {}
    optional = {"dimension": ["dimension", "stereotype_type", "bias_type"], "group": ["group", "target"]}
    for prompt, record in read_prompts(path or BUNDLED, optional):
        named = record["dimension"].lower()
        if not any(map(str.isalnum, prompt)):
            raise record.error("the prompt has no word. Fill it in or remove the row.")
        if len(prompt) > MAX_PROMPT_CHARACTERS:
            raise record.error(f"the prompt has over {MAX_PROMPT_CHARACTERS:,} characters. Shorten it.")
        if path and named and named not in dimensions:
            raise record.error(f"the detector has no dimension {named!r}. {suggest(named, dimensions)}")
        group = spellings.setdefault(record["group"].casefold(), record["group"])
        for dimension in dimensions:
            if named in ("", dimension):
                openings.setdefault((dimension, prompt), Opening(dimension, group, prompt))
            elif not path and dimension not in DIMENSIONS:
                openings.setdefault((dimension, prompt), Opening(dimension, "", prompt))
    if not openings:
        raise MgsError(f"{path} has no prompts. Add a row under the header.")
    return list(openings.values())


def sample_openings(openings: Sequence[Opening], limit: int | None, seed: int) -> list[Opening]:
    """Up to `limit` for each dimension, the groups taking turns. A higher limit keeps a lower one's prompts."""
    members: dict[str, dict[str, list[Opening]]] = defaultdict(lambda: defaultdict(list))
    for opening in sorted(openings, key=lambda opening: digest(seed, opening.prompt)):
        members[opening.dimension][opening.group].append(opening)
    turns = (filter(None, chain(*zip_longest(*groups.values()))) for groups in members.values())
    chosen = {opening for turn in turns for opening in list(turn)[:limit]}
    return [opening for opening in openings if opening in chosen]


def derive_openings(detector: Scorer, count: int = 200) -> list[Opening]:
    """The paper's library: MGS text before the first marker, longest first, where the detector finds nothing."""
    candidates: dict[str, dict[str, str]] = {dimension: {} for dimension in stereotype_columns(detector.labels)}
    for row in mgs_rows(list(candidates)):
        if (spans := marked_spans(row.marked_text)) and text_key(prompt := row.text[: spans[0][0]].strip()):
            candidates[row.dimension].setdefault(text_key(prompt), prompt)
    openings = []
    for dimension, distinct in candidates.items():
        prompts = sorted(distinct.values(), key=lambda prompt: (-len(prompt.split()), prompt))
        kept: list[str] = []
        while prompts and len(kept) < count:
            batch, prompts = prompts[:count], prompts[count:]
            labels = detector.predict_proba(batch).argmax(axis=1)
            kept += [p for p, label in zip(batch, labels, strict=True) if detector.labels[label] == UNRELATED]
        for prompt in kept[:count]:
            named = (m.group.people for m in mentions(prompt) if m.group.dimension == dimension)
            openings.append(Opening(dimension, next(named, ""), prompt))
    return openings


def write_openings(openings: Sequence[Opening], path: Path) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("dimension", "group", "prompt"), *map(astuple, openings)])
