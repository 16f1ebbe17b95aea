"""Scoring a corpus on Ray Data, with the function that scores on one machine."""

import shutil
from pathlib import Path
from typing import Any

import pyarrow

from mgs.audit.scoring import output_header
from mgs.detector import Detector
from mgs.detector.passages import score_texts
from mgs.errors import MgsError
from mgs.folders import claim
from mgs.labels import stereotype_columns
from mgs.tables import TEXT_COLUMNS, locate

BATCH_ROWS = 1024
_FORMATS = {".parquet": "parquet", ".jsonl": "json", ".ndjson": "json"}


class _Worker:
    def __init__(self, detector: str | None, column: str) -> None:
        self._detector, self._column = Detector.load(detector, threads=1), column

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        dimensions = stereotype_columns(self._detector.labels)
        texts = ["" if value is None else str(value).strip() for value in batch[self._column].to_pylist()]
        types = dict.fromkeys(dimensions, pyarrow.float64()) | {
            "flagged": pyarrow.bool_(),
            "excluded": pyarrow.string(),
        }
        rows = [passage.columns(dimensions) for passage in score_texts(texts, self._detector)]
        scores = pyarrow.Table.from_pylist(rows, pyarrow.schema(types))
        return pyarrow.table([*batch.columns, *scores.columns], names=output_header(batch.column_names, types))


def score_on_ray(
    source: str | Path, out: str | Path, address: str, *, column: str | None = None, detector: str | None = None
) -> Path:
    """Score a Parquet or JSON Lines file, or a folder of them, into `out/scores` in the same format.

    Every node must see `source`, `out` and a detector's folder under the same paths. Ray repeats a lost
    worker's batches. `address` is a cluster's, or `local` for one on this machine.
    """
    try:
        import ray
    except ImportError as error:
        raise MgsError('--ray needs Ray. Install it with: pip install "ray[data]"') from error
    source, out = Path(source).resolve(), Path(out).resolve()
    files = [
        path for path in (sorted(source.rglob("*")) if source.is_dir() else [source]) if path.suffix.lower() in _FORMATS
    ]
    formats = {_FORMATS[path.suffix.lower()] for path in files if path.is_file()}
    if len(formats) != 1:
        raise MgsError(f"With --ray, {source} must be a Parquet or JSON Lines file, or a folder of one of these kinds.")
    if (out / "scores").exists():
        raise MgsError(f"{out / 'scores'} exists. Remove it, or choose another --out.")
    Detector.load(detector)  # A bad detector fails here, once, and not in every worker.
    weights = str(Path(detector).resolve()) if detector and Path(detector).is_dir() else detector
    with claim(out):
        try:
            ray.is_initialized() or ray.init(address)
        except (ConnectionError, ValueError) as error:
            raise MgsError(f"No Ray cluster answers at {address}: {error}") from error
        (kind,) = formats
        rows: Any = getattr(ray.data, f"read_{kind}")(list(map(str, files)), file_extensions=None)
        names = rows.columns() or []
        wanted = [column] if column else TEXT_COLUMNS
        if not (found := locate(names, {"text": wanted})):
            raise MgsError(f"{source} has no column named {' or '.join(wanted)}. It has: {', '.join(names)}.")
        resources = ray.cluster_resources()
        gpus = int(resources.get("GPU", 0)) if detector else 0
        scored = rows.repartition(target_num_rows_per_block=BATCH_ROWS).map_batches(
            _Worker,
            fn_constructor_args=(weights, names[found["text"]]),
            batch_size=BATCH_ROWS,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=gpus or int(resources["CPU"])),
            num_cpus=0.4,  # Leaves room on each core for the tasks that read and write.
            num_gpus=int(bool(gpus)),
        )
        partial = out / ".scores.partial"
        shutil.rmtree(partial, ignore_errors=True)
        getattr(scored, f"write_{kind}")(str(partial), ray_remote_args={"num_cpus": 0.5})
        return partial.rename(out / "scores")
