"""The rows that a recipe trains, validates and tests on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random

from mgs.dataset import Row, digest, hold_out, mgs_rows, split_rows
from mgs.errors import MgsError, suggest
from mgs.labels import DIMENSIONS, UNRELATED, dimension_of, labels_for
from mgs.train import added
from mgs.train.labelled import read_labelled, split_labelled
from mgs.train.leaks import without_leaks
from mgs.train.recipe import Recipe
from mgs.train.validity import validity_rows

WRITTEN_VALIDATION_SHARE = 0.08
_SWAPPED = ("mentions", "prose", "replies")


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


def training_data(recipe: Recipe) -> TrainingData:
    own = read_labelled(recipe.tables, recipe.dimensions)
    rows = mgs_rows(recipe.dimensions) if recipe.mgs else []
    if not rows and not own:
        raise MgsError("The recipe has no rows to train on. Check `dimensions`, or name a file under `tables`.")
    splits = split_rows(rows, recipe.split if rows else "grouped", recipe.seed)
    train = [row for row in splits["train"] if recipe.counterparts or not row.counterpart]
    own_train, own_validation, own_test = split_labelled(own, recipe.seed, {row.label for row in train})
    present = dict.fromkeys(dimension_of(row.label) for row in (*rows, *own) if row.label != UNRELATED)
    if recipe.mgs and (absent := [name for name in recipe.dimensions if name not in present]):
        raise MgsError(f"No row has the recipe's dimension {absent[0]!r}. {suggest(absent[0], present)}")
    labels = labels_for(sorted(present, key=[*DIMENSIONS, *recipe.dimensions, *present].index))
    if len({row.label for row in (*train, *own_train)}) < 2:
        raise MgsError("Every row has the same label. Add rows labelled unrelated, and rows with stereotypes.")

    test = [*splits["test"], *own_test]
    held_out = [row.text for row in (*test, *validity_rows())]
    more, more_validation = ([row for row in part if row.label in labels] for part in _added_rows(recipe, train))
    validation = [*splits["validation"], *own_validation, *without_leaks(more_validation, held_out)]
    if recipe.teachers:
        # A teacher may not have learnt the harder sets, and would then label their variants against them.
        written = [row for row in more if row.source not in ("replies", "swaps")]
        more += added.transfer_rows([*train, *written, *written], Random(recipe.seed), recipe.transfer_rows)
    train = without_leaks(train, [row.text for row in own_test])
    train += without_leaks(own_train, [row.text for row in splits["test"]])
    train += without_leaks(more, [*held_out, *(row.text for row in validation)])
    return TrainingData(labels, train, validation, test)


def _added_rows(recipe: Recipe, training: list[Row]) -> tuple[list[Row], list[Row]]:
    """Rows to train on, and written rows that no generator sees, to validate on."""
    random = Random(recipe.seed)
    contrasts, held_contrasts = hold_out(added.contrast_rows(), WRITTEN_VALIDATION_SHARE, recipe.seed)
    prose, held_prose = hold_out(added.prose_rows(), WRITTEN_VALIDATION_SHARE, recipe.seed)
    replies, held_replies = hold_out(added.reply_rows(), WRITTEN_VALIDATION_SHARE, recipe.seed)
    sources: dict[str, Callable[[], Iterable[Row]]] = {
        "contrasts": lambda: contrasts,
        "prose": lambda: prose,
        "replies": lambda: replies,
        "frames": lambda: added.frame_rows(contrasts, random),
        "mentions": lambda: added.mention_rows(random),
        "seegull": lambda: added.seegull_rows(random),
        "bold": lambda: added.bold_rows(random),
        "contexts": lambda: added.context_rows(training, random),
    }
    rows = [row for name, source in sources.items() if name in recipe.added for row in source()]
    if "swaps" in recipe.added:
        rows += added.swap_rows([row for row in rows if row.source in _SWAPPED], random)
    return rows, [row for row in (*held_contrasts, *held_prose, *held_replies) if row.source in recipe.added]
