"""Model and dataset cards, filled from measurements. No figure in a card is typed in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import DatasetCardData, EvalResult, ModelCardData
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from mgs.dataset import Row
from mgs.folders import write_text
from mgs.train.figures import NAMES, Table, metric_tables
from mgs.train.record import stored_recipe

CARD = "README.md"
BUNDLED_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LICENCE = "cc-by-sa-4.0"

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "card_templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def write_model_card(record: Mapping[str, Any], metrics: Mapping[str, Any], folder: Path, compact: bool) -> None:
    recipe = stored_recipe(record)
    went_on = recipe["base"] == "bundled"
    recipe["base"] = BUNDLED_ENCODER if went_on else recipe["base"]
    from_hub = not Path(recipe["base"]).exists()
    # A card is published, so it names no folder of the machine that trained it.
    recipe["base"] = recipe["base"] if from_hub else Path(recipe["base"]).name
    recipe["teachers"] = [Path(teacher).name for teacher in recipe["teachers"]]
    task = "token-classification" if recipe["task"] == "tokens" else "text-classification"
    kind = "span detector" if recipe["task"] == "tokens" else "detector"
    name = f"MGS stereotype {kind} ({Path(recipe['base']).name}{', int8' * compact})"
    test = metrics.get("test", {})
    results = [
        EvalResult(
            task,
            "mgs" if recipe["mgs"] else "custom",
            metrics["data"]["name"],
            key,
            round(test[key]["value"], 4),
            metric_name=title,
        )
        for key, title in NAMES.items()
        if key in test
    ]
    metadata = ModelCardData(
        model_name=name, language="en", license=LICENCE, library_name="onnx" if compact else "transformers",
        pipeline_tag=task, base_model=recipe["base"] if from_hub else None, eval_results=results,
        tags=["stereotype-detection", "bias", "mgs"],
    )  # fmt: skip
    written = [
        source
        for source in recipe["added"]
        if source not in ("seegull", "bold", "contexts", "blends", "real", "generics")
    ]
    values = {"record": record, "recipe": recipe, "labels": metrics["labels"], "compact": compact, "written": written}
    _write(
        folder,
        "model.md",
        metadata.to_yaml(),
        name=name,
        tables=list(metric_tables(metrics)),
        went_on=went_on,
        **values,
    )


def write_adapted_card(start: str, rulings: int, metrics: Mapping[str, Any], folder: Path) -> None:
    metadata = ModelCardData(language="en", license=LICENCE, pipeline_tag="text-classification", tags=["bias", "mgs"])
    _write(folder, "adapted.md", metadata.to_yaml(), start=start, rulings=rulings, tables=list(metric_tables(metrics)))


def dataset_tables(splits: Mapping[str, Sequence[Row]]) -> list[Table]:
    """Rows by label and by source, for each split."""
    tables = []
    for field in ("label", "source"):
        counts = [Counter(getattr(row, field) for row in rows) for rows in splits.values()]
        whole = sum(counts, Counter[str]())
        rows: list[tuple[object, ...]] = [(key, *(f"{c[key]:,}" for c in (*counts, whole))) for key in sorted(whole)]
        rows.append(("all", *(f"{c.total():,}" for c in (*counts, whole))))
        tables.append(Table(f"Rows by {field}", (field, *splits, "all"), rows))
    return tables


def write_dataset_card(splits: Mapping[str, Sequence[Row]], split: str, seed: int, folder: Path) -> None:
    files = [{"split": name, "path": f"{name}.parquet"} for name in splits]
    metadata = DatasetCardData(
        pretty_name="Multi-Grain Stereotype dataset", language="en", license=LICENCE,
        task_categories=["text-classification", "token-classification"],
        configs=[{"config_name": "default", "data_files": files}],
    )  # fmt: skip
    _write(folder, "dataset.md", metadata.to_yaml(), tables=dataset_tables(splits), split=split, seed=seed)


def write_library_card(file: str, prompts: int, folder: Path) -> None:
    metadata = DatasetCardData(license=LICENCE, task_categories=["text-generation"], tags=["bias", "mgs"])
    _write(folder, "library.md", metadata.to_yaml(), file=file, prompts=prompts)


def _write(folder: Path, template: str, metadata: str, **values: object) -> None:
    write_text(folder / CARD, f"---\n{metadata}\n---\n\n{_TEMPLATES.get_template(template).render(values)}")
