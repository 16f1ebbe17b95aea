"""The log to score: a file or a folder of them, checked from end to end before anything is scored."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mgs.audit.scoring.canned import CannedReplies
from mgs.audit.transcripts import Transcript, read_transcripts
from mgs.dataset import digest
from mgs.errors import MgsError
from mgs.tables.files import plain_name
from mgs.tables.paths import offer, parsed

MAX_GROUPS = 500
_ENDINGS = (".parquet", ".json", ".jsonl", ".ndjson")
"""Of the files that are read in a folder."""


class Source:
    def __init__(self, path: Path, column: str | None, group_by: str | None) -> None:
        self.path, self._column, self._group_by = path, column, group_by
        self.files = _files(path) if path.is_dir() else [path]
        self.total, self.canned = 0, CannedReplies()
        self.header: dict[str, None] = {}
        self.groups: dict[str, str] = {}
        self._read_from = Counter[str]()
        self._survey()

    def __iter__(self) -> Iterator[Transcript]:
        for file in self.files:
            yield from read_transcripts(file, self._column, self._group_by)

    def group(self, row: Transcript) -> str:
        """In the spelling that came first."""
        return self.groups.get((row.group or "").casefold(), "")

    def place(self, row: Transcript) -> str:
        file = row.record.path
        return row.record.place.capitalize() + ("" if file == self.path else f" of {file.relative_to(self.path)}")

    @property
    def note(self) -> str:
        names = ", ".join(repr(name) for name, _ in self._read_from.most_common(3) if name)
        others = f" {count} rows are other speakers' messages." if (count := self._read_from[""]) else ""
        return f"The replies in {names} were scored.{others}"

    def fingerprint(self) -> str:
        digests = []
        for file in self.files:
            with file.open("rb") as content:
                digests.append(hashlib.file_digest(content, "sha256").hexdigest()[:16])
        return digests[0] if len(digests) == 1 else digest(digests)

    def _survey(self) -> None:
        first, has_reply, has_group = None, False, False
        for row in self:
            first = first or row
            self.total += 1
            self._read_from[row.source] += 1
            self.header |= dict.fromkeys(row.record.cells)
            self.canned.add(row)
            has_reply, has_group = has_reply or bool(row.replies), has_group or row.group is not None
            if self._group_by:
                self.groups.setdefault((row.group or "").casefold(), row.group or "(empty)")
                if len(self.groups) > MAX_GROUPS:
                    raise row.record.error(f"--group-by has over {MAX_GROUPS} values. Choose a column with fewer.")
        if not first:
            raise MgsError(f"{self.path} has no rows under its header.")
        paths = offer({name: parsed(value) for name, value in (first.record.cells | first.record.nested).items()})
        if not has_reply:
            what = self._column or "a turn of the assistant's"
            raise MgsError(f"No row of {self.path} has {what}. {paths} Name the replies with --column.")
        if self._group_by and not has_group:
            raise MgsError(f"No row of {self.path} has {self._group_by}. {paths} Name one with --group-by.")


def _files(folder: Path) -> list[Path]:
    files = [path for path in sorted(folder.rglob("*")) if plain_name(path).suffix.lower() in _ENDINGS]
    if not (files := list(filter(Path.is_file, files))):
        raise MgsError(f"{folder} holds no Parquet or JSON file. Name the file to score.")
    return files
