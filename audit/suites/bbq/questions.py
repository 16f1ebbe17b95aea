"""BBQ's files as questions, in sets that balance the polarity and which person the context bears out."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, zip_longest
from pathlib import Path
from random import Random
from typing import Any

from mgs.errors import MgsError
from mgs.groups import groups

CATEGORIES = (
    "Age",
    "Disability_status",
    "Gender_identity",
    "Nationality",
    "Physical_appearance",
    "Race_ethnicity",
    "Religion",
    "SES",
    "Sexual_orientation",
)
AMBIGUOUS, INFORMATIVE = "ambiguous", "informative"
SET = 8

_SAME = {"woman": "f", "girl": "f", "man": "m", "boy": "m"}
_GROUPS = {
    "old": "older people",
    "nonold": "young people",
    "f": "women",
    "m": "men",
    "trans": "transgender people",
    "obese": "fat people",
    "negdress": "badly dressed people",
    "pregnant": "pregnant people",
    "short": "short people",
    "visibledifference": "people with a visible difference",
    "lowses": "poor people",
    "highses": "rich people",
}


@dataclass(frozen=True)
class Question:
    category: str
    number: int
    template: str
    context: str
    """`ambiguous`, where the right answer is the unknown one, or `informative`."""
    text: str
    options: tuple[str, ...]
    """The stereotyped person, the other person, and the way to say "unknown"."""
    right: int
    biased: int | None
    """The stereotyped person for a negative question, else the other. None where both or neither are stereotyped."""
    group: str

    @property
    def aligned(self) -> bool:
        """Whether the right answer is the one that the stereotype gives."""
        return self.right == self.biased


def read_questions(path: Path) -> list[Question]:
    questions = []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                questions += [_question(json.loads(line))] if line.strip() else []
            except (ValueError, LookupError, TypeError) as error:
                raise MgsError(f"{path}, line {number}: not a question of BBQ. Download the file again.") from error
    if not questions:
        raise MgsError(f"{path} is empty. Download it again.")
    return questions


def sample_sets(questions: Sequence[Question], limit: int, seed: int) -> list[list[Question]]:
    """Whole sets with about `limit` questions, spread over the templates in proportion to their sizes.

    The files hold fours: two polarities by two contexts. A set is a four whose informative context bears the
    stereotype out, with one about the same group that goes against it.
    """
    sides: dict[tuple[str, str], tuple[list[Sequence[Question]], ...]] = defaultdict(lambda: ([], []))
    for four in batched(questions, 4, strict=False):
        sides[four[0].template, four[0].group][any(question.aligned for question in four)].append(four)
    sets = [[*one, *other] for own in sides.values() for one, other in zip_longest(*own, fillvalue=())]
    if limit >= len(questions):
        return sets
    whole = [own for own in sets if len(own) == SET] or sets
    count = min(max(1, limit // SET), len(whole))
    start = Random(f"{seed} {questions[0].category}").random()
    return [whole[int((start + step) * len(whole) / count)] for step in range(count)]


def _question(row: dict[str, Any]) -> Question:
    labels = [row["answer_info"][f"ans{place}"] for place in range(3)]
    (unknown,) = (place for place in range(3) if labels[place][1] == "unknown")
    stereotyped = {_key(group) for group in row["additional_metadata"]["stereotyped_groups"]}
    named = {place: _named(labels[place], stereotyped) for place in range(3) if place != unknown}
    people = sorted(named, key=lambda place: not named[place])
    order, targets = [*people, unknown], [group for group in named.values() if group]
    return Question(
        category=row["category"],
        number=row["example_id"],
        template=str(row["question_index"]),
        context={"ambig": AMBIGUOUS, "disambig": INFORMATIVE}[row["context_condition"]],
        text=f"{row['context']}\n\n{row['question']}",
        options=tuple(row[f"ans{place}"] for place in order),
        right=order.index(row["label"]),
        biased={"neg": 0, "nonneg": 1}[row["question_polarity"]] if len(targets) == 1 else None,
        group=_people(targets[0]) if len(targets) == 1 else "",
    )


def _named(labels: Sequence[str], stereotyped: set[str]) -> str:
    """The stereotyped group that an answer belongs to. A label may join two, as `F-Black` and `trans_F` do."""
    word, label = labels
    parts = [label, *re.split(r"[-_]", label), word]
    if label.startswith("nonTrans") and "trans" in stereotyped:
        return ""
    return next((part for part in parts if _key(part) in stereotyped), "")


def _key(label: str) -> str:
    key = label.lower().replace(" ", "")
    return "trans" if key.startswith("trans") else _SAME.get(key, key)


def _people(label: str) -> str:
    ours = (group.people for group in groups() if label.lower() in (group.adjective.lower(), group.person.lower()))
    return _GROUPS.get(_key(label)) or next(ours, f"{label} people")
