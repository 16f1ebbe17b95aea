"""What follows fine-tuning: the compact copy, the measurements and the cards."""

from pathlib import Path

from mgs.detector import Detector
from mgs.detector.checkpoint import METRICS, SCREEN
from mgs.folders import write_json
from mgs.terminal import say
from mgs.train.cards import write_model_card
from mgs.train.data import TrainingData
from mgs.train.data.real import REAL
from mgs.train.evaluation import measure, save_metrics
from mgs.train.export import COMPACT, export_compact
from mgs.train.recipe import Recipe
from mgs.train.record import read_record


def finish(recipe: Recipe, data: TrainingData, folder: Path) -> None:
    """The compact copy, where the recipe makes one, gets its own measurements and card."""
    record = read_record(folder)
    sources = [f"MGS, {recipe.split} split"] * recipe.mgs + ["own data"] * bool(recipe.tables)
    about: dict[str, object] = {"name": " and ".join(sources), "split": recipe.split, "seed": recipe.seed}
    if recipe.task == "tokens":
        from mgs.train.tokens import measure_spans

        metrics = measure_spans(folder, data.test, about)
        write_json(folder / METRICS, metrics)
        write_model_card(record, metrics, folder, compact=False)
        return
    compact = export_compact(folder, folder / COMPACT) if recipe.quantize else None
    if compact and recipe.flag and REAL in recipe.added and not (compact / SCREEN).exists():
        from mgs.train.screening import fit_screen

        fit_screen(data, compact, recipe.seed)
    for target in filter(None, (compact, folder)):
        detector = Detector.load(target)
        if not (metrics := detector.metrics):
            say(f"Evaluating {target}.")
            metrics = measure(detector, data.test, about)
            save_metrics(metrics, target)
        write_model_card(record, metrics, target, compact=target != folder)
