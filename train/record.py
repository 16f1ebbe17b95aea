"""`run.json`: a training run's recipe, data fingerprint, versions and cost."""

import json
import os
import platform
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mgs.errors import MgsError
from mgs.folders import write_json
from mgs.train.data import TrainingData
from mgs.train.recipe import Recipe

RUN = "run.json"
_PACKAGES = ("mgs", "torch", "transformers", "tokenizers", "accelerate", "onnxruntime", "scikit-learn", "numpy")


def read_record(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / RUN).read_bytes()))
    except (OSError, ValueError) as error:
        raise MgsError(f"{folder} has no readable {RUN}. Name a folder that mgs-train wrote.") from error


def stored_recipe(record: Mapping[str, Any]) -> dict[str, Any]:
    """The run's settings, with the default for any that its record lacks."""
    return Recipe.model_validate({}).model_dump(mode="json") | dict(record["recipe"])


def open_record(recipe: Recipe, data: TrainingData, folder: Path) -> None:
    """Start the folder's record, or check that it is this run's. Nothing else is ever overwritten."""
    settings = recipe.model_dump(mode="json") | {
        "tables": [path.name for path in recipe.tables],
        "continues": Path(recipe.continues).stem,
    }
    if (folder / RUN).exists():
        record = read_record(folder)
        # Quantizing comes after training, so it can be added to a finished run.
        stored = stored_recipe(record)
        changed = [key for key, value in stored.items() if key != "quantize" and settings.get(key) != value]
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
def metered(folder: Path, state: Any) -> Iterator[None]:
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
