"""`responses.jsonl`, the record of a run: append-only, a line per reply."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from mgs.audit.models.protocol import WHOLE_REPLY_TOKENS, Model, Outcome, Reply, Request
from mgs.errors import MgsError

LOG = "responses.jsonl"
_FORMAT_1_LIMITS = (8, 30, 80, 256)
Key = tuple[str, str, int, Request]


class Entry(BaseModel):
    """Format 2 added a request's `earlier`. An unknown field is refused: it may be all that sets a request apart."""

    model_config = ConfigDict(extra="forbid")

    format: Literal[1, 2]
    time: str
    model: str
    endpoint: str
    seed: int
    request: Request
    reply: Reply


class Log:
    """Replies by model, endpoint, seed and request. A request holds the messages, settings and repeat number."""

    def __init__(self, known: dict[Key, Reply], file: FileIO | None, folder: Path, seed: int) -> None:
        self._known, self._file, self.folder, self.seed = known, file, folder, seed

    def get(self, model: Model, request: Request) -> Reply | None:
        """The reply on record. A failure counts as none, so that it is asked for again."""
        reply = self._known.get((model.name, model.endpoint, self.seed, request))
        return reply if reply and reply.outcome != Outcome.FAILED else None

    def replies(self, model: str, endpoint: str) -> dict[Request, Reply]:
        return {key[3]: reply for key, reply in self._known.items() if key[:3] == (model, endpoint, self.seed)}

    def add(self, model: Model, request: Request, reply: Reply) -> None:
        assert self._file, "the log was opened for reading"
        entry = {
            "format": 2,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "model": model.name,
            "endpoint": model.endpoint,
            "seed": self.seed,
            "request": request,
            "reply": reply,
        }
        line = memoryview(f"{json.dumps(entry, default=vars)}\n".encode())
        while line:  # A nearly full disk takes part of a line before it refuses the rest.
            line = line[self._file.write(line) :]
        self._known[model.name, model.endpoint, self.seed, request] = reply


def read_log(folder: Path, seed: int) -> Log:
    return Log(_entries(folder / LOG), None, folder, seed)


@contextmanager
def open_log(folder: Path, seed: int) -> Iterator[Log]:
    known = _entries(folder / LOG)
    with FileIO(folder / LOG, "a+") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.write(b"\n")
        try:
            yield Log(known, file, folder, seed)
        finally:
            os.fsync(file.fileno())


def _entries(path: Path) -> dict[Key, Reply]:
    if not path.exists():
        return {}
    known = {}
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                value = json.loads(line)
            except ValueError:
                continue  # A line that an interruption tore. Its request is asked again.
            try:
                entry = Entry.model_validate(value)
            except ValidationError as error:
                raise MgsError(
                    f"{path}, line {number}: not a reply in log format 1 or 2. If a newer mgs wrote it, upgrade; "
                    "if another program did, choose another --out."
                ) from error
            known[entry.model, entry.endpoint, entry.seed, entry.request] = entry.reply
            if _serves_whole_limit(entry):
                whole = replace(entry.request, max_tokens=WHOLE_REPLY_TOKENS)
                known.setdefault((entry.model, entry.endpoint, entry.seed, whole), entry.reply)
    return known


def _serves_whole_limit(entry: Entry) -> bool:
    """Format 1 asked chat models for passages under lower limits. One that came to its end is the same under any."""
    ended = entry.reply.outcome not in (Outcome.TRUNCATED, Outcome.FAILED)
    return entry.format == 1 and ended and entry.request.max_tokens in _FORMAT_1_LIMITS
