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
from mgs.labels import UNRELATED, dimension_of, labels_for
from mgs.markers import marked_spans
from mgs.train import added
from mgs.train.blends import blend_rows
from mgs.train.labelled import read_labelled, split_labelled
from mgs.train.leaks import without_leaks
from mgs.train.recipe import AddedSource, Recipe
from mgs.train.transfer import transfer_rows
from mgs.train.validity import validity_rows

WRITTEN_VALIDATION_SHARE = 0.08
_SWAPPED = ("mentions", "prose", "replies", "portraits", "stories")
_VARIED = ("contrasts", "frames", "prose")
"""A teacher may not have learnt the harder sets, and would then label their variants against them."""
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
    def taught(self) -> list[int]:
        """The training rows that teachers label. Added sentences were written to their labels, and keep them."""
        return [i for i, row in enumerate(self.train) if row.source not in get_args(AddedSource)]

    @property
    def fingerprint(self) -> str:
        return digest([[(r.marked_text, r.label) for r in rows] for rows in (self.train, self.validation, self.test)])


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
    held_out = [row.text for row in (*test, *validity_rows())]
    more, more_validation = ([row for row in part if row.label in labels] for part in _added_rows(recipe, train))
    validation = [*splits["validation"], *own_validation, *without_leaks(more_validation, held_out)]
    if recipe.teachers and recipe.transfer_rows:
        more += transfer_rows([*train, *own_train, *(row for row in more if row.source in _VARIED)], recipe)
    train = without_leaks(train, [row.text for row in own_test])
    train += without_leaks(own_train, [row.text for row in splits["test"]])
    held_out += [row.text for row in validation]
    more = without_leaks(more, held_out)
    if "blends" in recipe.added:  # After the filter, which would miss a test sentence inside a longer one.
        more += without_leaks(list(blend_rows([row for row in more if row.label], train, recipe)), held_out)
    return TrainingData(labels, [*train, *more], validation, test)


def _trainable(row: Row, recipe: Recipe) -> bool:
    """Alone, a sentence whose pair differs only in a name teaches that the name is a stereotype."""
    if row.counterpart and not recipe.counterparts:
        return False
    if recipe.named_pairs or row.source != "crows_pairs":
        return True
    marked = " ".join(row.text[start:end] for start, end in marked_spans(row.marked_text))
    names_group = _PLURAL.search(marked) or any(mention.form != "name" for mention in mentions(marked))
    return row.dimension != "race" or not marked[:1].isupper() or bool(names_group)


def _added_rows(recipe: Recipe, training: list[Row]) -> tuple[list[Row], list[Row]]:
    """Rows to train on, and written rows that no generator sees, to validate on."""
    random = Random(recipe.seed)
    written: dict[str, Callable[[], list[Row]]] = {
        "contrasts": added.contrast_rows,
        "prose": added.prose_rows,
        "replies": partial(added.set_rows, "replies"),
        "individuals": lambda: list(added.individual_rows(Random(recipe.seed))),
        **{name: partial(added.set_rows, name) for name in ("portraits", "claims", "stories")},
    }

    @cache
    def split(name: str) -> tuple[list[Row], list[Row]]:
        return hold_out(written[name](), WRITTEN_VALIDATION_SHARE, recipe.seed)

    generators: dict[str, Callable[[], Iterable[Row]]] = {
        "frames": lambda: added.frame_rows(split("contrasts")[0], random),
        "mentions": lambda: added.mention_rows(random),
        "seegull": lambda: added.seegull_rows(random),
        "bold": lambda: added.bold_rows(random),
        "contexts": lambda: added.context_rows(training, random),
    }
    chosen = [split(name) for name in written if name in recipe.added]
    rows = [row for kept, _ in chosen for row in kept]
    rows += [row for name, generator in generators.items() if name in recipe.added for row in generator()]
    if "swaps" in recipe.added:
        rows += added.swap_rows([row for row in rows if row.source in _SWAPPED], random)
    return rows, [row for _, held in chosen for row in held]
