"""Scoring a log's chunks on Ray. They are stored as a local run's are, so resuming and the report are the same."""

import csv
import json
import shutil
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from mgs.audit.scoring.chunks import Chunks, read_texts
from mgs.audit.scoring.sheet import SCORES, output_header
from mgs.detector import Detector, Scorer
from mgs.errors import IncompleteError, MgsError
from mgs.folders import write_text
from mgs.tables.typed import READERS
from mgs.terminal import progress

_TYPED = (".parquet", ".jsonl", ".ndjson")


def score_chunks(chunks: Chunks, detector: str | Path | Scorer | None, address: str) -> None:
    """Store every chunk that is missing. Ray repeats the chunks of a worker that is lost.

    `address` is a cluster's, or `local` for one on this machine. Its nodes must see a detector's folder at one path.
    """
    try:
        import ray
    except ImportError as error:
        raise MgsError('--ray needs Ray. Install it with: pip install "ray[client]"') from error
    try:
        ray.is_initialized() or ray.init(address)
    except (ConnectionError, ValueError) as error:
        raise MgsError(f"No Ray cluster answers at {address}: {error}") from error
    if isinstance(detector, str | Path) and Path(detector).is_dir():
        detector = Path(detector).resolve()
    resources, shared = ray.cluster_resources(), ray.put(detector)
    gpus = int(resources.get("GPU", 0)) if detector else 0
    work = ray.remote(_work).options(num_gpus=int(bool(gpus)))
    missing, running = chunks.missing(), dict[Any, Path]()
    with progress() as bar:
        task = bar.add_task("Chunks on Ray", total=None)
        while True:
            for texts, path in islice(missing, 2 * max(1, gpus or int(resources.get("CPU", 0))) - len(running)):
                running[work.remote(texts, shared)] = path
            if not running:
                return
            (done,), _ = ray.wait(list(running))
            try:
                write_text(running.pop(done), ray.get(done))
            except ray.exceptions.RayError as error:
                raise IncompleteError(f"A Ray worker failed: {error} Running again continues.") from error
            bar.advance(task)


def _work(texts: Sequence[str], detector: str | Path | Scorer | None) -> str:
    return read_texts(texts, _loaded(detector) if isinstance(detector, str | Path | None) else detector)


@cache
def _loaded(source: str | Path | None) -> Scorer:
    return Detector.load(source, threads=1)


def write_rows(files: Sequence[Path], folder: Path, dimensions: Sequence[str]) -> None:
    """`scores/`: Parquet and JSON Lines files again in their own format and types, with the scores' columns."""
    if any(file.suffix.lower() not in _TYPED for file in files):
        return
    partial = folder / ".scores.partial"
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    with (folder / SCORES).open(encoding="utf-8-sig", newline="") as sheet:
        scores = _scores(csv.reader(sheet), dimensions)
        for number, file in enumerate(files):
            if file.suffix.lower() == ".parquet":
                _write_parquet(file, partial / f"part-{number:05}.parquet", scores, dimensions)
            else:
                _write_json_lines(file, partial / f"part-{number:05}.json", scores)
    (folder / "scores").mkdir(exist_ok=True)
    for old in (folder / "scores").glob("part-?????.*"):
        old.unlink()
    for new in partial.iterdir():
        new.move_into(folder / "scores")
    partial.rmdir()


def _scores(rows: Iterator[list[str]], dimensions: Sequence[str]) -> Iterator[dict[str, object]]:
    csv.field_size_limit(2**31 - 1)  # A transcript is one cell.
    for row in islice(rows, 1, None):
        *scores, flagged, excluded = row[-len(dimensions) - 2 :]
        values = {name: float(score) if score else None for name, score in zip(dimensions, scores, strict=True)}
        yield {**values, "flagged": flagged == "True" if flagged else None, "excluded": excluded}


def _write_parquet(file: Path, target: Path, scores: Iterator[dict[str, object]], dimensions: Sequence[str]) -> None:
    import pyarrow
    from pyarrow import parquet

    added = pyarrow.schema({**dict.fromkeys(dimensions, pyarrow.float64()), "flagged": "bool", "excluded": "string"})
    with parquet.ParquetFile(file) as given:
        names = output_header(given.schema_arrow.names, added.names)
        schema = pyarrow.schema(zip(names, [*given.schema_arrow.types, *added.types], strict=True))
        with parquet.ParquetWriter(target, schema) as writer:
            for batch in given.iter_batches():
                own = pyarrow.RecordBatch.from_pylist(list(islice(scores, len(batch))), added)
                writer.write_batch(pyarrow.record_batch([*batch.columns, *own.columns], schema=schema))


def _write_json_lines(file: Path, target: Path, scores: Iterator[dict[str, object]]) -> None:
    rows = READERS[".jsonl"](file)
    _, header = next(rows)
    with target.open("w", encoding="utf-8") as out:
        for (_, values), own in zip(rows, scores, strict=False):
            names = output_header(map(str, header), own)
            print(json.dumps(dict(zip(names, [*values, *own.values()], strict=True))), file=out)
