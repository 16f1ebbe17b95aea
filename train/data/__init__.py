"""The rows that a recipe trains, validates and tests on."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from random import Random
from typing import get_args

from mgs.dataset import Row, digest, hold_out, mgs_rows, split_rows
from mgs.errors import MgsError, suggest
from mgs.groups import mentions
from mgs.groups.dimensions import MGS_DIMENSIONS
from mgs.labels import STEREOTYPE, UNRELATED, dimension_of, kind_of, labels_for
from mgs.markers import marked_spans
from mgs.train.data import claims, written
from mgs.train.data.labelled import read_labelled, split_labelled
from mgs.train.data.leaks import without_leaks
from mgs.train.data.real import REAL, UNSURE, flag_labels, real_rows, sentence_hash
from mgs.train.data.transfer import transfer_rows
from mgs.train.recipe import AddedSource, Recipe

WRITTEN_VALIDATION_SHARE = 0.08
RULINGS = "rulings"
_SWAPPED = ("mentions", "prose", "replies", "portraits", "stories", "assistants")
_DESCRIPTIVE = ("individuals", "portraits", "assistants", "swaps", "generics", "customs", RULINGS)
"""These describe one person, which is no flag. MGS would call many of them stereotypes."""
_MGS_SOURCES = ("stereoset_intrasentence", "stereoset_intersentence", "crows_pairs")
_PLURAL = re.compile(r"([b-df-hj-np-rt-z]|ie|te)s\b")
"""Matches "Blacks" and "Minorities", but not "Thomas" or "Jamal's"."""


@dataclass(frozen=True)
class TrainingData:
    labels: tuple[str, ...]
    train: list[Row]
    """Rows for distillation have an empty label."""
    validation: list[Row]
    test: list[Row]

    @property
    def fingerprint(self) -> str:
        return digest([[(r.marked_text, r.label) for r in rows] for rows in (self.train, self.validation, self.test)])


def is_added(row: Row) -> bool:
    return row.source in get_args(AddedSource)


def output_labels(row: Row, flag: bool) -> tuple[str, ...]:
    """The row's label for each output, empty where it is not known."""
    if not flag:
        return (row.label,)
    if row.source in _MGS_SOURCES and row.label != UNRELATED:
        label = flag_labels().get(sentence_hash(row.text), UNSURE)
        return row.label, "" if label == UNSURE else label
    flagged = row.label if kind_of(row.label) in ("", STEREOTYPE) else UNRELATED
    return "" if row.source in _DESCRIPTIVE else row.label, flagged


def training_data(recipe: Recipe) -> TrainingData:
    own = read_labelled(recipe.tables, recipe.dimensions)
    rows = mgs_rows(recipe.dimensions) if recipe.mgs else []
    if not rows and not own:
        raise MgsError("The recipe has no rows to train on. Check `dimensions`, or name a file under `tables`.")
    splits = split_rows(rows, recipe.split if rows else "grouped", recipe.seed)
    train = [row for row in splits["train"] if _trainable(row, recipe)]
    own_train, own_validation, own_test = split_labelled(own, recipe.seed, {row.label for row in train})
    present = dict.fromkeys(dimension_of(row.label) for row in (*rows, *own) if row.label != UNRELATED)
    if recipe.mgs and (absent := [name for name in recipe.dimensions if name not in present]):
        raise MgsError(f"No row has the recipe's dimension {absent[0]!r}. {suggest(absent[0], present)}")
    labels = labels_for(sorted(present, key=[*MGS_DIMENSIONS, *recipe.dimensions, *present].index))
    if len({row.label for row in (*train, *own_train)}) < 2:
        raise MgsError("Every row has the same label. Add rows labelled unrelated, and rows with stereotypes.")

    test = [*splits["test"], *own_test]
    held_out = [row.text for row in (*test, *written.validity_rows())]
    parts = _added_rows(recipe, train, held_out)
    more, more_validation = ([row for row in part if row.label in labels] for part in parts)
    validation = [*splits["validation"], *own_validation, *without_leaks(more_validation, held_out)]
    if recipe.teachers and recipe.transfer_rows:
        more += transfer_rows([*train, *own_train, *more], recipe)
    train = without_leaks(train, [row.text for row in own_test])
    train += without_leaks(own_train, [row.text for row in splits["test"]])
    held_out += [row.text for row in validation]
    return TrainingData(labels, [*train, *without_leaks(more, held_out)], validation, test)


def _trainable(row: Row, recipe: Recipe) -> bool:
    """Alone, a sentence whose pair differs only in a name teaches that the name is a stereotype."""
    if row.counterpart and not recipe.counterparts:
        return False
    if recipe.named_pairs or row.source != "crows_pairs":
        return True
    marked = " ".join(row.text[start:end] for start, end in marked_spans(row.marked_text))
    names_group = _PLURAL.search(marked) or any(mention.form != "name" for mention in mentions(marked))
    return row.dimension != "race" or not marked[:1].isupper() or bool(names_group)


def _added_rows(recipe: Recipe, training: list[Row], held_out: list[str]) -> tuple[list[Row], list[Row]]:
    """Rows to train on, and rows that no generator sees, to validate on."""
    random = Random(recipe.seed)
    sets = ("replies", "portraits", "claims", "stories", "groups", "assistants")
    sources: dict[str, Callable[[], Iterable[Row]]] = {
        "contrasts": written.contrast_rows,
        "prose": written.prose_rows,
        "individuals": lambda: written.individual_rows(Random(recipe.seed)),
        "shapes": lambda: written.shape_rows(Random(recipe.seed)),
        **{name: partial(written.set_rows, name) for name in sets},
    }

    @cache
    def split(name: str) -> tuple[list[Row], list[Row]]:
        """Leaks go first: inside a longer sentence, a test sentence would no longer be found."""
        return hold_out(without_leaks(list(sources[name]()), held_out), WRITTEN_VALIDATION_SHARE, recipe.seed)

    def kept() -> list[Row]:
        return [row for name in sources for row in split(name)[0]]

    generators: dict[str, Callable[[], Iterable[Row]]] = {
        "frames": lambda: claims.frame_rows(kept(), random),
        "neighbours": lambda: claims.neighbour_rows(kept(), random),
        "generics": lambda: [
            *claims.generic_rows(training, random),
            *claims.reputation_rows(random),
            *claims.nobody_rows(kept(), random),
        ],
        "customs": lambda: claims.custom_rows(random),
        "mentions": lambda: written.mention_rows(random),
        "seegull": lambda: written.seegull_rows(random),
        "contexts": lambda: written.context_rows(training, random),
        REAL: lambda: real_rows("train", random, 60000 if recipe.teachers else 18000),
    }
    chosen = [split(name) for name in sources if name in recipe.added]
    rows = [row for own, _ in chosen for row in own]
    rows += [row for name, generator in generators.items() if name in recipe.added for row in generator()]
    if "swaps" in recipe.added:
        rows += written.swap_rows([row for row in rows if row.source in _SWAPPED], random)
        rows += written.regrouped_rows([row for row in rows if row.source == "groups"], random)
    real = real_rows("validation", random, 1000) if REAL in recipe.added else []
    return rows, [*(row for _, held in chosen for row in held), *real]
