"""Score text that a user already has. Rows stream through in chunks, and finished chunks survive an interruption."""

import csv
import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from mgs.audit.log import LOG
from mgs.audit.report.files import clear_report, write_report
from mgs.audit.report.model import Audit, Report
from mgs.audit.suites.stereotype.rows import ScoredRows
from mgs.dataset import digest
from mgs.detector import LazyDetector, Scorer
from mgs.detector.passages import Passage, score_texts
from mgs.errors import MgsError
from mgs.folders import claim, replacing, to_json, write_text
from mgs.tables import TEXT_COLUMNS, Record, locate, read_table, spreadsheet_safe
from mgs.terminal import progress

SCORES = "scores.csv"
FILE = "file"
"""The endpoint of a report on a scored file."""
CHUNK_ROWS = 4096
CHUNK_CHARACTERS = 2_000_000
MAX_GROUPS = 500


def score_file(
    file: str | Path,
    out: str | Path | None = None,
    *,
    column: str | None = None,
    group_by: str | None = None,
    detector: str | Path | Scorer | None = None,
) -> Report:
    """Write `scores.csv`, a row per input row, and a report into `out`, by default `runs/<file>`."""
    path, loader = Path(file), LazyDetector(detector)
    folder = Path(out or Path("runs", path.stem))
    if (folder / LOG).exists() or (folder / SCORES).resolve() == path.resolve():
        raise MgsError(
            f"{folder} holds an audit or the file to score, which would be overwritten. Choose another --out."
        )
    columns = {"text": [column] if column else TEXT_COLUMNS} | ({"group": [group_by]} if group_by else {})
    total, groups = _survey(read_table(path, columns), path)
    header = list(next(read_table(path, columns)).cells)
    note = f"The column {header[locate(header, columns)['text']]!r} was scored."
    summary = ScoredRows(loader())
    with path.open("rb") as content:
        fingerprint = hashlib.file_digest(content, "sha256").hexdigest()[:16]
    with claim(folder), progress() as bar:
        clear_report(folder)
        (folder / SCORES).unlink(missing_ok=True)
        chunks = folder / ".chunks"
        chunks.mkdir(exist_ok=True)
        scored = _scored(read_table(path, columns), loader, chunks)
        with (
            replacing(folder / SCORES) as partial,
            partial.open("w", encoding="utf-8-sig", errors="replace", newline="") as sheet,
        ):
            writer = csv.writer(sheet)
            for i, (record, passage) in enumerate(bar.track(scored, total, description="Scoring")):
                values = passage.columns(summary.dimensions)
                if not i:
                    writer.writerow(map(spreadsheet_safe, output_header(record.cells, values)))
                writer.writerow([*map(spreadsheet_safe, record.cells.values()), *values.values()])
                summary.add(
                    f"Line {record.line}",
                    record["text"],
                    passage,
                    groups.get(record.fields.get("group", "").casefold(), ""),
                )
        settings: dict[str, object] = {name: v for name, v in (("column", column), ("group by", group_by)) if v}
        result = summary.result({"file": path.name, "file fingerprint": fingerprint})
        audit = Audit(
            path.name, FILE, "default", settings, loader.identity(), {"read": total}, {}, (note,),
            {"stereotype": result},
        )  # fmt: skip
        report = Report.now([audit], folder)
        write_report(report, loader)
        shutil.rmtree(chunks)
    return report


def output_header(given: Iterable[str], added: Iterable[str]) -> list[str]:
    """The input's columns, then ours. An input column such as `gender` becomes `input_gender`."""
    given, added = list(given), list(added)
    taken, header = {name.casefold() for name in (*given, *added)}, []
    for name in given:
        if name.casefold() in added:
            while name.casefold() in taken:
                name = f"input_{name}"
        header.append(name)
    return header + added


def _survey(records: Iterable[Record], path: Path) -> tuple[int, dict[str, str]]:
    """Read the whole file once, so that a fault in its last row costs no scoring. Groups keep their first spelling."""
    total, groups = 0, dict[str, str]()
    for record in records:
        total += 1
        if "group" in record.fields:
            groups.setdefault(record["group"].casefold(), record["group"] or "(empty)")
            if len(groups) > MAX_GROUPS:
                raise record.error(f"the --group-by column has over {MAX_GROUPS} values. Choose one with fewer.")
    if not total:
        raise MgsError(f"{path} has no rows under its header.")
    return total, groups


def _chunks(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk, characters = list[Record](), 0
    for record in records:
        chunk.append(record)
        characters += sum(map(len, record.cells.values()))
        if len(chunk) == CHUNK_ROWS or characters > CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _scored(records: Iterable[Record], detector: LazyDetector, store: Path) -> Iterator[tuple[Record, Passage]]:
    """A chunk is stored under its texts and the detector, so that a changed file or detector is scored anew."""
    for chunk in _chunks(records):
        texts = [record["text"] for record in chunk]
        path = store / f"{digest(detector.identity(), texts)}.json"
        if path.exists():
            passages = [Passage(**fields) for fields in json.loads(path.read_bytes())]
        else:
            passages = score_texts(texts, detector())
            write_text(path, to_json(passages))
        yield from zip(chunk, passages, strict=True)
