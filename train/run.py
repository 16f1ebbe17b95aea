"""A training run from recipe to finished folder: data, teachers, fine-tuning, export, evaluation and card."""

import shutil
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from mgs.detector import Detector, Probabilities
from mgs.errors import MgsError
from mgs.folders import claim
from mgs.terminal import say
from mgs.train.data import TrainingData, training_data
from mgs.train.export import COMPACT
from mgs.train.finishing import finish
from mgs.train.recipe import Recipe, load_recipe, recipe_names
from mgs.train.record import metered, open_record, read_record


def train(recipe: Recipe | str | Path = "default", out: str | Path | None = None) -> Path:
    """Train into `out`, by default `models/<recipe>`, and return that folder. Calling it again resumes."""
    name = "custom" if isinstance(recipe, Recipe) else Path(recipe).stem
    recipe = recipe if isinstance(recipe, Recipe) else load_recipe(recipe)
    folder = Path(out or Path("models", name)).expanduser()
    if recipe.continues and (base := load_recipe(recipe.continues).base) != recipe.base:
        raise MgsError(
            f'The recipe continues {recipe.continues}, whose base is {base}. Set continues = "" or that base.'
        )
    data = training_data(recipe)

    from accelerate import PartialState
    from torch.accelerator import is_available

    state = PartialState(cpu=not is_available())
    with ExitStack() as stack:
        if state.is_main_process:
            stack.enter_context(claim(folder))
            open_record(recipe, data, folder)
        state.wait_for_everyone()
        if not read_record(folder)["trained"]:
            taught = _taught(recipe, data, folder)
            start = str(_train_beside(recipe.continues, recipe, folder)) if recipe.continues else recipe.base
            say(f"Training {start} on {len(data.train):,} rows, into {folder}.")
            with metered(folder, state):
                _fit(recipe.model_copy(update={"base": start}), data, taught, folder)
        if state.is_main_process:
            shutil.rmtree(folder / "checkpoints", ignore_errors=True)
            finish(recipe, data, folder)
        state.wait_for_everyone()
    return folder


def _train_beside(name: str, recipe: Recipe, folder: Path) -> Path:
    """Train the recipe `name` on the same split, so that it has not seen this run's test rows."""
    same_split = load_recipe(name).model_copy(update={"split": recipe.split, "seed": recipe.seed})
    return train(same_split, folder.parent / Path(name).stem)


def _taught(recipe: Recipe, data: TrainingData, folder: Path) -> Probabilities | None:
    """The teachers' mean outputs for each training row. A recipe among them is trained beside `folder`."""
    from torch.cuda import is_available

    predictions = []
    for name in recipe.teachers:
        source: str | Path = name
        if name in recipe_names():
            source = _train_beside(name, recipe, folder)
            source = source / COMPACT if (source / COMPACT).is_dir() and not is_available() else source
        teacher = Detector.load(source)
        if teacher.labels != list(data.labels):
            raise MgsError(f"The teacher {name} has other labels than this recipe: {', '.join(teacher.labels)}.")
        say(f"Labelling the training rows with {source}.")
        predictions.append(teacher.outputs([row.text for row in data.train])[:, [0, -1]])
    return np.mean(predictions, axis=0) if predictions else None


def _fit(recipe: Recipe, data: TrainingData, taught: Probabilities | None, folder: Path) -> None:
    if recipe.task == "tokens":
        from mgs.train.tokens import finetune_tokens

        finetune_tokens(recipe, data, folder)
    else:
        from mgs.train.finetune import finetune

        finetune(recipe, data, taught, folder)
