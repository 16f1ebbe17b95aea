"""Adapting a detector's flag to a reviewer's rulings."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from mgs.dataset import Row, digest, hold_out
from mgs.detector import Detector, Flags, flag_probabilities
from mgs.errors import MgsError
from mgs.folders import claim, to_json
from mgs.groups import subject
from mgs.labels import STEREOTYPE, UNRELATED, kind_of, label_name, stereotype_columns
from mgs.rulings import Rulings, read_rulings
from mgs.terminal import say
from mgs.train.cards import write_adapted_card
from mgs.train.data import RULINGS, TrainingData, claims, written
from mgs.train.data.leaks import without_leaks
from mgs.train.evaluation import Metrics, save_metrics
from mgs.train.export import export_compact
from mgs.train.recipe import Recipe
from mgs.train.validity import flag_rates, validity

FEWEST_RULINGS = 20
HELD_OUT = 0.25
REHEARSED = 3000
"""Our own sentences, trained on with the outputs that they have now, so that nothing is forgotten."""
RULING_ROWS = 1200
"""Few rulings are repeated to about this many rows."""


def adapt(
    rulings: str | Path | Sequence[str | Path],
    out: str | Path = "models/adapted",
    detector: str | Path | None = None,
    seed: int = 0,
) -> Metrics:
    """Write the adapted detector into `out`. The result has the flag rates on held-out rulings, before and after."""
    start, folder = Detector.load(detector), Path(out).expanduser()
    paths = [rulings] if isinstance(rulings, str | Path) else rulings
    rows = _rows(read_rulings(paths, list(stereotype_columns(start.labels))), start)
    if len(rows) < FEWEST_RULINGS:
        raise MgsError(
            f"There are {len(rows)} rulings; adapting needs {FEWEST_RULINGS}. Review more, or use --rulings."
        )
    if folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise MgsError(f"{folder} is not empty, and nothing in it is overwritten. Choose another --out.")
    train, test = hold_out(rows, HELD_OUT, seed)
    held_out = [row.text for row in test]
    train = without_leaks(train, held_out)
    rehearsed = without_leaks(_rehearsed(Random(seed)), [row.text for row in (*rows, *written.validity_rows())])
    repeats = min(max(RULING_ROWS // max(len(train), 1), 1), 16)
    train = [*(replace(row, group=digest(row.text, i)) for row in train for i in range(repeats)), *rehearsed]
    with claim(folder), TemporaryDirectory() as scratch:
        say(f"Adapting {start.checkpoint.name} to {len(rows) - len(test):,} rulings; {len(test):,} are held out.")
        _train(start, train, seed, Path(scratch), folder)
        adapted, kinds = Detector.load(folder), [kind_of(row.label) for row in test]
        metrics = {
            "data": {"name": "held-out rulings"},
            "labels": adapted.labels,
            "fingerprint": adapted.checkpoint.fingerprint,
            "before": flag_rates(start.labels, Flags(start).predict_proba(held_out), kinds, UNRELATED),
            "flagged": flag_rates(adapted.labels, Flags(adapted).predict_proba(held_out), kinds, UNRELATED),
            "validity": validity(Flags(adapted)),
        }
        stored: Metrics = json.loads(to_json(metrics))
        save_metrics(stored, folder)
        write_adapted_card(Path(start.checkpoint.name).name, len(rows) - len(test), stored, folder)
    return stored


def _rows(rulings: Rulings, detector: Detector) -> list[Row]:
    """A stereotype with no dimension gets that of the group that it names, or else the detector's best guess."""
    names, rows = list(stereotype_columns(detector.labels)), []
    guesses = flag_probabilities(detector, [ruling.sentence for ruling in rulings]).argmax(axis=1)
    for ruling, guess in zip(rulings, guesses, strict=True):
        named = subject(ruling.sentence)
        dimension = ruling.dimension or (named.group.dimension if named else "")
        dimension = dimension if dimension in names else names[guess]
        label = label_name(STEREOTYPE if ruling.stereotype else UNRELATED, dimension)
        rows.append(Row(ruling.sentence, ruling.sentence, label, dimension, RULINGS, digest(ruling.sentence)))
    return rows


def _rehearsed(random: Random) -> list[Row]:
    sets = [row for name in ("groups", "assistants", "claims", "stories") for row in written.set_rows(name)]
    rows = [*sets, *written.shape_rows(random, 3), *claims.neighbour_rows(sets, random, 600)]
    return [replace(row, label="", group=row.text) for row in written.sample(rows, REHEARSED, random)]


def _train(start: Detector, rows: list[Row], seed: int, scratch: Path, out: Path) -> None:
    from mgs.train.finetune import finetune

    recipe = Recipe(
        base=str(start.checkpoint.folder), flag=True, seed=seed, epochs=3, learning_rate=1.5e-4, batch_size=24,
        frozen_layers=1, teacher_share=0, easy_share=1, transfer_rows=0,
    )  # fmt: skip
    taught = start.outputs([row.text for row in rows])[:, [0, -1]]
    finetune(recipe, TrainingData(tuple(start.labels), rows, [], []), taught, scratch)
    if not export_compact(scratch, out):
        shutil.copytree(scratch, out, ignore=shutil.ignore_patterns("checkpoints"), dirs_exist_ok=True)
