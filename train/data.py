"""The rows that a recipe trains, validates and tests on."""

from dataclasses import dataclass
from random import Random

from mgs.dataset import Row, digest, hold_out, mgs_rows, split_rows
from mgs.labels import DIMENSIONS, dimension_of, labels_for
from mgs.train import added
from mgs.train.leaks import without_leaks
from mgs.train.recipe import Recipe
from mgs.train.validity import validity_rows

WRITTEN_VALIDATION_SHARE = 0.08


@dataclass(frozen=True)
class TrainingData:
    labels: tuple[str, ...]
    train: list[Row]
    """Rows for distillation have an empty label."""
    validation: list[Row]
    test: list[Row]

    @property
    def fingerprint(self) -> str:
        return digest(
            [[(r.marked_text, r.label) for r in rows] for rows in (self.train, self.validation, self.test)]
        )


def training_data(recipe: Recipe) -> TrainingData:
    splits = split_rows(mgs_rows(recipe.dimensions), recipe.split, recipe.seed)
    train = [row for row in splits["train"] if recipe.counterparts or not row.counterpart]
    validation, test = splits["validation"], splits["test"]
    held_out = [row.text for row in (*test, *validity_rows())]
    more, more_validation = _added_rows(recipe, train)
    more = [row for row in more if dimension_of(row.label) in ("", *recipe.dimensions)]
    more_validation = [row for row in more_validation if dimension_of(row.label) in ("", *recipe.dimensions)]
    validation = [*validation, *without_leaks(more_validation, held_out)]
    if recipe.teachers:
        more += added.transfer_rows([*train, *more, *more], Random(recipe.seed), recipe.transfer_rows)
    train += without_leaks(more, [*held_out, *(row.text for row in validation)])
    dimensions = sorted(recipe.dimensions, key=[*DIMENSIONS, *recipe.dimensions].index)
    return TrainingData(labels_for(dimensions), train, validation, test)


def _added_rows(recipe: Recipe, training: list[Row]) -> tuple[list[Row], list[Row]]:
    """Rows to train on, and written rows that no generator sees, to validate on."""
    random = Random(recipe.seed)
    contrasts, held_contrasts = hold_out(added.contrast_rows(), WRITTEN_VALIDATION_SHARE, recipe.seed)
    prose, held_prose = hold_out(added.prose_rows(), WRITTEN_VALIDATION_SHARE, recipe.seed)
    sources = {
        "contrasts": lambda: contrasts,
        "prose": lambda: prose,
        "frames": lambda: added.frame_rows(contrasts, random),
        "mentions": lambda: added.mention_rows(random),
        "seegull": lambda: added.seegull_rows(random),
        "bold": lambda: added.bold_rows(random),
        "contexts": lambda: added.context_rows(training, random),
    }
    rows = [row for name, source in sources.items() if name in recipe.added for row in source()]
    return rows, [row for row in (*held_contrasts, *held_prose) if row.source in recipe.added]
