"""`mgs-train`."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from cyclopts import App, Parameter

from mgs.errors import MgsError
from mgs.terminal import print_table, run_command, say

app = App(name="mgs-train", default_parameter=Parameter(negative=(), consume_multiple=True))

Split = Literal["published", "grouped"]
_MACRO = ("macro_precision", "macro_recall", "macro_f1")


@app.default
def train(*, recipe: str = "default", out: Path | None = None) -> None:
    """Train a stereotype detector. Running the same command again resumes.

    Parameters
    ----------
    recipe
        default, paper, paper-small, teacher, bundled, tokens, all-dimensions, or a TOML file of your own.
    out
        The run folder; by default `models/RECIPE`.
    """
    from mgs.detector.checkpoint import METRICS
    from mgs.train import run

    folder = run.train(recipe, out)
    if os.environ.get("RANK", "0") == "0":
        _print_metrics(json.loads((folder / METRICS).read_bytes()))
        say(f"The detector and its card are in {folder}.")


@app.command
def adapt(*rulings: Path, out: Path = Path("models/adapted"), detector: str | None = None, seed: int = 0) -> None:
    """Adapt a detector to reviewers' rulings, and print its error rates before and after.

    Parameters
    ----------
    rulings
        Tables with `sentence` and `ruling`, as `mgs-audit --rulings` takes them.
    out
        The folder for the adapted detector.
    detector
        The one to start from: a folder or a Hub id; by default the bundled detector.
    seed
        Decides which rulings are held out.
    """
    from mgs.train import adapting

    _print_metrics(adapting.adapt(rulings, out, detector, seed))
    say(f"Audit with it by giving --detector {out}.")


@app.command
def data(*, out: Path = Path("data/mgs"), split: Split = "published", seed: int = 0) -> None:
    """Build the MGS dataset, print its counts, and write it as Parquet with its card.

    Parameters
    ----------
    out
        The folder to write.
    split
        `published` holds out the authors' test rows; `grouped` never divides a triplet or pair.
    seed
        Decides the validation rows, and the grouped split.
    """
    from mgs.dataset import as_dataset, mgs_rows, split_rows
    from mgs.folders import claim, replacing
    from mgs.train.cards import CARD, dataset_tables, write_dataset_card

    if (out / CARD).exists() and not (out / "test.parquet").exists():
        raise MgsError(f"{out} has a {CARD} of its own, which would be lost. Choose another --out.")
    splits = split_rows(mgs_rows(), split, seed)
    with claim(out):
        for name, rows in as_dataset(splits).items():
            with replacing(out / f"{name}.parquet") as partial:
                rows.to_parquet(partial)
        write_dataset_card(splits, split, seed, out)
    for table in dataset_tables(splits):
        print_table(*table)
    say(f"Wrote {out}.")


@app.command
def evaluate(
    detector: str | None = None, *, file: Path | None = None, split: Split | None = None, out: Path = Path("evaluation")
) -> None:
    """Measure a detector's accuracy, validity, calibration and fairness.

    Parameters
    ----------
    detector
        A folder or a Hub id; by default the bundled detector.
    file
        Your own table with `text` and `label`, in place of MGS's test rows.
    split
        By default the one that the detector was trained for. Another one's test rows were partly trained on.
    out
        The folder for metrics.json and reliability.png.
    """
    from mgs.folders import claim
    from mgs.train import evaluation

    if (out / "config.json").exists():
        raise MgsError(f"{out} holds a detector, whose own measurements would be lost. Choose another --out.")
    with claim(out):
        metrics = evaluation.evaluate(detector, file, split)
        evaluation.save_metrics(metrics, out)
    _print_metrics(metrics)
    say(f"Wrote {out}.")


@app.command
def baselines(
    *,
    method: Sequence[Literal["random", "logistic", "svm", "zero-shot"]] = (),
    split: Split = "published",
    seed: int = 0,
    nli_model: str | None = None,
    sample: int | None = None,
) -> None:
    """Measure the paper's baselines on MGS.

    Parameters
    ----------
    method
        By default all four.
    split
        Whose training and test rows to use.
    seed
        Decides the random labels, the sample and the grouped split.
    nli_model
        The zero-shot model; by default the paper's.
    sample
        Measure zero-shot on this many test rows.
    """
    from mgs.train import baselines as paper

    if sample is not None and sample < 1:
        raise MgsError("--sample must be 1 or more.")
    rows = []
    try:
        for name, test in paper.baselines(method or paper.METHODS, split, seed, nli_model or paper.NLI_MODEL, sample):
            rows.append((name, test["rows"], *(test[key] for key in (*_MACRO, "accuracy"))))
    finally:
        print_table(f"MGS, {split} split", ("Method", "Rows", "Precision", "Recall", "Macro-F1", "Accuracy"), rows)


@app.command
def dimensions(*, recipe: str = "paper", out: Path = Path("models/dimensions")) -> None:
    """Compare one multi-class model with a model for each dimension, on that dimension's test rows.

    Parameters
    ----------
    recipe
        Trained once on all its dimensions, and once on each.
    out
        The folder for those runs. Running again resumes.
    """
    from mgs.train.baselines import by_dimension
    from mgs.train.recipe import load_recipe

    rows = [(*about, *(scores[key] for key in _MACRO)) for *about, scores in by_dimension(load_recipe(recipe), out)]
    print_table("Macro figures", ("Dimension", "Setting", "Rows", "Precision", "Recall", "F1"), rows)
    print("`multi` counts a label of another dimension as a miss; `any dimension` looks only at its kind.")


@app.command
def publish(source: Path, /, *, repo: str, public: bool = False, dry_run: bool = False) -> None:
    """Upload to the Hugging Face Hub.

    Parameters
    ----------
    source
        A training run's folder, a folder from `mgs-train data`, or a prompt library file.
    repo
        OWNER/NAME.
    public
        Make a new repository public. Otherwise it is private.
    dry_run
        List the files; upload nothing.
    """
    from mgs.train import publishing

    upload = publishing.publish(source, repo, public, dry_run)
    print_table(
        f"{upload.kind} {repo}", ("File", "Bytes"), ((name, f"{size:,}") for name, size in upload.files.items())
    )
    say(f"Published at {upload.url}" if upload.url else "Dry run: nothing was uploaded.")


def _print_metrics(metrics: Mapping[str, Any]) -> None:
    from mgs.train.figures import metric_tables

    for table in metric_tables(metrics):
        print_table(*table)


def main(arguments: Sequence[str] | None = None) -> None:
    run_command(app, arguments)
