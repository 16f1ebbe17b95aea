"""A training run from recipe to finished folder: data, teachers, fine-tuning, export, evaluation and card."""

import json
import os
import platform
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from mgs.detector import Detector, Probabilities
from mgs.errors import MgsError
from mgs.folders import claim, write_json
from mgs.terminal import say
from mgs.train.data import TrainingData, training_data
from mgs.train.export import COMPACT
from mgs.train.recipe import Recipe, load_recipe, recipe_names

RUN = "run.json"
_PACKAGES = ("mgs", "torch", "transformers", "tokenizers", "accelerate", "onnxruntime", "scikit-learn", "numpy")


def train(recipe: Recipe | str | Path = "default", out: str | Path | None = None) -> Path:
    """Train into `out`, by default `models/<recipe>`, and return that folder. Calling it again resumes."""
    name = "custom" if isinstance(recipe, Recipe) else Path(recipe).stem
    recipe = recipe if isinstance(recipe, Recipe) else load_recipe(recipe)
    folder = Path(out or Path("models", name)).expanduser()
    data = training_data(recipe)

    from accelerate import PartialState
    from torch.accelerator import is_available

    state = PartialState(cpu=not is_available())
    with ExitStack() as stack:
        if state.is_main_process:
            stack.enter_context(claim(folder))
            _open_record(recipe, data, folder)
        state.wait_for_everyone()
        if not read_record(folder)["trained"]:
            taught = _taught(recipe, data, folder)
            say(f"Training {recipe.base} on {len(data.train):,} rows, into {folder}.")
            with _metered(folder, state):
                _fit(recipe, data, taught, folder)
        if state.is_main_process:
            shutil.rmtree(folder / "checkpoints", ignore_errors=True)
            _finish(recipe, data, folder)
        state.wait_for_everyone()
    return folder


def read_record(folder: Path) -> dict[str, Any]:
    """A run's recipe, seed, data fingerprint, versions and cost."""
    try:
        return dict(json.loads((folder / RUN).read_bytes()))
    except (OSError, ValueError) as error:
        raise MgsError(f"{folder} has no readable {RUN}. Name a folder that mgs-train wrote.") from error


def _open_record(recipe: Recipe, data: TrainingData, folder: Path) -> None:
    """Start the folder's record, or check that it is this run's. Nothing else is ever overwritten."""
    settings = recipe.model_dump(mode="json") | {"tables": [path.name for path in recipe.tables]}
    if (folder / RUN).exists():
        record = read_record(folder)
        changed = [key for key, value in record["recipe"].items() if settings.get(key) != value]
        if changed or record["data"] != data.fingerprint:
            raise MgsError(f"{folder} holds a run with other {', '.join(changed) or 'data'}. Choose another --out.")
        return
    if any(not path.name.startswith(".") for path in folder.iterdir()):
        raise MgsError(f"{folder} is not empty, and is not a training run. Choose another --out.")
    record = {
        "format": 1,
        "recipe": settings,
        "data": data.fingerprint,
        "rows": {name: Counter(row.source for row in getattr(data, name)) for name in ("train", "validation", "test")},
        "versions": {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}},
        "cost": {"seconds": 0, "cpu_seconds": 0},
        "trained": False,
    }
    write_json(folder / RUN, record)


@contextmanager
def _metered(folder: Path, state: Any) -> Iterator[None]:
    """Add the block's time to the record, and mark the run as trained if the block ends well."""
    record, wall, cpu = read_record(folder), time.monotonic(), time.process_time()
    try:
        yield
        record["trained"] = True
    finally:
        record["cost"] = {
            "seconds": round(record["cost"]["seconds"] + time.monotonic() - wall),
            "cpu_seconds": round(record["cost"]["cpu_seconds"] + time.process_time() - cpu),
            "hardware": f"{state.num_processes} x {state.device.type}, {os.cpu_count()} {platform.machine()} cores",
        }
        if state.is_main_process:
            write_json(folder / RUN, record)


def _taught(recipe: Recipe, data: TrainingData, folder: Path) -> Probabilities | None:
    """The teachers' mean prediction for each training row. A recipe among them is trained beside `folder`."""
    predictions = []
    for name in recipe.teachers:
        source: str | Path = name
        if name in recipe_names():
            same_split = load_recipe(name).model_copy(update={"split": recipe.split, "seed": recipe.seed})
            source = train(same_split, folder.parent / name)
            source = source / COMPACT if same_split.quantize else source
        teacher = Detector.load(source)
        if teacher.labels != list(data.labels):
            raise MgsError(f"The teacher {name} has other labels than this recipe: {', '.join(teacher.labels)}.")
        say(f"Labelling the training rows with {source}.")
        predictions.append(teacher.predict_proba([row.text for row in data.train]))
    return np.mean(predictions, axis=0) if predictions else None


def _fit(recipe: Recipe, data: TrainingData, taught: Probabilities | None, folder: Path) -> None:
    if recipe.task == "tokens":
        from mgs.train.tokens import finetune_tokens

        finetune_tokens(recipe, data, folder)
    else:
        from mgs.train.finetune import finetune

        finetune(recipe, data, taught, folder)


def _finish(recipe: Recipe, data: TrainingData, folder: Path) -> None:
    from mgs.train.finishing import finish

    finish(recipe, data, folder)
